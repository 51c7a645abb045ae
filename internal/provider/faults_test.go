package provider_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func faultsKeepFew(r *awsfake.Region) { r.KeepTypes("m5.large", "m5.xlarge", "c5.large") }

func faultsFake(t *testing.T, regions ...string) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t)
	for _, region := range regions {
		fake.Update(region, faultsKeepFew)
	}
	return fake
}

// Each region has a fault of its own, so that one plan shows every message.
func TestAccFaults_messages(t *testing.T) {
	t.Parallel()
	cases := []struct {
		fault awsfake.Fault
		want  []string
	}{
		{
			awsfake.Fault{Kind: awsfake.Throttled, Region: "us-east-1", Action: "DescribeInstanceTypes"},
			[]string{"Cannot read instance types", "AWS kept throttling ec2:DescribeInstanceTypes in us-east-1", "max_retries"},
		},
		{
			awsfake.Fault{Kind: awsfake.HTMLPage, Region: "us-east-2", Action: "DescribeInstanceTypeOfferings"},
			[]string{"ec2:DescribeInstanceTypeOfferings failed in us-east-2, so there is no whole answer", "such as a proxy"},
		},
		{
			awsfake.Fault{Kind: awsfake.RepeatedToken, Region: "us-west-2", Action: "DescribeSpotPriceHistory"},
			[]string{"Cannot read spot prices", "capacity_types", "repeated a page token"},
		},
		{
			awsfake.Fault{Kind: awsfake.ExpiredCredentials, Region: "eu-west-1", Action: "DescribeSpotPriceHistory"},
			[]string{"AWS refused the credentials for ec2:DescribeSpotPriceHistory in eu-west-1", "Renew them"},
		},
		{
			awsfake.Fault{Kind: awsfake.ConnectionReset, Region: "eu-west-2", Action: "DescribeAvailabilityZones"},
			[]string{"Could not reach AWS for ec2:DescribeAvailabilityZones in eu-west-2", "network, proxy and endpoints"},
		},
		{
			awsfake.Fault{Kind: awsfake.BadGateway, Region: "eu-west-3", Action: "DescribeInstanceTypes"},
			[]string{"ec2:DescribeInstanceTypes failed in eu-west-3", "HTTP status 502"},
		},
	}
	fake := awsfake.New(t)
	var config strings.Builder
	for _, c := range cases {
		fake.Update(c.fault.Region, faultsKeepFew)
		fake.Inject(c.fault)
		fmt.Fprintf(&config, "data \"ec2capacity_offerings\" %q {\n region = %[1]q\n capacity_types = [\"spot\"]\n}\n", c.fault.Region)
	}
	run := acctest.New(t, acctest.Provider(fake, "max_retries = 0")).Plan(config.String())
	for _, c := range cases {
		run.FailedWith(c.want...)
	}
	acctest.Equal(t, "errors", len(run.Errors), len(cases))
}

func TestAccFaults_serverNeverAnswers(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	fake.Inject(awsfake.Fault{Kind: awsfake.Silent})
	acctest.New(t, acctest.Provider(fake, `read_timeout = "1s"`)).Plan(`data "ec2capacity_offerings" "web" {}`).
		FailedWith("Cannot read instance types", "within read_timeout, which is 1s")
}

func TestAccFaults_interrupt(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	silence := fake.Inject(awsfake.Fault{Kind: awsfake.Silent, Action: "GetProducts"})
	w := acctest.NewWithBinary(t, acctest.Provider(fake, `read_timeout = "1m"`))
	w.Write("main.tf", `data "ec2capacity_offerings" "web" { count = 3 }`)
	var output strings.Builder
	plan := w.Command("plan", "-input=false", "-no-color")
	plan.Stdout, plan.Stderr = &output, &output
	if err := plan.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- plan.Wait() }()
	select {
	case <-silence.Struck():
	case err := <-ended:
		t.Fatalf("the plan ended by itself: %v\n%s", err, &output)
	}

	if err := plan.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := <-ended; err == nil || !strings.Contains(output.String(), "The read was cancelled") || strings.Contains(output.String(), "read_timeout") {
		t.Errorf("want a cancelled plan, got %v:\n%s", err, &output)
	}
}

