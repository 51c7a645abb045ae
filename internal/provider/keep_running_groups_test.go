package provider_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// adoption is the results that tell what keep found, and what it feeds back.
type adoption struct {
	acctest.Offerings
	Deployed     *deployedGroup
	DeployedCost json.Number `json:"deployed_cost_per_hour"`
	Spread       json.Number `json:"spread_cost_per_hour"`
}

type deployedGroup struct {
	Name          string
	InstanceTypes []string `json:"instance_types"`
	CapacityType  string   `json:"capacity_type"`
	AMIType       string   `json:"ami_type"`
	Desired       int      `json:"desired_size"`
	Min           int      `json:"min_size"`
	Max           int      `json:"max_size"`
}

func adoptionOf(run *acctest.Run, name string) adoption {
	return acctest.Data[adoption](run, "ec2capacity_offerings."+name)
}

func (a adoption) weights() string {
	return strings.Join(lo.Map(a.Overrides, func(o acctest.Row, _ int) string { return o.Weight.String() }), " ")
}

func holdingGroup(name, more string) string {
	return accountBlock("keep", fmt.Sprintf("autoscaling_group_name = %q; %s", name, more))
}

func holdingNodeGroup(name, more string) string {
	return accountBlock("keep", fmt.Sprintf(`cluster_name = "main"; node_group_name = %q; %s`, name, more))
}

var anyTemplate = capacity.TemplateRef{Name: "any"}

func TestAccKeepRunning_weights(t *testing.T) {
	t.Parallel()
	types := []string{"m5.large", "m5.xlarge", "m5.2xlarge", "m5.4xlarge"}
	workspace, _ := accountWith(t, "m5.*", func(r *awsfake.Region) {
		r.Groups = []awsfake.AutoScalingGroup{{
			Name: "web", InstanceTypes: types, Weights: map[string]int64{types[0]: 1, types[1]: 2, types[2]: 4, types[3]: 8},
			Template: anyTemplate, Size: capacity.GroupSize{Desired: 16, Min: 8, Max: 64},
		}}
	})
	adopted := adoptionOf(workspace.Apply(offeringsByName(map[string]string{"web": holdingGroup("web", "")})).Quiet(), "web")
	acctest.Equal(t, "adopted", adopted.KeepStatus+" "+adopted.weights(), "kept 1 2 4 8")
	acctest.Equal(t, "deployed", adopted.Deployed, &deployedGroup{"web", types, "on-demand", "", 16, 8, 64})

	run := workspace.Apply(offeringsByName(map[string]string{
		"erased": holdingGroup("web", "adopt = false"), "doubled": `capacity_unit = "vcpu"` + holdingGroup("web", ""), "warned": holdingGroup("web", `adopt = false; on_repair = "warn"`),
	})).Succeeded().
		Warned("offerings.erased", "is repaired: 3.75 times the vCPUs", "from 1, 2, 4, 8 to none").
		Warned("offerings.doubled", "is repaired: half the vCPUs", "to 2, 4, 8, 16").
		Warned("offerings.warned", "is held, but needs a repair")
	acctest.Equal(t, "status when erased", run.Offerings("erased").KeepStatus, "repaired")
	acctest.Equal(t, "with a warning only", run.Offerings("warned").KeepStatus+" "+adoptionOf(run, "warned").weights(), "kept 1 2 4 8")

	workspace.Plan(offeringsByName(map[string]string{"web": holdingGroup("web", `adopt = false; on_repair = " Error"`)})).
		FailedWith(`Auto Scaling group "web" in us-east-1 needs a repair`, "on_repair", "Before: m5.large (1), m5.xlarge (2)")
}

