package provider_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// keepSuffix is of the kind that name_prefix appends.
const keepSuffix = "20260930120000000000000001"

var keepZoneIDs = []string{"use1-az1", "use1-az2", "use1-az4"}

// keepFake sells five types, whose spot prices are in this order.
func keepFake(t *testing.T) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.KeepTypes("c5.large", "m5.large", "m6i.large", "r5.large", "r6i.large")
		for name, price := range map[string]string{"c5.large": "0.0341", "m5.large": "0.0342", "m6i.large": "0.0349", "r5.large": "0.0350", "r6i.large": "0.06"} {
			r.SetSpotPrice(name, price)
		}
	})
	return fake
}

// keepData asks for three spot types, unless the arguments name capacity types.
func keepData(name, keep string, arguments ...string) string {
	more := strings.Join(arguments, "\n  ")
	return fmt.Sprintf(`
data "ec2capacity_offerings" %q {
  subnet_ids = [%q, %q, %q]
  limit      = 3
  min_vcpus  = 2
  %s
  %s
  keep {
    %s
  }
}`, name, awsfake.SubnetID(keepZoneIDs[0]), awsfake.SubnetID(keepZoneIDs[1]), awsfake.SubnetID(keepZoneIDs[2]),
		lo.Ternary(strings.Contains(more, "capacity_types"), "", `capacity_types = ["spot"]`), more, strings.ReplaceAll(keep, "; ", "\n    "))
}

// keepConsumer stands for a resource that takes these results.
func keepConsumer(name string, results ...string) string {
	references := lo.Map(results, func(result string, _ int) string { return "data.ec2capacity_offerings." + name + "." + result })
	return fmt.Sprintf("\nresource \"terraform_data\" %q {\n  input = [%s]\n}", name, strings.Join(references, ", "))
}

var (
	keepGroupResults  = []string{"instance_types", "overrides", "fleet_overrides", "usable_availability_zones", "usable_subnet_ids", "selected.eks_capacity_type"}
	keepSingleResults = []string{
		"selected.instance_type", "selected.availability_zone", "selected.subnet_id", "selected.market_type", "selected.capacity_reservation_id",
	}
)

func keepVersionOf(o acctest.Offerings) []capacity.TemplateVersion {
	s := o.Selected
	return []capacity.TemplateVersion{{InstanceType: s.InstanceType, Zone: s.Zone, SubnetID: s.SubnetID, MarketType: s.MarketType, ReservationID: s.ReservationID}}
}

// keepDeployAll puts in the fake what a run's resources would have made.
func keepDeployAll(r *awsfake.Region, run *acctest.Run) {
	r.Templates = []awsfake.LaunchTemplate{
		{ID: "lt-00000000000000001", Name: "web", Versions: keepVersionOf(run.Offerings("template"))},
		{ID: "lt-00000000000000002", Name: "followed", Versions: keepVersionOf(run.Offerings("followed"))},
		{ID: "lt-00000000000000003", Name: "reserved", Versions: keepVersionOf(run.Offerings("reserved"))},
	}
	r.Groups = []awsfake.AutoScalingGroup{
		{
			Name: "web-" + keepSuffix, InstanceTypes: run.Offerings("group").InstanceTypes, Template: capacity.TemplateRef{ID: "lt-00000000000000001"}, SpotPercent: 100,
			Weights: lo.SliceToMap(run.Offerings("group").Overrides, func(o acctest.Row) (string, int64) { return o.InstanceType, lo.Must(o.Weight.Int64()) }),
		},
		{Name: "followed", Template: capacity.TemplateRef{Name: "followed", Version: "1"}},
	}
	nodes, instance := run.Offerings("nodes"), run.Offerings("instance").Selected
	r.NodeGroups = []capacity.NodeGroup{{Cluster: "prod", Name: "web-" + keepSuffix, InstanceTypes: nodes.InstanceTypes, CapacityType: nodes.Selected.EKSCapacityType}}
	r.Instances = []awsfake.Instance{{
		ID: "i-00000000000000001", InstanceType: instance.InstanceType, Zone: instance.Zone, SubnetID: instance.SubnetID,
		Lifecycle: instance.MarketType, Tags: map[string]string{"Name": "web"},
	}}
	for i := range 2 {
		r.Reservations[0].Available--
		r.Instances = append(r.Instances, awsfake.Instance{
			ID: fmt.Sprint("i-1000000000000000", i), InstanceType: "r6i.large", Zone: run.Offerings("reserved").Selected.Zone,
			ReservationID: r.Reservations[0].ID, Tags: map[string]string{"aws:ec2launchtemplate:id": "lt-00000000000000003"},
		})
	}
}

