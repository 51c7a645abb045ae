package command_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const (
	savings = "savings --regions us-east-1 "
	// oddName would be a formula, a template, markup and a terminal's command, if it were not kept as text.
	oddName = "=SUM(A1) | <b>[x](y) \"${z}\" @all\n\u009b2J\u202e"
)

func instance(n int, instanceType, name string) awsfake.Instance {
	return awsfake.Instance{
		ID: fmt.Sprintf("i-%017d", n), InstanceType: instanceType, Zone: "use1-az1", SubnetID: awsfake.SubnetID("use1-az1"),
		ImageID: awsfake.LinuxImageID, Tags: lo.OmitByValues(map[string]string{"Name": name}, []string{""}),
	}
}

// account has one object of each kind, at the prices of shop.
func account(t *testing.T, more ...awsfake.Instance) *awsfake.Server {
	t.Helper()
	fake := shop(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		subnets := []string{awsfake.SubnetID("use1-az1")}
		r.Instances = append([]awsfake.Instance{instance(1, "m5.large", oddName)}, more...)
		r.Templates = []awsfake.LaunchTemplate{{ID: "lt-00000000000000001", Name: "web", Versions: []capacity.TemplateVersion{{InstanceType: "m5.large", ImageID: awsfake.LinuxImageID}}}}
		r.Groups = []awsfake.AutoScalingGroup{{Name: "web", Template: capacity.TemplateRef{ID: "lt-00000000000000001"}, Size: capacity.GroupSize{Desired: 10, Max: 10}, SubnetIDs: subnets}}
		r.NodeGroups = []capacity.NodeGroup{{
			Cluster: "main", Name: "web", InstanceTypes: []string{"m6a.large"}, AMIType: "AL2023_x86_64_STANDARD", Size: capacity.GroupSize{Desired: 2, Max: 2}, SubnetIDs: subnets,
		}}
	})
	return fake
}

func TestAccSavings_eachOutput(t *testing.T) {
	t.Parallel()
	fake := account(t)
	const totals, blind = "Cost in us-east-1: 934.40 USD a month. Saving: 80.30 USD a month, on 2 of 3.", "a payer account's commitments, or private prices"
	run(t, fake, savings).squeezed(
		"KIND NAME COUNT TYPES USD/MONTH SUGGESTED SAVES GRAVITON WOULD SAVE\nautoscaling_group web 10 m5.large 730.00 m6a.large 73.00 m7g.large 146.00\n",
		`@all\u000a\u009b2J\u202e 1 m5.large 73.00 m6a.large 7.30 `, "\nnode_group main/web 2 m6a.large 131.40 - - m7g.large 14.60\n", totals, blind)
	run(t, fake, savings+"--output markdown").printed("| --- |", `| instance | =SUM(A1) \| \<b\>\[x\](y) "\${z}" \@all\\u000a`, totals, blind)

	rows := lo.Must(csv.NewReader(&run(t, fake, savings+"--output csv").said(0, totals, blind).stdout).ReadAll())
	acctest.Equal(t, "the rows", lo.Map(rows, func(row []string, _ int) string { return strings.Join(row, ";") }), []string{
		"region;kind;name;id;instance_types;instance_count;cost_per_month;suggested_instance_types;saving_per_month;graviton_instance_types;graviton_saving_per_month;note",
		"us-east-1;autoscaling_group;web;web;m5.large;10;730;m6a.large;73;m7g.large;146;",
		`us-east-1;instance;'=SUM(A1) | <b>[x](y) "${z}" @all\u000a\u009b2J\u202e;i-00000000000000001;m5.large;1;73;m6a.large;7.3;m7g.large;14.6;`,
		"us-east-1;node_group;web;main:web;m6a.large;2;131.4;;0;m7g.large;14.6;",
	})

	applied := acctest.NewWithBinary(t, acctest.Provider(fake)).Apply(`data "ec2capacity_savings" "all" { regions = ["us-east-1"] }`).Quiet()
	run(t, fake, savings+"--output json").sameAsState(applied, "ec2capacity_savings.all", query.SavingsArguments().Declarations())
}

func TestAccSavings_blocksHoldAndThenSwitchAsSuggested(t *testing.T) {
	t.Parallel()
	blue, green := instance(2, "m5.large", "twin"), instance(3, "m6a.large", "twin")
	blue.Tags["for"], green.Tags["for"] = "blue", "green"
	fake := account(t, blue, green, instance(4, "m5.large", ""), instance(5, "m5.large", "7"), instance(6, "m5.large", "7"))
	blocks := run(t, fake, savings+"--output hcl").printed(`# The instance "i-00000000000000004" in us-east-1: m6a.large would save 7.30 USD a month.`).stdout.String()
	acctest.Equal(t, "objects that keep cannot find", strings.Count(blocks, "give it a name of its own"), 3)

	workspace := acctest.NewWithBinary(t, acctest.Provider(fake))
	types := func(run *acctest.Run) []string {
		return lo.Map([]string{"web", "sum_a1_b_x_y_z_all_2j", "twin", "web-2", "twin-2"}, func(label string, _ int) string {
			answer := run.Offerings(label)
			return answer.KeepStatus + " " + answer.InstanceTypes[0]
		})
	}
	const old, good, moved = "kept m5.large", "kept m6a.large", "switched m6a.large"
	acctest.Equal(t, "as pasted", types(workspace.Apply(blocks).Quiet()), []string{old, old, old, good, good})
	acctest.Equal(t, "with the switch", types(workspace.Apply(strings.ReplaceAll(blocks, "# To take the saving: ", "")).Succeeded()), []string{moved, moved, moved, good, good})
}

func TestAccSavings_leavesNoRegionOutSilently(t *testing.T) {
	t.Parallel()
	fake := account(t)
	fake.EnableOnly(acctest.Region, "eu-west-1")
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeInstances", Region: "eu-west-1"})
	run(t, fake, "savings").said(1, "Cannot read eu-west-1", "ec2:DescribeInstances", "set --skip-unreadable-regions")
	p := run(t, fake, "savings --skip-unreadable-regions -o json").said(0, "Warning: eu-west-1 was skipped", "--excluded-regions").printed("Left out: eu-west-1")
	var answer struct {
		Skipped map[string]string `json:"skipped_regions"`
	}
	lo.Must0(json.Unmarshal(p.stdout.Bytes(), &answer))
	acctest.Equal(t, "skipped_regions", answer.Skipped, map[string]string{"eu-west-1": "AWS denied ec2:DescribeInstances"})
}

func TestAccSavings_saysWhyNot(t *testing.T) {
	t.Parallel()
	fake := account(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.ReservedInstances = []awsfake.ReservedInstance{{InstanceType: "m5.xlarge", End: time.Date(2099, time.May, 4, 0, 0, 0, 0, time.UTC)}}
	})
	run(t, fake, "savings --region us-east-1 --tag Name=*").printed("committed until 2099-05-04", "Saving: 0.00 USD a month, on 0 of 1.")
	run(t, fake, savings+"--tags team=nobody").printed("No group or unmanaged running instance was found in us-east-1.")
	run(t, fake, "savings --regions us-eats-1").said(2, "Invalid --regions")
	run(t, nil, savings).said(1, "no working AWS credentials", "snapshot --public")
	run(t, nil, "savings").said(1, "Set --regions")
}