func TestAccKeepRunning_amiTypes(t *testing.T) {
	t.Parallel()
	groups := map[string]struct{ amiType, instanceType, effect string }{
		"bottlerocket": {"BOTTLEROCKET_x86_64", "m5.large", "another operating system"},
		"fips":         {"BOTTLEROCKET_ARM_64_FIPS", "m6g.large", "no FIPS"},
		"windows":      {"WINDOWS_FULL_2022_x86_64", "m5.large", "another operating system"},
		"custom":       {"CUSTOM", "m5.large", "another operating system"},
	}
	workspace, _ := accountWith(t, "m5.large m6g.large m7g.large", func(r *awsfake.Region) {
		for name, g := range groups {
			r.NodeGroups = append(r.NodeGroups, capacity.NodeGroup{Cluster: "main", Name: name, AMIType: g.amiType, InstanceTypes: []string{g.instanceType}})
		}
	})
	blocks := map[string]string{"refilled": "kubernetes {}\nmin_generation = 7" + holdingNodeGroup("fips", "")}
	blocks["named_family"] = `kubernetes { ami_family = "Windows" }` + holdingNodeGroup("windows", "")
	blocks["other_family"] = `kubernetes { ami_family = "Windows" }` + holdingNodeGroup("bottlerocket", "")
	for name := range groups {
		blocks[name], blocks[name+"_adopted"] = "kubernetes {}"+holdingNodeGroup(name, "adopt = false"), "kubernetes {}"+holdingNodeGroup(name, "")
	}
	run := workspace.Apply(offeringsByName(blocks)).Succeeded()
	for name, g := range groups {
		adopted := run.Offerings(name + "_adopted")
		acctest.Equal(t, name, adopted.KeepStatus+" "+adopted.Node.EKSAMIType, "kept "+g.amiType)
		run.Warned(`"`+name+`" of cluster "main" in us-east-1 is repaired`, g.effect, "from "+g.amiType+" to AL2023_x86_64_STANDARD")
	}
	acctest.Equal(t, "with only the family named", run.Offerings("named_family").KeepStatus+" "+run.Offerings("named_family").Node.EKSAMIType, "kept WINDOWS_FULL_2022_x86_64")
	run.Warned("offerings.other_family", "is repaired: no AMI type", "to null")
	refilled := run.Offerings("refilled")
	acctest.Equal(t, "after a refill", refilled.InstanceTypes[0]+" "+refilled.Node.EKSAMIType, "m7g.large BOTTLEROCKET_ARM_64_FIPS")
}

func TestAccKeepRunning_defaultsComeFromTheGroup(t *testing.T) {
	t.Parallel()
	sixteen := lo.CrossJoinBy2([]string{"m5", "m6i", "r5", "r6i"}, []string{".xlarge", ".2xlarge", ".4xlarge", ".8xlarge"}, func(family, size string) string { return family + size })
	groups := map[string]struct {
		group  awsfake.AutoScalingGroup
		effect string
	}{
		"graviton": {awsfake.AutoScalingGroup{InstanceTypes: []string{"m6g.xlarge"}}, "another architecture (x86_64)"},
		"gpu":      {awsfake.AutoScalingGroup{InstanceTypes: []string{"g5.xlarge"}}, "no GPUs"},
		"spot":     {awsfake.AutoScalingGroup{InstanceTypes: []string{"m5.xlarge"}, SpotPercent: 100}, "on-demand instead of spot"},
		"long":     {awsfake.AutoScalingGroup{InstanceTypes: sixteen}, "10 of 16 types left"},
	}
	workspace, _ := accountWith(t, "m5.* m6i.* r5.* r6i.* m6g.* g5.xlarge g6.xlarge g4ad.xlarge", func(r *awsfake.Region) {
		for name, g := range groups {
			g.group.Name, g.group.Template = name, anyTemplate
			r.Groups = append(r.Groups, g.group)
		}
	})
	plan := func(arguments, keep string) *acctest.Run {
		return workspace.Apply(offeringsByName(lo.MapEntries(lo.Keyify(lo.Keys(groups)), func(name string, _ struct{}) (string, string) {
			return name, "min_vcpus = 4\nmin_memory_gib = 16\n" + arguments + holdingGroup(name, keep)
		})))
	}
	adopted, unadopted := plan("", "").Quiet(), plan("", "adopt = false").Succeeded()
	for name, g := range groups {
		acctest.Equal(t, name, adopted.Offerings(name).InstanceTypes, g.group.InstanceTypes)
		acctest.Equal(t, name, adopted.Offerings(name).KeepStatus, "kept")
		unadopted.Warned(`group "`+name+`" in us-east-1 is repaired`, g.effect)
	}
	acctest.Equal(t, "the spot group's market", adopted.Offerings("spot").Selected.CapacityType, "spot")

	long := workspace.Apply(offeringsByName(map[string]string{"long": "min_instance_types = 12" + holdingGroup("long", "compare_cheapest_types = 12")})).Quiet()
	acctest.Equal(t, "with counts above the usual limit", long.Offerings("long").InstanceTypes, sixteen)

	refilled := plan(`excluded_instance_types = ["g5.*", "m6g.xlarge"]`, "").Succeeded()
	acctest.Equal(t, "refills", slices.Concat(refilled.Offerings("gpu").InstanceTypes, refilled.Offerings("graviton").InstanceTypes), []string{"g6.xlarge", "m6g.2xlarge"})
}

