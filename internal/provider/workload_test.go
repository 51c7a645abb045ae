package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

type sized struct {
	acctest.Offerings
	NodeCount *int `json:"node_count"`
	Sizing    map[string]sizing
}

type sizing struct {
	Nodes     int         `json:"node_count"`
	Pods      int         `json:"pods_per_node"`
	CPU       json.Number `json:"cpu_used_percent"`
	Memory    json.Number `json:"memory_used_percent"`
	LimitedBy string      `json:"limited_by"`
	Cost      json.Number `json:"cost_per_hour"`
}

func sizedOf(run *acctest.Run, name string) sized {
	return acctest.Data[sized](run, "ec2capacity_offerings."+name)
}

func running(settings string, pods ...string) string {
	blocks := lo.Map(pods, func(pod string, _ int) string { return accountBlock("pod", pod) })
	return accountBlock("kubernetes", settings+strings.Join(blocks, ""))
}

const fortyPods = `cpu = "2"; memory = "6Gi"; count = 40`

func TestAccWorkload_sizesAGroup(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large m5.xlarge m5.4xlarge m5.12xlarge g5.xlarge", func(r *awsfake.Region) {
		r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: "api", InstanceTypes: []string{"m5.xlarge", "m5.4xlarge"}}}
	})
	run := workspace.Apply(offeringsByName(map[string]string{
		"plain":     running("", fortyPods),
		"daemonset": running(accountBlock("daemonset", `cpu = "500m"; count = 4`), fortyPods),
		"headroom":  running("headroom_percent = 50", fortyPods),
		"least":     running("min_nodes = 10", fortyPods),
		"off":       running("", `cpu = "999"; count = 0`, "cpu = null", fortyPods),
		"gpu":       running("", `resources = { "nvidia.com/gpu" = 1 }; count = 3`),
		"held":      running("", fortyPods) + holdingNodeGroup("api", ""),
		"none":      running("", "count = null"),
	})).Quiet()
	for name, want := range map[string]string{
		"plain": "2 [m5.12xlarge]", "daemonset": "2 [m5.12xlarge]", "off": "2 [m5.12xlarge]", "headroom": "4 [m5.12xlarge]",
		"least": "10 [m5.4xlarge m5.12xlarge]", "gpu": "3 [g5.xlarge]", "held": "40 [m5.xlarge m5.4xlarge]",
	} {
		got := sizedOf(run, name)
		acctest.Equal(t, name, fmt.Sprint(*got.NodeCount, got.InstanceTypes), want)
	}
	plain := sizedOf(run, "plain")
	acctest.Equal(t, "sizing", plain.Sizing["m5.12xlarge"], sizing{2, 20, "84", "66.5", "cpu", "4.608"})
	acctest.Equal(t, "with DaemonSets", sizedOf(run, "daemonset").Sizing["m5.12xlarge"].CPU, "87.8")
	acctest.Equal(t, "summary", strings.Fields(strings.Split(plain.Summary, "\n")[1])[6:], []string{"2", "20", "84%", "67%", "4.60800", "3363.84"})
	// Forty nodes at a mean of 0.48, against 4.608.
	acctest.Equal(t, "savings", run.Offerings("held").SavingsPercent, "76")
	acctest.Equal(t, "without a pod", sizedOf(run, "none").NodeCount, nil)
}

func TestAccWorkload_furtherTypesAreCheapAtTheGroupsSize(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.xlarge m6i.xlarge m6a.xlarge m6a.24xlarge", func(r *awsfake.Region) {
		r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: "api", InstanceTypes: []string{"m5.xlarge", "m6i.xlarge"}}}
		r.NodeGroups = append(r.NodeGroups, capacity.NodeGroup{Cluster: "main", Name: "long", InstanceTypes: []string{"m5.xlarge", "m5a.xlarge", "m6i.xlarge"}})
	})
	newer := "min_generation = 6" + running("", fortyPods)
	run := workspace.Apply(offeringsByName(map[string]string{
		"it": newer + holdingNodeGroup("api", ""), "long": newer + holdingNodeGroup("long", ""),
		"committed": newer + holdingNodeGroup("api", "") + accountBlock("discount", `percent = 100; up_to_vcpus = 96; instance_types = ["m6a.*"]`),
	})).Succeeded()
	acctest.Equal(t, "with two gaps", run.Offerings("long").InstanceTypes, []string{"m6a.xlarge", "m6a.24xlarge", "m6i.xlarge"})
	acctest.Equal(t, "with one large node free", run.Offerings("committed").InstanceTypes, []string{"m6a.xlarge", "m6i.xlarge"})
	acctest.Equal(t, "the repair", fmt.Sprint(*sizedOf(run, "it").NodeCount, run.Offerings("it").InstanceTypes), "40 [m6a.xlarge m6i.xlarge]")

	workspace.Plan(offeringsByName(map[string]string{"it": "min_instance_types = 2" + running("min_nodes = 1", fortyPods)})).
		FailedWith("only these match: m6a.24xlarge", "m6a.xlarge needs 40", "Raise min_nodes")
}