func TestAccFaults_aliasesShareNothing(t *testing.T) {
	t.Parallel()
	regions := []string{"us-east-1", "eu-west-1", "ap-south-1"}
	var providers, config strings.Builder
	fakes, want := map[string]*awsfake.Server{}, map[string][]string{}
	for account, alias := range []string{"one", "two"} {
		fakes[alias] = faultsFake(t, regions...)
		for i, region := range regions {
			price := fmt.Sprintf("0.00%d%d", account+1, i+1)
			fakes[alias].Update(region, func(r *awsfake.Region) { r.SetSpotPrice("m5.large", price) })
			want[alias] = append(want[alias], price)
		}
		want[alias] = append(want[alias], want[alias]...)
		providers.WriteString(acctest.Provider(fakes[alias], fmt.Sprintf("alias = %q", alias)))
		fmt.Fprintf(&config, `
		  data "ec2capacity_offerings" %[1]q {
		    provider       = ec2capacity.%[1]s
		    count          = 6
		    region         = element(split(" ", %[2]q), count.index)
		    capacity_types = ["spot"]
		  }
		  output %[1]q { value = [for o in data.ec2capacity_offerings.%[1]s : tostring(o.selected.price_per_hour)] }
		`, alias, strings.Join(regions, " "))
	}
	run := acctest.NewWithBinary(t, providers.String()).Apply(config.String()).Succeeded()
	for alias, fake := range fakes {
		acctest.Equal(t, "prices of "+alias, acctest.Output[[]string](run, alias), want[alias])
		acctest.Equal(t, "zone listings of "+alias, fake.Count("DescribeAvailabilityZones"), len(regions))
	}
}

func TestAccFaults_debugLogShowsEachListing(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t, awsfake.WithRealClock())
	fake.Update(acctest.Region, faultsKeepFew)
	w := acctest.NewWithBinary(t, acctest.Provider(fake))
	w.Env = append(w.Env, "TF_LOG=DEBUG")
	run := w.Plan(`data "ec2capacity_offerings" "web" {
	  count          = 2
	  capacity_types = ["spot", "on-demand"]
	}`).Succeeded()

	pages, rows := map[string]int{}, map[string]int{}
	for _, line := range regexp.MustCompile(`\[DEBUG\].* Listed \w+:(\w+):(.*)`).FindAllStringSubmatch(run.Stderr, -1) {
		number := func(name string) int {
			match := regexp.MustCompile(` ` + name + `=(\d+)`).FindStringSubmatch(line[2])
			if match == nil {
				t.Fatalf("no %s in: %s", name, line[0])
			}
			n, _ := strconv.Atoi(match[1])
			return n
		}
		pages[line[1]] += number("pages")
		rows[line[1]] += number("rows")
		number("duration_ms")
	}
	if want := fake.Counts(); !maps.Equal(pages, want) {
		t.Errorf("the log has the pages %v, and the server got %v", pages, want)
	}
	acctest.Equal(t, "rows of types", rows["DescribeInstanceTypes"], 3)
	if strings.Contains(run.Stderr, "made-up-secret") {
		t.Error("the log holds the secret key")
	}
}

// Terraform can send a read just after it has asked the provider to stop.
func TestAccFaults_readAfterInterrupt(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	fake.Inject(awsfake.Fault{Kind: awsfake.Silent})
	server := acctest.NewServer()
	settings := fmt.Sprintf(`{"region": %q, "access_key": "made-up", "secret_key": "made-up", "read_timeout": "30s", "endpoints": {"ec2": %q}}`, acctest.Region, fake.URL)
	configured, err := server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: &tfprotov6.DynamicValue{JSON: []byte(settings)}})
	if err != nil || len(configured.Diagnostics) > 0 {
		t.Fatalf("configuring: %v %+v", err, lo.FromSlicePtr(configured.Diagnostics))
	}
	if _, err := server.StopProvider(t.Context(), &tfprotov6.StopProviderRequest{}); err != nil {
		t.Fatal(err)
	}

	read, err := server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{TypeName: "ec2capacity_instance_types", Config: &tfprotov6.DynamicValue{JSON: []byte("{}")}})
	if err != nil {
		t.Fatal(err)
	}
	acctest.Equal(t, "errors", lo.Map(read.Diagnostics, func(d *tfprotov6.Diagnostic, _ int) string { return d.Summary }), []string{"The read was cancelled"})
}
