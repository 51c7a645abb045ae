package awsapi

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// This asks only which proxy would be used, and connects to nothing.
func TestProxy_choice(t *testing.T) {
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
	}
	for _, c := range []struct {
		config    query.Connection
		env, want string
	}{
		{query.Connection{}, "", ""},
		{query.Connection{HTTPSProxy: new("")}, "http://env.invalid", ""},
		{query.Connection{HTTPSProxy: new(""), HTTPProxy: new("http://plain.invalid")}, "", ""},
		{query.Connection{}, "http://env.invalid", "env.invalid"},
		{query.Connection{HTTPSProxy: new("http://secure.invalid"), HTTPProxy: new("http://plain.invalid")}, "http://env.invalid", "secure.invalid"},
		{query.Connection{HTTPProxy: new("http://plain.invalid")}, "", "plain.invalid"},
		{query.Connection{HTTPProxy: new("http://plain.invalid")}, "http://env.invalid", "env.invalid"},
		{query.Connection{HTTPSProxy: new("http://secure.invalid"), NoProxy: "other.invalid, .aws.invalid"}, "", ""},
		{query.Connection{HTTPSProxy: new("http://secure.invalid"), NoProxy: "other.invalid"}, "", "secure.invalid"},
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
