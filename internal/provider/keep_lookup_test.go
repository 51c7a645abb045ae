package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// keepCrowdedFake has objects that keep must pass over. The ones to find hold r6i.large, which no fresh choice would.
func keepCrowdedFake(t *testing.T) *awsfake.Server {
	t.Helper()
	right, wrong := []string{"r6i.large"}, []string{"r5.large"}
	old, recent, latest := awsfake.Now.Add(-3*time.Hour), awsfake.Now.Add(-2*time.Hour), awsfake.Now.Add(-time.Hour)
	generated := func(last string) string { return "web-" + keepSuffix[:25] + last }
	versions := func(types ...string) (list []capacity.TemplateVersion) {
		for _, name := range types {
			list = append(list, capacity.TemplateVersion{InstanceType: name, MarketType: "spot"})
		}
		return list
	}
	instance := func(n, name, instanceType, state string) awsfake.Instance {
		return awsfake.Instance{
			ID: "i-0000000000000000" + n, InstanceType: instanceType, Zone: "use1-az1", SubnetID: awsfake.SubnetID("use1-az1"),
			Lifecycle: "spot", State: state, Tags: map[string]string{"Name": name},
		}
	}
	template := func(version string) capacity.TemplateRef {
		return capacity.TemplateRef{ID: "lt-00000000000000003", Version: version}
	}
	fake := keepFake(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.Templates = []awsfake.LaunchTemplate{
			{ID: "lt-00000000000000001", Name: generated("2"), Created: old, Versions: versions("r5.large")},
			{ID: "lt-00000000000000002", Name: generated("1"), Created: recent, Versions: versions("r5.large", "r6i.large")},
			{ID: "lt-00000000000000003", Name: "web-api-" + keepSuffix, Created: latest, Versions: versions("r5.large", "r6i.large", "r5.large"), DefaultVersion: 2},
			{ID: "lt-00000000000000004", Name: "attributes", Versions: []capacity.TemplateVersion{{AttributeBased: true}}},
		}
		r.Groups = []awsfake.AutoScalingGroup{
			{Name: generated("2"), Created: old, InstanceTypes: wrong, Template: template("1")},
			{Name: generated("1"), Created: recent, InstanceTypes: right, SpotPercent: 100, Template: template("1")},
			{Name: generated("3"), Created: latest, InstanceTypes: wrong, Template: template("1"), Status: "Delete in progress"},
			{Name: "web-api-" + keepSuffix, Created: latest, InstanceTypes: wrong, Template: template("1")},
			{Name: "numbered", Template: template("2")},
			{Name: "default", Template: template("$Default")},
			{Name: "deleting", InstanceTypes: wrong, Template: template("1"), Status: "Delete in progress"},
			{Name: "attributes", AttributeBased: true, Template: template("1")},
			{Name: "inherited", Template: capacity.TemplateRef{Name: "attributes", Version: "$Latest"}},
			{Name: "configured"},
			{Name: "orphan", Template: capacity.TemplateRef{Name: "deleted", Version: "$Latest"}},
		}
		for _, group := range []capacity.NodeGroup{
			{Name: generated("2"), Created: old, InstanceTypes: wrong},
			{Name: generated("1"), Created: recent, InstanceTypes: right, Status: "DEGRADED"},
			{Name: generated("3"), Created: latest, InstanceTypes: wrong, Status: "DELETING"},
			{Name: generated("4"), Created: latest, InstanceTypes: wrong, Status: "CREATE_FAILED"},
			{Name: "web-api-" + keepSuffix, Created: latest, InstanceTypes: wrong},
			{Name: "templated", Template: template("2")},
		} {
			group.Cluster, group.CapacityType = "prod", "SPOT"
			r.NodeGroups = append(r.NodeGroups, group)
		}
		r.Instances = []awsfake.Instance{
			instance("1", "web", "r5.large", "terminated"), instance("2", "web", "r5.large", "shutting-down"),
			instance("3", "web", "r6i.large", "stopped"), instance("4", "web-api", "r5.large", "running"),
			instance("5", "twins", "r5.large", "running"), instance("6", "twins", "r5.large", "running"),
		}
	})
	return fake
}

