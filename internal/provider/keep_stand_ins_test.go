package provider_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// The rules are tested in package choose. This checks that the facts behind them are read, and what comes out.
func TestAccKeep_standIns(t *testing.T) {
	t.Parallel()
	const switching = "switch_at_savings_percent = 5"
	subnets := lo.Map([]string{"use1-az1", "use1-az2", "use1-az4"}, func(zone string, _ int) string { return awsfake.SubnetID(zone) })
	workspace, fake := accountWith(t, "m5.large m5.xlarge m6a.large m6a.xlarge c5.xlarge c6a.xlarge c7a.medium r5.2xlarge r6a.2xlarge a1.xlarge c6g.xlarge", func(r *awsfake.Region) {
		r.RemoveType("a1.xlarge")
		r.SetSpotPrice("m5.large", "0.04")
		r.SetSpotPrice("m5.large", "0.001", "use1-az5")
		r.Instances = []awsfake.Instance{{ID: "i-1", InstanceType: "r5.2xlarge", Zone: "use1-az4", SubnetID: subnets[2], Tags: map[string]string{"Name": "db"}}}
		r.Groups = []awsfake.AutoScalingGroup{
			{Name: "mixed", InstanceTypes: []string{"m5.large"}, SpotPercent: 80, Template: anyTemplate, SubnetIDs: subnets, Size: capacity.GroupSize{Desired: 10}},
			{Name: "reserved", InstanceTypes: []string{"m5.xlarge"}, Template: anyTemplate, SubnetIDs: subnets},
			{Name: "planned", InstanceTypes: []string{"c5.xlarge"}, Template: anyTemplate, SubnetIDs: subnets},
		}
		r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: "retired", AMIType: "AL2_ARM_64", InstanceTypes: []string{"a1.xlarge"}, SubnetIDs: subnets}}
		r.ReservedInstances = []awsfake.ReservedInstance{{InstanceType: "m5.2xlarge", End: time.Date(2027, time.June, 30, 0, 0, 0, 0, time.UTC)}}
		r.SavingsPlans = []awsfake.SavingsPlan{{Family: "c5", End: time.Date(2028, time.January, 31, 0, 0, 0, 0, time.UTC)}}
	})
	database := map[string]string{"db": fmt.Sprintf("subnet_ids = [%q, %q, %q]", subnets[0], subnets[1], subnets[2]) + accountBlock("keep", `instance_name = "db"; `+switching)}
	run := workspace.Apply(offeringsByName(lo.Assign(database, map[string]string{
		"mixed": holdingGroup("mixed", ""), "spot_only": `capacity_types = ["spot"]` + holdingGroup("mixed", ""),
		"reserved": holdingGroup("reserved", switching), "planned": holdingGroup("planned", switching), "retired": "kubernetes {}" + holdingNodeGroup("retired", ""),
	}))).Succeeded().Warned(`"reserved" in us-east-1 is not switched: m5 is paid for until 2027-06-30`).Warned(`"planned" in us-east-1 is not switched: c5 is paid for until 2028-01-31`)
	for name, want := range map[string]string{
		"db": "switched r6a.2xlarge", "mixed": "kept m5.large", "reserved": "kept m5.xlarge", "planned": "kept c5.xlarge", "retired": "repaired c6g.xlarge",
	} {
		acctest.Equal(t, name, run.Offerings(name).KeepStatus+" "+run.Offerings(name).InstanceTypes[0], want)
	}
	acctest.Equal(t, "the instance's subnet", run.Offerings("db").Selected.SubnetID, subnets[2])
	acctest.Equal(t, "the group's subnets", run.Offerings("mixed").UsableSubnetIDs, subnets)
	acctest.Equal(t, "the AMI type", run.Offerings("retired").Node.EKSAMIType, "AL2_ARM_64")
	for _, name := range []string{"mixed", "spot_only"} {
		acctest.Equal(t, "the cost of 2 on-demand and 8 spot", adoptionOf(run, name).DeployedCost, "0.512")
	}

	for _, action := range []string{"DescribeReservedInstances", "DescribeSavingsPlans"} {
		fake.ClearFaults()
		fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: action})
		denied := workspace.Apply(offeringsByName(database)).Succeeded().Warned(`Instance "db" in us-east-1 is held, for lack of`, action)
		acctest.Equal(t, "without "+action, fmt.Sprint(denied.Offerings("db").KeepStatus, denied.Offerings("db").SavingsPercent, len(denied.Warnings)), "kept1")
	}
}