func TestAccKeepRunning_instanceInALocalZone(t *testing.T) {
	t.Parallel()
	const zone = "us-east-1-bos-1a"
	workspace, _ := accountWith(t, "c5.large", func(r *awsfake.Region) {
		r.AddLocalZone("use1-bos1-az1", zone, "c5.large")
		r.Instances = []awsfake.Instance{{ID: "i-1", InstanceType: "c5.large", Zone: zone, Tags: map[string]string{"Name": "edge"}}}
	})
	edge := workspace.Apply(offeringsByName(map[string]string{"it": accountBlock("keep", `instance_name = "edge"`)})).Succeeded().Offerings("it")
	acctest.Equal(t, "status and zone", edge.KeepStatus+" "+edge.Selected.Zone, "kept "+zone)
}

func TestAccKeepRunning_validateWithVariables(t *testing.T) {
	t.Parallel()
	const variables = "variable \"name\" { type = string }\nvariable \"adopt\" { type = bool }\n"
	workspace := acctest.New(t, acctest.Offline)
	workspace.Validate(variables + offeringsByName(map[string]string{
		"name":  "min_instance_types = 12" + accountBlock("keep", "autoscaling_group_name = var.name"),
		"adopt": holdingGroup("web", "adopt = var.adopt; compare_cheapest_types = 12"),
	})).Quiet()
	workspace.Validate(variables + offeringsByName(map[string]string{"it": "limit = 2" + accountBlock("keep", "autoscaling_group_name = var.name; compare_cheapest_types = 3")})).
		FailedWith("compare_cheapest_types (3) is above limit (2)")
}

func TestAccKeepRunning_warnHoldsAGroupThatItsPodsOutgrew(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large", func(r *awsfake.Region) {
		r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: "api", InstanceTypes: []string{"m5.large"}, Size: capacity.GroupSize{Desired: 7}}}
	})
	run := workspace.Apply(offeringsByName(map[string]string{"api": running("", fortyPods) + holdingNodeGroup("api", `on_repair = "warn"`)})).
		Succeeded().Warned("every matching type has no room for the 2 of cpu")
	acctest.Equal(t, "nodes", *sizedOf(run, "api").NodeCount, 7)
}

func TestAccKeepRunning_whoseGroupItIs(t *testing.T) {
	t.Parallel()
	subnet := func(zone string) []string { return []string{awsfake.SubnetID(zone)} }
	production, staging := "web-"+keepSuffix, "web-1"+keepSuffix[1:]
	workspace, fake := accountWith(t, "m5.large c5.large r5.large", func(r *awsfake.Region) {
		r.Groups = []awsfake.AutoScalingGroup{
			{Name: production, InstanceTypes: []string{"r5.large"}, Template: anyTemplate, SubnetIDs: subnet("use1-az1")},
			{
				Name: staging, InstanceTypes: []string{"m5.large"}, Template: anyTemplate, SubnetIDs: subnet("use1-az2"),
				Created: awsfake.Now.Add(-time.Hour), Tags: map[string]string{"env": "staging"},
			},
		}
		r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: "workers-" + keepSuffix, InstanceTypes: []string{"r5.large"}, Tags: map[string]string{"env": "staging"}}}
		r.Instances = []awsfake.Instance{{ID: "i-00000000000000001", InstanceType: "r5.large", Zone: "use1-az1", Tags: map[string]string{"Name": "web"}}}
	})
	in := func(zone string) string {
		return fmt.Sprintf("min_vcpus = 2\nsubnet_ids = %q", subnet(zone)) + holdingGroup("web-*", "")
	}
	unsuffixed := map[string]string{"unsuffixed": "min_vcpus = 2" + holdingNodeGroup("workers", "")}
	run := workspace.Apply(offeringsByName(map[string]string{
		"production": in("use1-az1"), "staging": in("use1-az2"), "third": in("use1-az4"),
		"tagged": holdingGroup("w*1*", `tags = { env = "staging" }`), "nodes": holdingNodeGroup("*kers*", `tags = { env = "*" }`),
	})).Succeeded().
		Warned("offerings.third", "use none of the given subnets: "+staging+", "+production)
	for name, want := range map[string]string{"production": production, "staging": staging, "tagged": staging, "nodes": "workers-" + keepSuffix, "third": ""} {
		acctest.Equal(t, name, lo.FromPtr(adoptionOf(run, name).Deployed).Name, want)
	}
	acctest.Equal(t, "warnings", len(run.Warnings), 1)
	workspace.Plan(offeringsByName(lo.Assign(unsuffixed, map[string]string{
		"spaced": accountBlock("keep", `instance_name = "web "`), "by_id": accountBlock("keep", `instance_name = "i-00000000000000001"`), "renamed": accountBlock("keep", `instance_name = "db"`),
	}))).FailedWith("offerings.unsuffixed", "Did you mean `workers-*`?").FailedWith("offerings.spaced", "Did you mean `web`?").FailedWith("offerings.by_id", "Did you mean `web`?").
		FailedWith("offerings.renamed", "keep.instance_name", "states no size")

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "ListNodegroups"})
	workspace.Plan(offeringsByName(unsuffixed)).Succeeded().Warned("does not exist yet")
}

