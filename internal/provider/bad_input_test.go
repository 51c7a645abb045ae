package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// badBlock is the body of an ec2capacity_offerings block, and what its error must say.
type badBlock struct {
	body string
	want []string
}

// expectErrors puts all the blocks in one configuration, to run the CLI only once.
func expectErrors(t *testing.T, command func(string) *acctest.Run, blocks []badBlock) {
	t.Helper()
	var config strings.Builder
	for i, block := range blocks {
		fmt.Fprintf(&config, "data \"ec2capacity_offerings\" \"bad%d\" {\n%s\n}\n", i, block.body)
	}
	run := command(config.String())
	for _, block := range blocks {
		run.FailedWith(block.want...)
	}
	acctest.Equal(t, "errors", len(run.Errors), len(blocks))
}

func TestAccBadInput_validate(t *testing.T) {
	t.Parallel()
	expectErrors(t, acctest.New(t, acctest.Offline).Validate, []badBlock{
		{"min_vcpus = 8\nmax_vcpus = 4", []string{"min_vcpus = 8", "min_vcpus (8) is above max_vcpus (4)"}},
		{"min_memory_gib = -1", []string{"min_memory_gib = -1", "must not be negative"}},
		{"max_price_per_hour = 1e300", []string{"max_price_per_hour = 1e300", "at most 1000000000"}},
		{`architectures = ["arm"]`, []string{`architectures = ["arm"]`, `"arm" is not one of: x86_64, arm64, x86_64_mac, arm64_mac`}},
		{`capacity_types = ["spot, on-demand"]`, []string{"is not one of: on-demand, spot, reserved"}},
		{`required_features = ["gpu"]`, []string{"required_features", "is not one of: current_generation, ena"}},
		{"required_features = [\"efa\"]\nexcluded_features = [\"EFA\"]", []string{"required_features also has efa"}},
		{`burstable = true`, []string{`"true" is not one of: included, excluded, required`}},
		{`subnet_ids = []`, []string{"subnet_ids = []", "It is empty"}},
		{`availability_zones = []`, []string{"availability_zones = []", "It is empty"}},
		{`allowed_instance_types = []`, []string{"allowed_instance_types = []", "It is empty"}},
		{`subnet_tags = {}`, []string{"subnet_tags = {}", "names no tag"}},
		{`subnet_ids = [null]`, []string{"subnet_ids = [null]", "holds a null"}},
		{`subnet_ids = ["vpc-0123"]`, []string{`"vpc-0123" is not a subnet ID`}},
		{`avoid_shortages { autoscaling_group_names = [" "] }`, []string{"autoscaling_group_names", "The text is empty"}},
		{`vpc_id = " "`, []string{"vpc_id", "use null"}},
		{`image_id = "resolve:ssm:/aws/x"`, []string{"is not an AMI ID"}},
		{`allowed_instance_types = ["m5"]`, []string{`"m5" is not an instance type such as m5.large, or a pattern such as m5.*`}},
		{`region = "us-east-1a"`, []string{`"us-east-1a" is not the name of a region`}},
		{"limit = 0", []string{"limit = 0", "between 1 and"}},
		{"min_families = 11", []string{"min_families (11) is above limit (10)"}},
		{"min_instance_types = 11", []string{"min_instance_types (11) is above limit (10)"}},
		{"target_capacity = 0", []string{"target_capacity = 0", "above 0"}},
		{`capacity_unit = "core"`, []string{"is not one of: instance, vcpu, vcpu_equivalent, memory_gib, gpu, pod"}},
	})
}

func TestAccBadInput_unknownValuesPassValidate(t *testing.T) {
	t.Parallel()
	acctest.New(t, acctest.Offline).Validate(`
variable "number" { type = number }
variable "word" { type = string }
variable "words" { type = list(string) }
data "ec2capacity_offerings" "module" {
  min_vcpus          = 8
  max_vcpus          = var.number
  limit              = var.number
  min_instance_types = 15
  subnet_ids         = var.words
  subnet_tags        = { tier = var.word }
  architectures      = [var.word]
  dynamic "unavailable" {
    for_each = var.words
    content { availability_zone = unavailable.value }
  }
  dynamic "keep" {
    for_each = var.words
    content { autoscaling_group_name = keep.value }
  }
}`).Quiet()
}