func TestAccKeep_findsTheRightObject(t *testing.T) {
	t.Parallel()
	found := map[string]string{
		"group":     `autoscaling_group_name = "web-*"`,
		"numbered":  `autoscaling_group_name = "numbered"`,
		"default":   `autoscaling_group_name = "default"`,
		"nodes":     `cluster_name = "prod"; node_group_name = "web-*"`,
		"templated": `cluster_name = "prod"; node_group_name = " templated "`,
		"template":  `launch_template_name = "web-*"`,
		"instance":  `instance_name = "web"`,
	}
	absent := map[string]string{
		"deleting":            `autoscaling_group_name = "deleting"`,
		"prefix_without_star": `launch_template_name = "web-"; reselect = true`,
		"no_group":            `cluster_name = "prod"; node_group_name = "other"`,
		"no_cluster":          `cluster_name = "next"; node_group_name = "web"`,
		"no_cluster_prefix":   `cluster_name = "next"; node_group_name = "web-*"`,
		"attributes":          `autoscaling_group_name = "attributes"; reselect = true`,
	}
	config := keepData("nulls", `cluster_name = "prod"; node_group_name = null; switch_at_savings_percent = 5`)
	for _, blocks := range []map[string]string{found, absent} {
		for name, keep := range blocks {
			config += keepData(name, keep)
		}
	}
	fake := keepCrowdedFake(t)
	run := acctest.New(t, acctest.Provider(fake)).Apply(config).Succeeded()
	for name := range found {
		acctest.Equal(t, name, []string{run.Offerings(name).KeepStatus, run.Offerings(name).InstanceTypes[0]}, []string{"kept", "r6i.large"})
	}
	for name := range absent {
		acctest.Equal(t, name, run.Offerings(name).KeepStatus, "new")
	}
	acctest.Equal(t, "a block that names nothing", run.Offerings("nulls").KeepStatus, "")
	for _, object := range []string{"Auto Scaling group", "node group", "launch template"} {
		run.Warned("2 objects match the "+object, "The newest counts: web-"+keepSuffix)
	}

	for _, action := range []string{"DescribeAutoScalingGroups", "DescribeLaunchTemplates"} {
		acctest.Equal(t, "listings by "+action, lo.CountBy(fake.Requests(action), func(r awsfake.Request) bool { return r.Page == 1 }), 1)
	}
}

func TestAccKeep_objectsThatCannotBeRead(t *testing.T) {
	t.Parallel()
	config := keepData("attributes", `autoscaling_group_name = "attributes"`) + keepData("inherited", `autoscaling_group_name = "inherited"`) +
		keepData("configured", `autoscaling_group_name = "configured"`) + keepData("orphan", `autoscaling_group_name = "orphan"`) +
		keepData("twins", `instance_name = "twins"`)
	acctest.New(t, acctest.Provider(keepCrowdedFake(t))).Plan(config).
		FailedWith(`group "attributes" uses attribute-based selection`, "reselect = true").
		FailedWith(`group "inherited" uses attribute-based selection`).
		FailedWith(`group "configured" uses a launch configuration`).
		FailedWith("launch template deleted does not exist").
		FailedWith(`2 instances have the Name "twins"`, "i-00000000000000005")
}