// This reads the plan as people do, since only that output folds warnings.
func TestAccKeepRunning_everyGroupsWarningIsShown(t *testing.T) {
	t.Parallel()
	const groups = 30
	blocks := map[string]string{}
	workspace, _ := accountWith(t, "m5.large m6g.large g5.xlarge", func(r *awsfake.Region) {
		for i := range groups {
			name := fmt.Sprint("group", i)
			blocks[name] = holdingGroup(name, "adopt = false")
			r.Groups = append(r.Groups, awsfake.AutoScalingGroup{Name: name, InstanceTypes: []string{lo.Ternary(i == 17, "g5.xlarge", "m6g.large")}, Template: anyTemplate})
		}
	})
	workspace.Validate(offeringsByName(blocks)).Quiet()
	output := string(lo.Must(workspace.Command("plan", "-no-color", "-input=false").Output()))
	acctest.Equal(t, "warnings shown", strings.Count(output, "Warning: Auto Scaling group"), groups)
	acctest.Equal(t, "the dangerous one", strings.Contains(output, `"group17" in us-east-1 is repaired: no GPUs`), true)
}

func TestAccSummary_showsWhatItRanksBy(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large c5.large g5.xlarge g5.48xlarge", func(r *awsfake.Region) {
		r.SetSpotPrice("m5.large", "0.01", "use1-az1")
		r.SetSpotPrice("m5.large", "0.09", "use1-az2")
		r.SetSpotPrice("c5.large", "0.04")
		r.SetOnDemandPrice("g5.xlarge", "1")
		r.SetOnDemandPrice("g5.48xlarge", "8")
	})
	run := workspace.Apply(offeringsByName(map[string]string{
		"spot": `capacity_types = ["spot"]` + "\ntarget_capacity = 30\n" + `availability_zones = ["use1-az1", "use1-az2"]`,
		"gpus": `capacity_unit = "gpu"` + "\ntarget_capacity = 8\n" + `availability_zones = ["use1-az1"]`,
	})).Quiet()
	spot := adoptionOf(run, "spot")
	acctest.Equal(t, "costs", spot.CostPerHour+" "+spot.Spread, "0.3 1.35")
	acctest.Equal(t, "spot", spot.Summary, `TYPE      VCPUS  GIB  CAPACITY  ZONE       USD/HOUR  COUNT  TOTAL/HOUR  TOTAL/MONTH
c5.large  2      4    spot      mean of 2  0.04000   30     1.20000     876.00
m5.large  2      8    spot      mean of 2  0.05000   30     1.50000     1095.00
Selected: m5.large, spot, in us-east-1b (use1-az1)
At least: 0.30000 USD an hour, 219.00 a month
Spread evenly: 1.35000 USD an hour, 985.50 a month
`)
	acctest.Equal(t, "GPUs", strings.Split(run.Offerings("gpus").Summary, "\n")[:3], []string{
		"TYPE         VCPUS  GIB  ACCELERATORS  CAPACITY   ZONE        USD/HOUR  COUNT  TOTAL/HOUR  TOTAL/MONTH",
		"g5.xlarge    4      16   1 a10g        on-demand  us-east-1b  1.00000   8      8.00000     5840.00",
		"g5.48xlarge  192    768  8 a10g        on-demand  us-east-1b  8.00000   1      8.00000     5840.00",
	})
}