func TestAccWorkload_sizesAnAdoptedNodeGroupAsItIs(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.4xlarge m6g.medium", func(r *awsfake.Region) {
		r.Templates = []awsfake.LaunchTemplate{{ID: "lt-1", Name: "large", Versions: []capacity.TemplateVersion{
			{Volumes: map[string]int64{"/dev/xvda": 200}, Launch: capacity.LaunchSettings{CoreCount: 8, ThreadsPerCore: 1}},
		}}}
		group := capacity.NodeGroup{Cluster: "main", AMIType: "AL2023_x86_64_STANDARD", InstanceTypes: []string{"m5.4xlarge"}}
		own, templated := group, group
		own.Name, own.DiskSizeGiB, templated.Name, templated.Template = "own", 200, "templated", capacity.TemplateRef{ID: "lt-1", Version: "1"}
		r.NodeGroups = []capacity.NodeGroup{own, templated}
	})
	const small, stored = `cpu = "50m"; count = 440`, `cpu = 1; ephemeral_storage = "10Gi"; count = 40`
	adopting := func(name string) string { return holdingNodeGroup(name, "") }
	run := workspace.Apply(offeringsByName(map[string]string{
		"capped": running("", small) + adopting("own"), "new": "min_vcpus = 16" + running("", small) + adopting("later"), "uncapped": running("managed_node_group = false", small) + adopting("own"),
		"disk": running("", stored) + adopting("own"), "template": running("", stored) + adopting("templated"), "stated": running("root_volume_gib = 20", stored) + adopting("own"),
		"both": `architectures = ["x86_64", "arm64"]` + running("", small) + adopting("own"), "diskless": running("", stored) + adopting("later"),
		"computed": running("", `cpu = 1.1 * 1.5; memory = "${1.2 * 3}Gi"; count = 10`),
	})).Succeeded().Warned("offerings.diskless", "is sized for the default disk")
	for name, want := range map[string]int{"capped": 5, "both": 5, "new": 5, "uncapped": 2, "disk": 3, "template": 6, "stated": 40, "computed": 2} {
		acctest.Equal(t, name, *sizedOf(run, name).NodeCount, want)
	}

	workspace.Validate(offeringsByName(map[string]string{"it": running("", "memory = 16")})).FailedWith("16 is in bytes; add a unit")
	workspace.Validate(offeringsByName(map[string]string{"it": `capacity_unit = "vcpu"` + running("", "resources = {}")})).Quiet()
}

func TestAccWorkload_filtersTypes(t *testing.T) {
	t.Parallel()
	const sizes = `allowed_instance_types = ["m5.large", "m5.xlarge"]`
	windows := accountBlock("requirement", `key = "kubernetes.io/os"; operator = "In"; values = ["windows"]`)
	run := acctest.New(t, acctest.Offline).Apply(accountBlocks("instance_types", map[string]string{
		"pod":       sizes + running("", `cpu = 2`),
		"daemonset": sizes + running("min_allocatable_cpu = 1.5"+accountBlock("daemonset", `cpu = "0.5"`)),
		"karpenter": sizes + running(`estimate = "karpenter"`, `memory = "6930Mi"`),
		"measured":  sizes + running("", `memory = "6930Mi"`),
		"windows":   `allowed_instance_types = ["dl1.*", "p4d.*", "inf2.*", "trn1.*", "g5.xlarge"]` + windows,
		"retired":   `accelerator_names = ["t4", "k80", "m60"]` + "\nmax_vcpus = 4",
		"fpga":      `accelerator_names = ["vu9p"]` + "\nmax_vcpus = 8",
	})).Quiet()
	for name, want := range map[string]string{
		"pod": "m5.xlarge", "daemonset": "m5.xlarge", "karpenter": "m5.xlarge", "measured": "m5.large m5.xlarge",
		"windows": "g5.xlarge", "retired": "g4dn.xlarge", "fpga": "f1.2xlarge",
	} {
		acctest.Equal(t, name, strings.Join(run.InstanceTypes(name).InstanceTypes, " "), want)
	}
}

func TestAccWorkload_podThatFitsNothing(t *testing.T) {
	t.Parallel()
	acctest.New(t, acctest.Offline).Plan(offeringsByName(map[string]string{
		"cpu":       "max_vcpus = 8" + running("", `cpu = "1"`, `cpu = "12"`),
		"storage":   running("", `ephemeral_storage = "100Gi"`),
		"daemonset": "max_vcpus = 2" + running(accountBlock("daemonset", `cpu = "1"; count = 3`)),
	})).
		FailedWith("offerings.cpu", "No instance type has room for pod[1]", "for cpu is 12", "is 7760m").
		FailedWith("offerings.storage", "pod[0]", "ephemeral-storage is 100Gi", "root_volume_gib").
		FailedWith("offerings.daemonset", "the daemonset blocks", "for cpu is 3", "is 1930m")
}

func TestAccWorkload_validate(t *testing.T) {
	t.Parallel()
	mistakes := map[string]string{
		"Invalid cpu":                 running("", `cpu = "two"`),
		"for mebibytes write 512Mi":   running("", `memory = "512m"`),
		"between 0 and":               running("", "count = -1"),
		"and is 2.5":                  running("", "count = 2.5"),
		"does not divide":             running("", `resources = { "nvidia.com/gpu" = 0.5 }`),
		"is not one of: nvidia.com":   running("", `resources = { gpu = 1 }`),
		"must be under 100":           running("headroom_percent = 100", fortyPods),
		"karpenter, measured":         running(`estimate = "exact"`),
		"so capacity_unit cannot":     `capacity_unit = "vcpu"` + running("", fortyPods),
		"so target_capacity cannot":   "target_capacity = 3" + running("", fortyPods),
		"is not about instance types": accountBlock("requirement", `key = "team"; operator = "Exists"`),
	}
	run := acctest.New(t, acctest.Offline).Validate(offeringsByName(lo.MapKeys(mistakes, func(_, message string) string { return fmt.Sprintf("b%x", message) })))
	for message := range mistakes {
		run.FailedWith(message)
	}
	acctest.Equal(t, "errors", len(run.Errors), len(mistakes))
}