func TestAccBadInput_plan(t *testing.T) {
	t.Parallel()
	fake := fakeWithTypes(t, "m5.large", "m6g.large", "g5.xlarge")
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.Subnets = append(r.Subnets, awsfake.Subnet{ID: "subnet-0000000000000000b", ZoneID: "use1-az1", OutpostARN: "arn:aws:outposts:us-east-1:123456789012:outpost/op-1"})
	})
	fake.Update("eu-west-3", func(r *awsfake.Region) { r.KeepTypes("none") })
	expectErrors(t, acctest.New(t, acctest.Provider(fake, "max_retries = 0")).Plan, []badBlock{
		{`availability_zones = ["us-east-1z"]`, []string{`availability_zones = ["us-east-1z"]`, `"us-east-1z" is not a zone of us-east-1, which has: us-east-1`}},
		{`subnet_ids = ["subnet-0123456789abcdef0"]`, []string{"no subnet subnet-0123456789abcdef0 in us-east-1"}},
		{`subnet_ids = ["subnet-0000000000000000b"]`, []string{"is on an Outpost"}},
		{`subnet_tags = { tier = "none" }`, []string{"subnet_tags", "No subnet in us-east-1 matches"}},
		{fmt.Sprintf("subnet_ids = [%q]\navailability_zones = [\"use1-az2\"]", awsfake.SubnetID("use1-az1")), []string{"must have a zone in common"}},
		{`image_id = "ami-0123456789abcdef0"`, []string{`image_id = "ami-0123456789abcdef0"`, "sees no image ami-0123456789abcdef0 in us-east-1"}},
		{`like = "m5.larg"`, []string{"the nearest name is m5.large"}},
		{`cpu_manufacturers = ["intle"]`, []string{`"intle" is not one of: amd, apple, aws, intel`}},
		{`allowed_instance_types = ["m5.large", "m6g.large"]`, []string{"mix arm64 (m6g.large) and x86_64 (m5.large)", "Set architectures"}},
		{"region = \"xx-nowhere-9\"\ncapacity_types = [\"spot\"]", []string{"xx-nowhere-9", "the region exists"}},
		{"region = \"eu-west-3\"\ncapacity_types = [\"spot\"]", []string{"empty catalog"}},
		{`allowed_instance_types = ["g5.xlarg"]`, []string{"No instance type matches", "has g5.xlarg", "the nearest name is g5.xlarge"}},
		{"min_instance_types = 2", []string{"min_instance_types is 2, and only these match: m5.large"}},
		{"min_vcpus = 4\nexplain = [\"g5.xlarge\"]", []string{
			"No instance type matches", "Of the 3 types in us-east-1", "1  min_vcpus: vcpus is not at least 4 (m5.large)",
			"g5.xlarge: rejected by accelerated", "terraform destroy -refresh=false",
		}},
	})
}

func TestAccBadInput_misspeltNamesWarn(t *testing.T) {
	t.Parallel()
	run := acctest.New(t, acctest.Provider(fakeWithTypes(t, "m5.large"))).Plan(`
data "ec2capacity_instance_types" "misspelt" { excluded_instance_types = ["m5.larg"] }
data "ec2capacity_offerings" "blocks" {
  unavailable { instance_type = "m5.lage" }
  unavailable { capacity_type = "spot" }
  discount {
    percent        = 10
    instance_types = ["m5.lrge"]
  }
  kubernetes {
    observed_node {
      instance_type = "m5.arge"
      memory        = "7Gi"
    }
  }
}
data "ec2capacity_instance_types" "sold_elsewhere" { excluded_instance_types = ["c5.large", "m99.*"] }`).Succeeded()
	run.Warned("ec2capacity_instance_types.misspelt", "excluded_instance_types has m5.larg", "the nearest name is m5.large")
	run.Warned("unavailable has m5.lage").Warned("discount has m5.lrge").Warned("observed_node has m5.arge")
	acctest.Equal(t, "warnings", len(run.Warnings), 4)
}

func TestAccBadInput_offline(t *testing.T) {
	t.Parallel()
	const howToGetOne = "ec2capacity snapshot --public --region"
	expectErrors(t, acctest.New(t, acctest.Offline).Plan, []badBlock{
		{`capacity_types = ["on-demand", "spot"]`, []string{"has no linux spot prices for us-east-1", "ec2capacity snapshot --region"}},
		{`region = "eu-west-1"`, []string{"has no linux on-demand prices at default tenancy for eu-west-1", howToGetOne}},
		{`allowed_instance_types = ["m5.metal"]`, []string{"has no on-demand price (m5.metal)", howToGetOne}},
		{`region = "us-gov-west-1"`, []string{"has no instance types or zones for us-gov-west-1"}},
		{`region = "us-east-9"`, []string{"has no region us-east-9", "us-east-2"}},
		{`availability_zones = ["us-east-1a"]`, []string{"knows zones by ID only", "use1-az1"}},
		{`vpc_id = "vpc-0123"`, []string{`vpc_id = "vpc-0123"`, "offline = true"}},
		{`image_id = "ami-0123"`, []string{`image_id = "ami-0123"`, "offline = true"}},
	})
}

func TestAccBadInput_failedCalls(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault awsfake.Fault
		want  []string
	}{
		"denied": {
			awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeSpotPriceHistory"},
			[]string{"Cannot read spot prices", "AWS denied ec2:DescribeSpotPriceHistory in us-east-1", "The argument capacity_types needs it"},
		},
		"a late page": {
			awsfake.Fault{Kind: awsfake.ServerError, Action: "DescribeSubnets", Page: 2},
			[]string{"Cannot read subnets", "ec2:DescribeSubnets failed in us-east-1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := fakeWithTypes(t, "m5.xlarge")
			fake.Update(acctest.Region, func(r *awsfake.Region) {
				for i := range 1500 {
					r.Subnets = append(r.Subnets, awsfake.Subnet{ID: fmt.Sprintf("subnet-f%016d", i), ZoneID: "use1-az1", AvailableIPs: 9})
				}
			})
			fake.Inject(c.fault)
			run := acctest.New(t, acctest.Provider(fake, "max_retries = 1")).Apply(mainJob("web", "")).FailedWith(c.want...)
			if strings.Contains(string(run.State), "m5.xlarge") {
				t.Error("a partial answer reached the state")
			}
		})
	}
}
