package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const fiftySpotBlocks = `data "ec2capacity_offerings" "web" {
	  count          = 50
	  limit          = count.index + 1
	  capacity_types = ["spot"]
	}`

func TestAccReading_spotQuerySendsNoFilters(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t, awsfake.WithTidyPaging())
	acctest.New(t, acctest.Provider(fake)).Plan(fmt.Sprintf(`data "ec2capacity_offerings" "web" {
	  min_vcpus      = 4
	  subnet_ids     = [%q]
	  capacity_types = ["spot"]
	}`, awsfake.SubnetID("use1-az1"))).Succeeded()
	for _, request := range fake.Requests() {
		if request.Params.Has("Filter.1.Name") || request.Status != http.StatusOK {
			t.Errorf("%s has a filter, or was refused: %d %v", request.Action, request.Status, request.Params)
		}
	}
	if fake.Count() > 30 {
		t.Errorf("over 30 requests: %v", fake.Counts())
	}
}

func TestAccReading_namedTypeIsPricedByName(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t, awsfake.WithTidyPaging())
	run := acctest.New(t, acctest.Provider(fake)).Apply(`data "ec2capacity_offerings" "web" { allowed_instance_types = ["m5.large"] }`).Quiet()
	acctest.Equal(t, "price", run.Offerings("web").Selected.Price, "0.096")
	acctest.Equal(t, "calls of the Pricing API", fake.Count("GetProducts"), 1)
}

func TestAccReading_passingTroubleIsRetried(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]awsfake.Fault{
		"no reply":     {Kind: awsfake.Silent, Times: 1},
		"stalled body": {Kind: awsfake.StalledBody, Times: 1},
		"status 520":   {Kind: awsfake.HTMLPage, Status: 520, Times: 1},
		"status 408":   {Kind: awsfake.HTMLPage, Status: http.StatusRequestTimeout, Times: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := faultsFake(t, acctest.Region)
			fault.Action = "DescribeSpotPriceHistory"
			injection := fake.Inject(fault)
			acctest.New(t, acctest.Provider(fake, `read_timeout = "20s"`)).Plan(`data "ec2capacity_offerings" "web" { capacity_types = ["spot"] }`).Succeeded()
			acctest.Equal(t, "faults", injection.Hits(), 1)
		})
	}
}

// Terraform reads ten blocks at a time. If each ten started the fetch again, there would be five rounds of tries.
func TestAccReading_timeoutFailsEveryBlockAtOnce(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	silence := fake.Inject(awsfake.Fault{Kind: awsfake.Silent, Action: "DescribeAvailabilityZones"})
	acctest.New(t, acctest.Provider(fake, `read_timeout = "3s"`)).Plan(fiftySpotBlocks).FailedWith("within read_timeout, which is 3s")
	if tries := silence.Hits(); tries > 3 {
		t.Errorf("%d tries, want those of one read", tries)
	}
}

func TestAccReading_throttlingUntilTheTimeout(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	fake.Inject(awsfake.Fault{Kind: awsfake.Throttled, Action: "DescribeCapacityReservations"})
	acctest.New(t, acctest.Provider(fake, `read_timeout = "5s"`)).Plan(`data "ec2capacity_reservations" "all" {}`).
		FailedWith("within read_timeout, which is 5s", "AWS kept throttling it", "RequestLimitExceeded")
}

func TestAccReading_foreignReplyIsNoEmptyList(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	fake.Inject(awsfake.Fault{Kind: awsfake.ForeignReply, Action: "ListNodegroups"})
	acctest.New(t, acctest.Provider(fake, "max_retries = 0")).Plan(`data "ec2capacity_offerings" "web" {
	  keep {
	    cluster_name    = "main"
	    node_group_name = "web-*"
	  }
	}`).FailedWith("eks:ListNodegroups", "something other than AWS")
}

func TestAccReading_reservationWithoutAZoneID(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large", func(r *awsfake.Region) { reserveTwo(r, "cr-1", "m5.large") })
	fake.Inject(awsfake.Fault{Kind: awsfake.MissingFields, Action: "DescribeCapacityReservations", Fields: []string{"availabilityZoneId"}})
	selected := workspace.Apply(offeringsByName(map[string]string{"it": `capacity_types = ["reserved", "on-demand"]`})).Succeeded().Offerings("it").Selected
	acctest.Equal(t, "reservation and zone", selected.ReservationID+" "+selected.ZoneID, "cr-1 use1-az1")
}

