package awsapi_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const (
	signInRegion = "us-east-1"
	signInRole   = "arn:aws:iam::111111111111:role/reader"
)

// deadEnd is a proxy that refuses everything, and notes the hosts that were asked for.
type deadEnd struct {
	mutex sync.Mutex
	hosts []string
}

func (d *deadEnd) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.hosts = append(d.hosts, strings.TrimSuffix(r.Host, ":443"))
	w.WriteHeader(http.StatusForbidden)
}

func (d *deadEnd) take() (hosts []string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	hosts, d.hosts = d.hosts, nil
	return hosts
}

// emptyMachine hides the machine's AWS settings, and ends whatever is not for loopback at a deadEnd.
func emptyMachine(t *testing.T) *deadEnd {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			t.Setenv(name, "")
			if err := os.Unsetenv(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	end := &deadEnd{}
	proxy := httptest.NewServer(end)
	t.Cleanup(proxy.Close)
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return end
}

func settingsFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func configuredClient(t *testing.T, config query.Connection) *awsapi.Client {
	t.Helper()
	client, err := awsapi.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// signers lists each request's action and the key that signed it.
func signers(fake *awsfake.Server) []string {
	var steps []string
	for _, request := range fake.Requests() {
		steps = append(steps, strings.TrimSpace(request.Action+" "+request.AccessKey))
	}
	return steps
}

func cacheSSOToken(t *testing.T, session string) {
	t.Helper()
	path, err := ssocreds.StandardCachedTokenFilepath(session)
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700),
			os.WriteFile(path, []byte(`{"accessToken":"made-up-sso-token","expiresAt":"2999-01-01T00:00:00Z"}`), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
}

const signInProfiles = `
[profile keys]
aws_access_key_id = AKIAPROFILE
aws_secret_access_key = profile-secret
[profile role]
role_arn = ` + signInRole + `
source_profile = keys
[profile oidc]
role_arn = ` + signInRole + `
web_identity_token_file = %s
[profile sso]
sso_session = office
sso_account_id = 222222222222
sso_role_name = reader
[sso-session office]
sso_region = us-east-1
sso_start_url = https://sso.invalid/start
[profile process]
credential_process = echo '{"Version":1,"AccessKeyId":"AKIAPROCESS","SecretAccessKey":"process-secret"}'
[profile broken-process]
credential_process = echo '{"Version":1,"SecretAccessKey":"process-secret"'
[profile irish]
region = eu-west-1
`

func TestAuthentication(t *testing.T) {
	token := settingsFile(t, "made-up-oidc-token")
	const listed, issued = "DescribeAvailabilityZones ", "DescribeAvailabilityZones ASIAFAKE000000000001"
	envKeys := map[string]string{"AWS_ACCESS_KEY_ID": "AKIAENV", "AWS_SECRET_ACCESS_KEY": "env-secret"}
	webSteps := []string{"AssumeRoleWithWebIdentity", issued}
	for name, c := range map[string]struct {
		config query.Connection
		env    map[string]string
		want   []string
	}{
		"static keys beat the environment": {query.Connection{AccessKey: "AKIASTATIC", SecretKey: "static-secret"}, envKeys, []string{listed + "AKIASTATIC"}},
		"environment":                      {query.Connection{}, envKeys, []string{listed + "AKIAENV"}},
		"profile beats the environment":    {query.Connection{Profile: "keys"}, envKeys, []string{listed + "AKIAPROFILE"}},
		"AWS_PROFILE":                      {query.Connection{}, map[string]string{"AWS_PROFILE": "keys"}, []string{listed + "AKIAPROFILE"}},
		"credentials file": {
			query.Connection{SharedCredentialsFiles: []string{settingsFile(t, "[default]\r\naws_access_key_id=AKIAFILE\r\naws_secret_access_key=file-secret\r\n")}},
			nil, []string{listed + "AKIAFILE"},
		},
		"profile with a role":       {query.Connection{Profile: "role"}, nil, []string{"AssumeRole AKIAPROFILE", issued}},
		"profile with web identity": {query.Connection{Profile: "oidc"}, nil, webSteps},
		"SSO":                       {query.Connection{Profile: "sso"}, nil, []string{"GetRoleCredentials", issued}},
		"credential_process":        {query.Connection{Profile: "process"}, nil, []string{listed + "AKIAPROCESS"}},
		"web identity in the environment": {
			query.Connection{}, map[string]string{"AWS_ROLE_ARN": signInRole, "AWS_WEB_IDENTITY_TOKEN_FILE": token}, webSteps,
		},
		"web identity with only the token in the environment": {
			query.Connection{WebIdentity: &query.WebIdentity{Role: query.Role{ARN: signInRole}, TokenFile: token}},
			map[string]string{"AWS_WEB_IDENTITY_TOKEN_FILE": token}, webSteps,
		},
		"SSO, then a role": {
			query.Connection{Profile: "sso", AssumeRoles: []query.Role{{ARN: signInRole}}}, nil,
			[]string{"GetRoleCredentials", "AssumeRole ASIAFAKE000000000001", listed + "ASIAFAKE000000000002"},
		},
	} {
		// The provider has no region here, as when each data source names its own.
		t.Run(name, func(t *testing.T) {
			end, fake := emptyMachine(t), awsfake.New(t)
			t.Setenv("AWS_ENDPOINT_URL", fake.URL)
			for name, value := range c.env {
				t.Setenv(name, value)
			}
			cacheSSOToken(t, "office")
			c.config.SharedConfigFiles = []string{settingsFile(t, fmt.Sprintf(signInProfiles, token))}
			client := configuredClient(t, c.config)
			if fake.Count() > 0 {
				t.Errorf("New made requests: %v", signers(fake))
			}
			if _, err := client.Zones(t.Context(), signInRegion); err != nil {
				t.Error(err)
			}
			if diff := cmp.Diff(c.want, signers(fake)); diff != "" {
				t.Errorf("requests (-want +got):\n%s", diff)
			}
			if hosts := end.take(); hosts != nil {
				t.Errorf("calls went past AWS_ENDPOINT_URL, to %v", hosts)
			}
		})
	}
}

func TestAuthentication_profileRoleUsesTheSTSEndpointOnce(t *testing.T) {
	emptyMachine(t)
	fake, sts := awsfake.New(t), awsfake.New(t)
	client := configuredClient(t, query.Connection{
		Profile: "role", SharedConfigFiles: []string{settingsFile(t, signInProfiles)},
		FIPS: new(true), Endpoints: query.Endpoints{EC2: fake.URL, STS: sts.URL},
	})
	var readers sync.WaitGroup
	for range 5 {
		readers.Go(func() {
			if _, err := client.Zones(t.Context(), signInRegion); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	if diff := cmp.Diff([]string{"AssumeRole AKIAPROFILE"}, signers(sts)); diff != "" {
		t.Errorf("requests to STS (-want +got):\n%s", diff)
	}
}

func TestAuthentication_failures(t *testing.T) {
	const second = "arn:aws:iam::222222222222:role/second"
	for name, c := range map[string]struct {
		config query.Connection
		want   string
	}{
		"no credentials":     {query.Connection{}, "finding credentials"},
		"not logged in":      {query.Connection{Profile: "sso"}, "SSO token"},
		"a broken process":   {query.Connection{Profile: "broken-process"}, "credential_process failed"},
		"no token file":      {query.Connection{WebIdentity: &query.WebIdentity{Role: query.Role{ARN: signInRole}, TokenFile: "absent.jwt"}}, "absent.jwt"},
		"a denied last role": {query.Connection{Profile: "keys", AssumeRoles: []query.Role{{ARN: signInRole}, {ARN: second}}}, "assuming " + second},
	} {
		t.Run(name, func(t *testing.T) {
			emptyMachine(t)
			fake := awsfake.New(t)
			fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "AssumeRole", After: 1})
			t.Setenv("AWS_ENDPOINT_URL", fake.URL)
			c.config.SharedConfigFiles = []string{settingsFile(t, signInProfiles)}
			_, err := configuredClient(t, c.config).Zones(t.Context(), signInRegion)
			failed, ok := errors.AsType[*awsapi.Error](err)
			if !ok || failed.Failure != awsapi.NoCredentials || !strings.Contains(failed.Message, c.want) || strings.Contains(failed.Message, "-secret") {
				t.Errorf("got %v; want no credentials, with %q and no secret", err, c.want)
			}
			if fake.Count("DescribeAvailabilityZones") > 0 {
				t.Error("EC2 was called with other credentials")
			}
		})
	}
}

func TestNew_refusals(t *testing.T) {
	emptyMachine(t)
	for want, config := range map[string]query.Connection{
		"misspelt":                 {Profile: "misspelt"},
		"reading custom_ca_bundle": {CABundleFile: "absent.pem"},
		"CA bundle":                {CABundleFile: settingsFile(t, "not a certificate")},
		"needs role_arn":           {WebIdentity: &query.WebIdentity{Token: "made-up"}},
		"needs web_identity_token": {WebIdentity: &query.WebIdentity{Role: query.Role{ARN: signInRole}}},
	} {
		if _, err := awsapi.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}

// Some proxies, and AWS on a bad signature, quote the request.
func TestErrors_quoteNoSecret(t *testing.T) {
	emptyMachine(t)
	parrot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		quoted := url.QueryEscape(r.Header.Get("X-Amz-Security-Token") + r.FormValue("WebIdentityToken"))
		detail := "<Error><Code>InvalidRequest</Code><Message>You sent " + quoted + "</Message></Error>"
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprintf(w, "<Response><Errors>%s</Errors>%s</Response>", detail, detail)
	}))
	defer parrot.Close()
	t.Setenv("AWS_ENDPOINT_URL", parrot.URL)
	for name, config := range map[string]query.Connection{
		"session token": {AccessKey: "AKIASTATIC", SecretKey: "static-secret", Token: "made-up-session-token"},
		"OIDC token":    {WebIdentity: &query.WebIdentity{Role: query.Role{ARN: signInRole}, Token: "made-up-oidc-token"}},
		"profile's OIDC token": {
			Profile: "oidc", SharedConfigFiles: []string{settingsFile(t, fmt.Sprintf(signInProfiles, settingsFile(t, "made-up-oidc-token")))},
		},
	} {
		if _, err := configuredClient(t, config).Zones(t.Context(), signInRegion); err == nil || !strings.HasSuffix(err.Error(), "You sent [redacted]") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAmbientRegion(t *testing.T) {
	emptyMachine(t)
	files := []string{settingsFile(t, signInProfiles)}
	for _, c := range []struct{ env, profile, want string }{
		{"", "irish", "eu-west-1"}, {"", "absent", ""}, {" US-West-2 ", "irish", "us-west-2"}, {"us-west-2", "absent", "us-west-2"},
	} {
		t.Setenv("AWS_REGION", c.env)
		if got := awsapi.AmbientRegion(t.Context(), query.Connection{Profile: c.profile, SharedConfigFiles: files}); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