func TestAccKeep_secondPlanIsEmpty(t *testing.T) {
	t.Parallel()
	fake := keepFake(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.Reservations = []capacity.Reservation{{ID: "cr-00000000000000001", InstanceType: "r6i.large", ZoneID: "use1-az2", Total: 2, Available: 2}}
	})
	blocks := map[string]struct {
		keep      string
		results   []string
		arguments []string
	}{
		"group":    {`autoscaling_group_name = "web-*"`, keepGroupResults, []string{`capacity_unit = "vcpu"`}},
		"followed": {`autoscaling_group_name = "followed"`, keepSingleResults, nil},
		"nodes":    {`cluster_name = "prod"; node_group_name = "web-*"`, keepGroupResults, []string{`capacity_types = ["spot", "on-demand"]`}},
		"list":     {`instance_types = [" M6I.large", "c5.large"]`, keepGroupResults, nil},
		"template": {`launch_template_name = "web"`, keepSingleResults, nil},
		"reserved": {`launch_template_name = "reserved"`, keepSingleResults, []string{`capacity_types = ["reserved", "on-demand"]`, "target_capacity = 2"}},
		"instance": {`instance_name = "web"`, keepSingleResults, nil},
	}
	// The control has no keep, and shows that each move of the market would have changed a plan.
	config := keepData("control", "") + keepConsumer("control", keepGroupResults...)
	for name, block := range blocks {
		config += keepData(name, block.keep, block.arguments...) + keepConsumer(name, block.results...)
	}
	workspace := acctest.New(t, acctest.Provider(fake))
	first := workspace.Apply(config).Succeeded().Warned("does not exist yet", `node group "web-*" in cluster "prod"`)
	for name := range maps.Keys(blocks) {
		acctest.Equal(t, name, first.Offerings(name).KeepStatus, lo.Ternary(name == "list", "kept", "new"))
	}
	acctest.Equal(t, "reservation", first.Offerings("reserved").Selected.ReservationID, "cr-00000000000000001")
	acctest.Equal(t, "status without keep", first.Offerings("control").KeepStatus, "")
	fake.Update(acctest.Region, func(r *awsfake.Region) { keepDeployAll(r, first) })
	acctest.Equal(t, "changes in a still market", workspace.Plan(config).Quiet().Changes, nil)

	onlyControl := []string{"update terraform_data.control"}
	fake.Shuffle(3)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.SetSpotPrice("c5.large", "0.0343")
		r.SetSpotPrice("m6i.large", "0.0351")
	})
	acctest.Equal(t, "changes after small moves", workspace.Plan(config).Quiet().Changes, onlyControl)

	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.AddType("m9z.large", "m5.large", "0.01")
		r.SetSpotPrice("m9z.large", "0.00345")
	})
	second := workspace.Apply(config).Quiet()
	acctest.Equal(t, "changes with a new family", second.Changes, onlyControl)
	acctest.Equal(t, "the control's first type", second.Offerings("control").InstanceTypes[0], "m9z.large")
	acctest.Equal(t, "status", second.Offerings("group").KeepStatus, "kept")
	// 0.0343 + 0.0342 + 0.0351 against 0.00345 + 0.0342 + 0.0343.
	acctest.Equal(t, "savings", second.Offerings("group").SavingsPercent, "30.55")

	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.RemoveSpotPrice("c5.large")
		r.Zone("use1-az1").State = "impaired"
		r.Subnet(awsfake.SubnetID("use1-az4")).AvailableIPs = 0
	})
	third := workspace.Plan(config).Succeeded().Warned("may not launch", "c5.large: no spot price").Warned("is impaired")
	acctest.Equal(t, "changes in a bad market", third.Changes, onlyControl)
}

func TestAccKeep_changesExplainThemselvesAndSettle(t *testing.T) {
	t.Parallel()
	fake := keepFake(t)
	blocks := map[string][]string{
		"repair":   {"", `excluded_instance_types = ["m5.*"]`},
		"savings":  {"switch_at_savings_percent = 5"},
		"shortage": {"switch_on_shortage = true", "max_price_per_hour = 0.05"},
		"reselect": {"reselect = true"},
	}
	deploy := func(types func(name string) []string) {
		groups := lo.Map(slices.Sorted(maps.Keys(blocks)), func(name string, _ int) awsfake.AutoScalingGroup {
			return awsfake.AutoScalingGroup{Name: name, InstanceTypes: types(name), SpotPercent: 100, Template: capacity.TemplateRef{Name: "any"}}
		})
		fake.Update(acctest.Region, func(r *awsfake.Region) { r.Groups = groups })
	}
	var config string
	for name, block := range blocks {
		config += keepData(name, fmt.Sprintf("autoscaling_group_name = %q; %s", name, block[0]), block[1:]...) + keepConsumer(name, keepGroupResults...)
	}
	deploy(func(string) []string { return []string{"r6i.large", "m5.large"} })
	workspace := acctest.New(t, acctest.Provider(fake))
	run := workspace.Apply(config).Succeeded().
		Warned("is repaired", `group "repair"`, "m5.large left: rejected by excluded_instance_types", "m6i.large came in").
		Warned("is switched", `group "savings"`, "saves 26.64%").
		Warned("is switched", `group "shortage"`, "r6i.large left: costs over 0.05").
		Warned("is switched", "reselect is set")
	acctest.Equal(t, "repaired", run.Offerings("repair").InstanceTypes, []string{"r6i.large", "m6i.large"})
	acctest.Equal(t, "after the shortage", run.Offerings("shortage").InstanceTypes, []string{"m6i.large", "m5.large"})
	acctest.Equal(t, "statuses", []string{run.Offerings("repair").KeepStatus, run.Offerings("savings").KeepStatus}, []string{"repaired", "switched"})

	deploy(func(name string) []string { return run.Offerings(name).InstanceTypes })
	acctest.Equal(t, "changes", workspace.Plan(config).Quiet().Changes, nil)
}

func TestAccKeep_maxGenerationKeepsANewFamilyOutOfANewChoice(t *testing.T) {
	t.Parallel()
	fake := keepFake(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) { r.AddType("m9z.large", "m5.large", "0.01") })
	const keep = `autoscaling_group_name = "web"`
	run := acctest.New(t, acctest.Provider(fake)).Apply(keepData("open", keep) + keepData("capped", keep, "max_generation = 8")).Succeeded()
	acctest.Equal(t, "without the bound", run.Offerings("open").InstanceTypes[0], "m9z.large")
	acctest.Equal(t, "with it", run.Offerings("capped").InstanceTypes, []string{"c5.large", "m5.large", "m6i.large"})
}