func TestAccReading_localClockIsWrong(t *testing.T) {
	t.Parallel()
	for _, offset := range []time.Duration{-2 * time.Hour, 2 * time.Hour} {
		fake := awsfake.New(t, awsfake.WithClockOffset(offset))
		failure := func(name string, age time.Duration) awsfake.Activity {
			return awsfake.Activity{
				Group: "web", Status: "Failed", Start: time.Now().Add(offset - age),
				Message: "We currently do not have sufficient " + name + " capacity in the Availability Zone you requested (us-east-1a).",
			}
		}
		fake.Update(acctest.Region, func(r *awsfake.Region) {
			faultsKeepFew(r)
			r.Activities = []awsfake.Activity{failure("m5.large", 5*time.Minute), failure("c5.large", 90*time.Minute)}
		})
		run := acctest.NewWithBinary(t, acctest.Provider(fake)).Apply(`
		  data "ec2capacity_shortages" "web" { autoscaling_group_names = ["web"] }
		  data "ec2capacity_offerings" "web" { capacity_types = ["spot"] }
		  output "short" { value = data.ec2capacity_shortages.web.shortages[*].instance_type }`).Quiet()
		acctest.Equal(t, "short types", acctest.Output[[]string](run, "short"), []string{"m5.large"})
		acctest.Equal(t, "types with a spot price", len(run.Offerings("web").InstanceTypes), 3)
	}
}

func TestAccReading_instancesAreListedOnce(t *testing.T) {
	t.Parallel()
	const blocks = 20
	fake := awsfake.New(t, awsfake.WithTidyPaging())
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		faultsKeepFew(r)
		r.Instances = lo.Times(1500, func(i int) awsfake.Instance {
			return awsfake.Instance{ID: fmt.Sprintf("i-%017d", i), InstanceType: "m5.xlarge", Zone: "use1-az1", Tags: map[string]string{capacity.NameTag: fmt.Sprint("web-", i)}}
		})
	})
	run := acctest.New(t, acctest.Provider(fake)).Apply(fmt.Sprintf(`data "ec2capacity_offerings" "web" {
	  count        = %d
	  check_quotas = true
	  keep { instance_name = "web-${count.index}" }
	}`, blocks)).Quiet()
	acctest.Equal(t, "status", run.Offerings("web").KeepStatus, "kept")
	acctest.Equal(t, "pages of instances", fake.Count("DescribeInstances"), 2)
}

func TestAccReading_pathsExpandVariables(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	w := acctest.NewWithBinary(t, fmt.Sprintf(`provider "ec2capacity" {
	  region                   = "us-east-1"
	  shared_credentials_files = ["$KEYS/$cash"]
	  %s
	}`, acctest.Endpoints(fake)))
	w.Write("keys/$cash", "[default]\naws_access_key_id = AKIAFROMFILE\naws_secret_access_key = made-up-secret\n")
	w.Env = append(w.Env, "KEYS="+filepath.Join(w.Dir, "keys"))
	w.Plan(`data "ec2capacity_reservations" "all" {}`).Succeeded()
	acctest.Equal(t, "key", fake.Requests()[0].AccessKey, "AKIAFROMFILE")
}

func TestAccReading_roleUsesTheRegionOfTheRead(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t)
	acctest.New(t, fmt.Sprintf(`provider "ec2capacity" {
	  access_key = "AKIAMADEUP"
	  secret_key = "made-up-secret"
	  assume_role { role_arn = "arn:aws:iam::123456789012:role/plan" }
	  %s
	}`, acctest.Endpoints(fake))).Plan(`data "ec2capacity_reservations" "all" { region = "af-south-1" }`).Succeeded()
	acctest.Equal(t, "region of STS", fake.Requests("AssumeRole")[0].Region, "af-south-1")
}

// The proxy is the only host that is called, and it refuses to connect to any other.
func TestAccReading_underFIPS(t *testing.T) {
	t.Parallel()
	fake := faultsFake(t, acctest.Region)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.Images = []awsfake.Image{{ID: "ami-00000000000000001", Architecture: capacity.X8664, Platform: capacity.Windows, ENA: true}}
		r.Instances = []awsfake.Instance{{ID: "i-1", InstanceType: "m5.large", Zone: "use1-az1", ImageID: r.Images[0].ID, Tags: map[string]string{"Name": "db"}}}
	})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(proxy.Close)
	w := acctest.NewWithBinary(t, fmt.Sprintf(`provider "ec2capacity" {
	  region            = "us-east-1"
	  access_key        = "AKIAMADEUP"
	  secret_key        = "made-up-secret"
	  use_fips_endpoint = true
	  max_retries       = 0
	  on_demand_prices  = "snapshot"
	  https_proxy       = %q
	  endpoints { ec2 = %q }
	}`, proxy.URL, fake.URL))
	w.Env = append(w.Env, "AWS_ENDPOINT_URL=")
	w.Plan(`data "ec2capacity_offerings" "web" {
	  capacity_types = ["spot"]
	  check_quotas   = true
	}`).FailedWith("no FIPS endpoint for Service Quotas", "endpoints.servicequotas")

	// Neither Savings Plans nor Windows prices can be had here, and a plan that would be kept must not fail for that.
	run := w.Apply(offeringsByName(map[string]string{"db": accountBlock("keep", `instance_name = "db"`)})).Succeeded().Warned("endpoints.savingsplans")
	acctest.Equal(t, "db", run.Offerings("db").KeepStatus+" "+run.Offerings("db").InstanceTypes[0], "kept m5.large")
}

