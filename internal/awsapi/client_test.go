package awsapi_test

import (
	"cmp"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func withMadeUpKeys(config query.Connection) query.Connection {
	config.AccessKey, config.SecretKey = "AKIAMADEUP", "made-up-secret"
	return config
}

// The hosts are those that the dead-end proxy is asked for; none is called.
func TestResolvedHosts(t *testing.T) {
	end := emptyMachine(t)
	for _, c := range []struct {
		region       string
		config       query.Connection
		ec2, pricing string
	}{
		{"us-west-2", query.Connection{}, "ec2.us-west-2.amazonaws.com", "api.pricing.us-east-1.amazonaws.com"},
		{"eu-west-1", query.Connection{}, "ec2.eu-west-1.amazonaws.com", "api.pricing.eu-central-1.amazonaws.com"},
		{"ap-northeast-1", query.Connection{}, "ec2.ap-northeast-1.amazonaws.com", "api.pricing.ap-south-1.amazonaws.com"},
		{"ap-northeast-1", query.Connection{PricingRegion: "us-east-1"}, "ec2.ap-northeast-1.amazonaws.com", "api.pricing.us-east-1.amazonaws.com"},
		{"cn-north-1", query.Connection{}, "ec2.cn-north-1.amazonaws.com.cn", "api.pricing.cn-northwest-1.amazonaws.com.cn"},
		{"eusc-de-east-1", query.Connection{}, "ec2.eusc-de-east-1.amazonaws.eu", "api.pricing.eusc-de-east-1.amazonaws.eu"},
		{"us-iso-west-1", query.Connection{}, "ec2.us-iso-west-1.c2s.ic.gov", "api.pricing.us-iso-east-1.c2s.ic.gov"},
		{"us-isob-east-1", query.Connection{}, "ec2.us-isob-east-1.sc2s.sgov.gov", "api.pricing.us-isob-east-1.sc2s.sgov.gov"},
		{"eu-isoe-west-1", query.Connection{}, "ec2.eu-isoe-west-1.cloud.adc-e.uk", "api.pricing.eu-isoe-west-1.cloud.adc-e.uk"},
		{"us-isof-east-1", query.Connection{}, "ec2.us-isof-east-1.csp.hci.ic.gov", "api.pricing.us-isof-south-1.csp.hci.ic.gov"},
		{"us-gov-west-1", query.Connection{}, "ec2.us-gov-west-1.amazonaws.com", ""},
		{"us-west-2", query.Connection{FIPS: new(true)}, "ec2-fips.us-west-2.amazonaws.com", "api.pricing-fips.us-east-1.amazonaws.com"},
		{"us-west-2", query.Connection{DualStack: new(true)}, "ec2.us-west-2.api.aws", "api.pricing.us-east-1.api.aws"},
		{
			"us-west-2", query.Connection{FIPS: new(true), Endpoints: query.Endpoints{Pricing: "https://pricing.invalid"}},
			"ec2-fips.us-west-2.amazonaws.com", "pricing.invalid",
		},
	} {
		c.config.MaxRetries = new(int64(0))
		client := configuredClient(t, withMadeUpKeys(c.config))
		_, zonesErr := client.Zones(t.Context(), c.region)
		_, pricesErr := client.OnDemandPrices(t.Context(), c.region, capacity.Linux, capacity.DefaultTenancy)
		if got, want := end.take(), strings.Fields(c.ec2+" "+c.pricing); !slices.Equal(got, want) {
			t.Errorf("%s asked for %v, want %v", c.region, got, want)
		}
		if failed, ok := errors.AsType[*awsapi.Error](zonesErr); !ok || failed.Failure != awsapi.Unreachable || !strings.Contains(failed.Message, c.ec2) {
			t.Errorf("%s: got %v; want an unreachable %s", c.region, zonesErr, c.ec2)
		}
		if errors.Is(pricesErr, awsapi.ErrNoPricingAPI) != (c.pricing == "") {
			t.Errorf("%s: prices failed with %v", c.region, pricesErr)
		}
	}
}

func TestFIPS_argumentBeatsEnvironmentAndReachesSTS(t *testing.T) {
	end := emptyMachine(t)
	t.Setenv("AWS_USE_FIPS_ENDPOINT", "true")
	for want, fips := range map[string]*bool{"sts-fips.us-east-1.amazonaws.com": nil, "sts.us-east-1.amazonaws.com": new(false)} {
		config := query.Connection{Region: signInRegion, FIPS: fips, MaxRetries: new(int64(0)), AssumeRoles: []query.Role{{ARN: signInRole}}}
		_, err := configuredClient(t, withMadeUpKeys(config)).Zones(t.Context(), signInRegion)
		if got := end.take(); !slices.Equal(got, []string{want}) {
			t.Errorf("asked for %v, want %s; error: %v", got, want, err)
		}
	}
}

func TestProxy_carriesTheCallWithItsPassword(t *testing.T) {
	emptyMachine(t)
	proxy := awsfake.New(t)
	client := configuredClient(t, withMadeUpKeys(query.Connection{
		HTTPProxy: new(strings.Replace(proxy.URL, "//", "//me:pw@", 1)), Endpoints: query.Endpoints{EC2: "http://ec2.invalid"},
	}))
	if zones, err := client.Zones(t.Context(), signInRegion); len(zones) != 6 {
		t.Fatalf("got %v, %v", zones, err)
	}
	if got := proxy.Requests()[0].Header.Get("Proxy-Authorization"); got != "Basic bWU6cHc=" {
		t.Errorf("Proxy-Authorization is %q", got)
	}
}

func TestCABundle(t *testing.T) {
	emptyMachine(t)
	var connections atomic.Int64
	server := httptest.NewUnstartedServer(awsfake.New(t))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	bundle := settingsFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	read := func(file string) error {
		config := query.Connection{CABundleFile: file, Endpoints: query.Endpoints{EC2: server.URL, SpotAdvisor: server.URL + "/spot-advisor-data.json"}}
		client := configuredClient(t, withMadeUpKeys(config))
		_, zonesErr := client.Zones(t.Context(), signInRegion)
		_, advisorErr := client.SpotAdvisor(t.Context())
		return cmp.Or(zonesErr, advisorErr)
	}
	if err := read(""); err == nil || !strings.Contains(err.Error(), "certificate") || connections.Load() != 2 {
		t.Errorf("without the bundle: %v after %d connections; want one refusal for each of two calls", err, connections.Load())
	}
	if err := read(bundle); err != nil {
		t.Errorf("with the argument: %v", err)
	}
	t.Setenv("AWS_CA_BUNDLE", bundle)
	if err := read(""); err != nil {
		t.Errorf("with AWS_CA_BUNDLE: %v", err)
	}
}

func TestMaxRetries_argumentBeatsEnvironment(t *testing.T) {
	emptyMachine(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	for want, config := range map[int]query.Connection{1: {MaxRetries: new(int64(0))}, 2: {RetryMode: "adaptive"}} {
		fake := awsfake.New(t)
		fake.Inject(awsfake.Fault{Kind: awsfake.ServerError})
		config.Endpoints.EC2 = fake.URL
		if _, err := configuredClient(t, withMadeUpKeys(config)).Zones(t.Context(), signInRegion); err == nil || fake.Count() != want {
			t.Errorf("%d attempts and %v; want %d and an error", fake.Count(), err, want)
		}
	}
}