func TestAccKeep_aFailedLookUpIsNeverNew(t *testing.T) {
	t.Parallel()
	// In each round, every look-up fails at the named action and at no earlier one.
	rounds := []map[string]string{{
		"autoscaling:DescribeAutoScalingGroups": `autoscaling_group_name = "default"`,
		"eks:ListNodegroups":                    `node_group_name = "web-*"; cluster_name = "prod"`,
		"eks:DescribeNodegroup":                 `node_group_name = "templated"; cluster_name = "prod"`,
		"ec2:DescribeLaunchTemplates":           `launch_template_name = "web-*"`,
		"ec2:DescribeInstances":                 `instance_name = "web"`,
	}, {
		"ec2:DescribeLaunchTemplateVersions": `autoscaling_group_name = "default"`,
		"eks:DescribeNodegroup":              `node_group_name = "web-*"; cluster_name = "prod"`,
	}, {
		"ec2:DescribeInstances": `autoscaling_group_name = "web-*"`,
	}}
	fake := keepCrowdedFake(t)
	workspace := acctest.New(t, acctest.Provider(fake, "max_retries = 0"))
	for _, kind := range []awsfake.FaultKind{awsfake.Denied, awsfake.ServerError, awsfake.EmptyBody, awsfake.HTMLPage} {
		for _, round := range rounds {
			fake.ClearFaults()
			var config string
			for action, keep := range round {
				_, name, _ := strings.Cut(action, ":")
				fake.Inject(awsfake.Fault{Kind: kind, Action: name})
				config += keepData(name, keep, `capacity_types = ["spot", "reserved"]`)
			}
			run := workspace.Plan(config)
			acctest.Equal(t, "errors when "+string(kind), len(run.Errors), len(round))
			for action, keep := range round {
				if argument, _, _ := strings.Cut(keep, " "); kind == awsfake.Denied {
					run.FailedWith(action, acctest.Region, "keep."+argument)
				}
			}
		}
	}
}

func TestAccKeep_offline(t *testing.T) {
	t.Parallel()
	block := func(keep string) string {
		return "data \"ec2capacity_offerings\" \"web\" {\n  max_vcpus = 2\n  keep {\n    " + keep + "\n  }\n}"
	}
	workspace := acctest.New(t, acctest.Offline)
	workspace.Plan(block(`autoscaling_group_name = "web"`)).FailedWith("offline", "keep.autoscaling_group_name")
	run := workspace.Apply(block(`instance_types = ["r5.large", "m5.large"]`)).Succeeded()
	acctest.Equal(t, "types", run.Offerings("web").InstanceTypes, []string{"r5.large", "m5.large"})
}

func TestAccKeep_validate(t *testing.T) {
	t.Parallel()
	// A variable may yet be null or name a cluster, so those blocks have no error.
	mistakes := map[string]string{
		`autoscaling_group_name = "a"; launch_template_name = "b"`: "both autoscaling_group_name and launch_template_name",
		`instance_name = var.name; instance_types = ["m5.large"]`:  "",
		`node_group_name = "a"`:                                    "node_group_name needs cluster_name",
		`node_group_name = "b"; cluster_name = var.name`:           "",
		`launch_template_name = "a*b"`:                             "may only end a name",
		`instance_name = " "`:                                      "instance_name",
		`launch_template_name = "a*b"; tags = { team = "web" }`:    "",
		`instance_name = "a"; on_repair = "ignore"`:                "is not one of: apply, warn, error",
		`adopt = true`: "",
		`instance_types = ["m5.large"]; tags = { team = "web" }`: "nothing to look up; set one of autoscaling_group_name",
		`instance_name = var.name; adopt = true`:                 "",
		`instance_name = "a"; compare_cheapest_types = 4`:        "compare_cheapest_types (4) is above limit (3)",
		`instance_types = []`:                                    "instance_types",
		`instance_name = "a"; switch_at_savings_percent = 101`:   "switch_at_savings_percent",
	}
	config, want := "variable \"name\" {\n  type = string\n}", 0
	for keep, message := range mistakes {
		config += keepData(fmt.Sprint("b", len(config)), keep)
		want += lo.Ternary(message == "", 0, 1)
	}
	run := acctest.New(t, acctest.Offline).Validate(config)
	for _, message := range lo.Compact(lo.Values(mistakes)) {
		run.FailedWith(message)
	}
	acctest.Equal(t, "errors", len(run.Errors), want)
}