func TestAccReading_advisorQueryIsNeverPrinted(t *testing.T) {
	t.Parallel()
	const token = "made-up-token"
	for _, kind := range []awsfake.FaultKind{awsfake.ConnectionReset, awsfake.BadGateway} {
		fake := faultsFake(t, acctest.Region)
		fake.Inject(awsfake.Fault{Kind: kind, Action: awsfake.SpotAdvisorAction})
		w := acctest.NewWithBinary(t, strings.Replace(acctest.Provider(fake, "max_retries = 0"), fake.SpotAdvisorURL(), fake.SpotAdvisorURL()+`?a=\"b\"&token=`+token, 1))
		w.Env = append(w.Env, "TF_LOG=DEBUG")
		run := w.Plan(`data "ec2capacity_offerings" "web" {
		  capacity_types                = ["spot"]
		  max_spot_interruption_percent = 10
		}`).FailedWith("Cannot read the Spot Advisor file")
		if strings.Contains(run.Stdout+run.Stderr, token) {
			t.Errorf("%s: the token was printed: %v", kind, run.Errors)
		}
	}
}

func TestAccReading_numbersThatAreNotWhole(t *testing.T) {
	t.Parallel()
	arguments := []string{
		"limit = %s", "min_instance_types = %s",
		"kubernetes { kubelet_max_pods = %s }", "kubernetes { pods_per_core = %s }", "kubernetes { reserved_enis = %s }",
		"kubernetes { root_volume_gib = %s }", "kubernetes { min_pods = %s }",
		"requirement {\n key = \"kubernetes.io/arch\"\n operator = \"Exists\"\n min_values = %s\n}",
	}
	var config strings.Builder
	for i, pair := range lo.CrossJoin2(arguments, []string{"5/2", "1e19", "-1"}) {
		fmt.Fprintf(&config, "data \"ec2capacity_offerings\" \"b%d\" {\n %s\n}\n", i, fmt.Sprintf(pair.A, pair.B))
	}
	run := acctest.New(t, `provider "ec2capacity" { max_retries = 0.5 }`).Validate(config.String())
	run.FailedWith("Invalid max_retries", "must be a whole number between 0 and 1000, and is 0.5")
	run = acctest.New(t, acctest.Offline).Validate(config.String())
	own := lo.CountBy(run.Errors, func(d acctest.Diagnostic) bool { return strings.Contains(d.Detail, "must be a whole number between") })
	acctest.Equal(t, "our own errors, and all errors", []int{own, len(run.Errors)}, []int{3 * len(arguments), 3 * len(arguments)})
}

func TestAccReading_noTypeIsNoMissingPrice(t *testing.T) {
	t.Parallel()
	acctest.New(t, acctest.Provider(faultsFake(t, acctest.Region))).Plan(`data "ec2capacity_offerings" "web" {
	  capacity_types     = ["spot"]
	  spot_price_window  = "7d"
	  min_vcpus          = 9999
	  min_instance_types = 0
	}`).Quiet()
}

func TestAccReading_everyStaleRegionIsNamed(t *testing.T) {
	t.Parallel()
	region := func(name, zone string) string {
		return fmt.Sprintf(`%q: {"zones": [{"id": %q, "type": "availability-zone"}], "offerings": {"m5.large": [%[2]q]},
		  "on_demand_prices": [{"platform": "linux", "tenancy": "default", "currency": "USD", "recorded_at": "2020-01-01T00:00:00Z", "prices": {"m5.large": "0.1"}}]}`, name, zone)
	}
	file := filepath.Join(t.TempDir(), "old.json")
	write := func(vcpus string) {
		content := fmt.Sprintf(`{"format_version": 1, "regions": {%s, %s}, "instance_types": {"m5.large": {"architectures": ["x86_64"], "vcpus": %s,
		  "memory_mib": 8192, "features": ["ena"], "usage_classes": ["on-demand"]}}}`, region("us-east-1", "use1-az1"), region("eu-west-1", "euw1-az1"), vcpus)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w := acctest.New(t, fmt.Sprintf("provider \"ec2capacity\" {\n offline = true\n snapshot_file = %q\n}", file))
	const config = `data "ec2capacity_offerings" "web" {
	  for_each = toset(["us-east-1", "eu-west-1"])
	  region   = each.key
	}`
	write("2")
	w.Plan(config).Succeeded().Warned("prices for us-east-1 are old").Warned("prices for eu-west-1 are old")
	write("null")
	w.Plan(config).FailedWith("instance type m5.large needs vcpus")
}
