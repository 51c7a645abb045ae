package awsapi

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// This asks only which proxy would be used, and connects to nothing.
func TestProxy_choice(t *testing.T) {
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
	}
	for _, c := range []struct {
		config    Config
		env, want string
	}{
		{Config{}, "", ""},
		{Config{HTTPSProxy: new("")}, "http://env.invalid", ""},
		{Config{HTTPSProxy: new(""), HTTPProxy: new("http://plain.invalid")}, "", ""},
		{Config{}, "http://env.invalid", "env.invalid"},
		{Config{HTTPSProxy: new("http://secure.invalid"), HTTPProxy: new("http://plain.invalid")}, "http://env.invalid", "secure.invalid"},
		{Config{HTTPProxy: new("http://plain.invalid")}, "", "plain.invalid"},
		{Config{HTTPProxy: new("http://plain.invalid")}, "http://env.invalid", "env.invalid"},
		{Config{HTTPSProxy: new("http://secure.invalid"), NoProxy: "other.invalid, .aws.invalid"}, "", ""},
		{Config{HTTPSProxy: new("http://secure.invalid"), NoProxy: "other.invalid"}, "", "secure.invalid"},
	} {
		t.Setenv("HTTPS_PROXY", c.env)
		proxy, err := newHTTPClient(c.config).GetTransport().Proxy(httptest.NewRequest(http.MethodPost, "https://ec2.aws.invalid", nil))
		got := ""
		if proxy != nil {
			got = proxy.Host
		}
		if err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
