package provider_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func kubernetesOn(instanceType, settings string) string {
	return fmt.Sprintf("allowed_instance_types = [%q]", instanceType) + accountBlock("kubernetes", settings)
}

func kubernetesObserved(instanceType, memory, more string) string {
	return accountBlock("observed_node", fmt.Sprintf("instance_type = %q; memory = %q; %s", instanceType, memory, more))
}

func TestAccKubernetes_everySettingReachesTheModel(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5d.large", nil)
	// Each wants allocatable pods, CPU, memory and storage.
	cases := map[string][2]string{
		"default":   {"", "29 1930m 6903Mi 17Gi"},
		"enis":      {"reserved_enis = 1", "20 1930m 6903Mi 17Gi"},
		"prefixes":  {"prefix_delegation = true", "434 1930m 6903Mi 17Gi"},
		"managed":   {"prefix_delegation = true; managed_node_group = true", "110 1930m 6903Mi 17Gi"},
		"max_pods":  {"kubelet_max_pods = 12", "12 1930m 6903Mi 17Gi"},
		"per_core":  {"pods_per_core = 5", "10 1930m 6903Mi 17Gi"},
		"family":    {`ami_family = " bottlerocket"; kubelet_max_pods = 12`, "12 1930m 7090Mi 17Gi"},
		"windows":   {`ami_family = "Windows"`, "110 1930m 6012Mi 44Gi"},
		"kube":      {`kube_reserved = { cpu = "250m", memory = null }`, "29 1750m 6903Mi 17Gi"},
		"system":    {`system_reserved = { memory = "1Gi", cpu = 1 }`, "29 930m 5879Mi 17Gi"},
		"eviction":  {`eviction_hard = { "memory.available" = "200Mi", "nodefs.available" = "20%" }`, "29 1930m 6803Mi 15Gi"},
		"overhead":  {"vm_memory_overhead_percent = 0", "29 1930m 7518Mi 17Gi"},
		"volume":    {"root_volume_gib = 100", "29 1930m 6903Mi 89Gi"},
		"raid":      {"instance_store_raid0 = true", "29 1930m 6903Mi 66426258176"},
		"observed":  {kubernetesObserved("M5D.large", "7800Mi", "") + kubernetesObserved("m5d.large", "7700Mi", ""), "29 1930m 7026Mi 17Gi"},
		"old_image": {kubernetesObserved("m5d.large", "7800Mi", "") + kubernetesObserved("m5d.large", "7000Mi", `image_id = "ami-old"`), "29 1930m 7126Mi 17Gi"},
	}
	bodies := lo.MapValues(cases, func(c [2]string, _ string) string { return kubernetesOn("m5d.large", `estimate = "karpenter"; `+c[0]) })
	bodies["measured"] = kubernetesOn("m5d.large", "")
	bodies["old_image"] += fmt.Sprintf("image_id = %q", awsfake.LinuxImageID)
	bodies["custom"] = kubernetesOn("m5d.large", `ami_family = "Custom"`) + fmt.Sprintf("image_id = %q", awsfake.WindowsImageID)
	bodies["without"] = ""
	run := workspace.Apply(accountBlocks("instance_types", bodies)).Succeeded().Warned("instance_types.prefixes", "prefix_delegation does not raise the pod limit", "kubelet_max_pods")
	acctest.Equal(t, "warnings", len(run.Warnings), 1)
	for name, c := range cases {
		free := run.InstanceTypes(name).Node.Allocatable
		acctest.Equal(t, name, fmt.Sprint(free["pods"], " ", free["cpu"], " ", free["memory"], " ", free["ephemeral-storage"]), c[1])
	}

	list := run.InstanceTypes("measured")
	own := acctest.Node{EKSAMIType: "AL2023_x86_64_STANDARD"}
	if err := json.Unmarshal(list.Details["m5d.large"]["kubernetes"], &own); err != nil {
		t.Fatal(err)
	}
	acctest.Equal(t, "a type's own label", own.Labels["karpenter.k8s.aws/instance-family"], "m5d")
	own.Labels = map[string]string{"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux", "node.kubernetes.io/instance-type": "m5d.large"}
	acctest.Equal(t, "a group of one type", *list.Node, own)
	acctest.Equal(t, "capacity", own.Capacity, map[string]string{"pods": "29", "cpu": "2", "memory": "7643Mi", "ephemeral-storage": "20352Mi"})
	acctest.Equal(t, "a custom image's system", run.InstanceTypes("custom").Node.Labels["kubernetes.io/os"], "windows")
	acctest.Equal(t, "node without the block", run.InstanceTypes("without").Node, nil)
}

func TestAccKubernetes_filtersUnitsAndGroups(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large t3.medium c5.large c5.xlarge c5a.xlarge c6g.medium i4i.32xlarge", nil)
	three := func(settings string) string {
		return `allowed_instance_types = ["m5.large", "t3.medium", "c5.xlarge"]` + accountBlock("kubernetes", settings)
	}
	const small, large = "min_allocatable_memory_gib = 1.3", "min_allocatable_memory_gib = 980"
	const mayBeEmpty = "min_instance_types = 0"
	cases := map[string]struct {
		body string
		want []string
	}{
		"group":          {three(""), []string{"t3.medium", "m5.large", "c5.xlarge"}},
		"pods":           {three("min_pods = 29"), []string{"m5.large", "c5.xlarge"}},
		"cpu":            {three("min_allocatable_cpu = 1.931"), []string{"c5.xlarge"}},
		"cpu_exact":      {three("min_allocatable_cpu = 1.93"), []string{"t3.medium", "m5.large", "c5.xlarge"}},
		"memory":         {three("min_allocatable_memory_gib = 6903 / 1024"), []string{"m5.large"}},
		"exhausted":      {three(`kube_reserved = { memory = "4Gi" }`) + `explain = ["t3.medium"]`, []string{"m5.large", "c5.xlarge"}},
		"per_pod":        {three("") + `capacity_unit = "pod"`, []string{"t3.medium", "c5.xlarge", "m5.large"}},
		"like":           {`like = "c5.xlarge"` + accountBlock("kubernetes", ""), []string{"c5.xlarge"}},
		"small":          {kubernetesOn("c6g.medium", small), []string{"c6g.medium"}},
		"small_observed": {kubernetesOn("c6g.medium", small+kubernetesObserved("c6g.medium", "1750Mi", "")) + mayBeEmpty, []string{}},
		"large":          {kubernetesOn("i4i.32xlarge", large) + mayBeEmpty, []string{}},
		"large_observed": {kubernetesOn("i4i.32xlarge", large+kubernetesObserved("i4i.32xlarge", "1010Gi", "")), []string{"i4i.32xlarge"}},
	}
	var config string
	for name, c := range cases {
		config += accountBlocks("offerings", map[string]string{name: c.body})
	}
	run := workspace.Apply(config).Quiet()
	for name, c := range cases {
		acctest.Equal(t, name, run.Offerings(name).InstanceTypes, c.want)
	}
	group := run.Offerings("group").Node
	acctest.Equal(t, "the group's pods", group.MaxPods, 17)
	acctest.Equal(t, "the least of each", group.Allocatable, map[string]string{"pods": "17", "cpu": "1930m", "memory": "3251Mi", "ephemeral-storage": "18132815052"})
	acctest.Equal(t, "shared labels", lo.PickByKeys(group.Labels, []string{"kubernetes.io/arch", "node.kubernetes.io/instance-type"}), map[string]string{"kubernetes.io/arch": "amd64"})
	acctest.Equal(t, "weights", lo.Map(run.Offerings("per_pod").Overrides, func(r acctest.Row, _ int) json.Number { return r.Weight }), []json.Number{"17", "58", "29"})
	acctest.Equal(t, "reason", run.Offerings("exhausted").Explanations["t3.medium"],
		"rejected by kubernetes: has no allocatable memory left after kube_reserved, system_reserved and eviction_hard")
	acctest.Equal(t, "node of no types", run.Offerings("large").Node, nil)
}

func TestAccKubernetes_badInputLandsOnItsArgument(t *testing.T) {
	t.Parallel()
	managed := accountBlock("kubernetes", "managed_node_group = true")
	bodies, wants := map[string]string{}, [][2]string{}
	add := func(body, line, want string) {
		bodies[fmt.Sprint("bad", len(bodies))], wants = body, append(wants, [2]string{line, want})
	}
	for line, want := range map[string]string{
		`kube_reserved = { memory = "1GB" }`:              "1GB",
		`system_reserved = { memroy = "1Gi" }`:            "is not one of",
		`system_reserved = { cpu = "-1" }`:                "-1",
		`eviction_hard = { "memory.available" = "110%" }`: "110%",
		"vm_memory_overhead_percent = 101":                "at most 100.",
		`ami_family = "Ubuntu"`:                           "AL2023, AL2, Bottlerocket, Windows, Custom",
		"kubelet_max_pods = 0":                            "between 1 and",
		"min_allocatable_cpu = -1":                        "must not be negative",
	} {
		add(accountBlock("kubernetes", line), line, want)
	}
	add(accountBlock("kubernetes", kubernetesObserved("m5.large", "lots", "")), `memory = "lots"`, "quantity")
	add(`capacity_unit = "pod"`, `capacity_unit = "pod"`, "needs a kubernetes {} block")
	add(managed+"limit = 21", "limit = 21", "at most 20")
	add(managed+`architectures = ["x86_64", "arm64"]`, "architectures =", "one architecture")
	add(managed+`capacity_types = ["spot", "on-demand"]`, "capacity_types =", "cannot mix spot")

	run := acctest.New(t, acctest.Offline).Validate(accountBlocks("offerings", bodies))
	for _, want := range wants {
		run.FailedWith(want[0], want[1])
	}
	acctest.Equal(t, "errors", len(run.Errors), len(wants))
}

func TestAccKubernetes_refusalsThatNeedTheCatalog(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.* m6i.* c5.* m6g.large a1.large", nil)
	managed := accountBlock("kubernetes", "managed_node_group = true")
	workspace.Plan(accountBlocks("offerings", map[string]string{
		"mixed":   managed + `allowed_instance_types = ["m5.large", "m6g.large"]`,
		"a1":      kubernetesOn("a1.large", ""),
		"windows": kubernetesOn("m5.large", "") + `platform = "windows"`,
	})+accountBlocks("instance_types", map[string]string{"many": managed})).
		FailedWith("managed_node_group = true", "mix arm64 (m6g.large) and x86_64 (m5.large)").
		FailedWith("offerings.a1", "cannot run any image of this ami_family").
		FailedWith("offerings.windows", "ami_family is AL2023, but platform, image_id or a requirement asks for windows").
		Warned("instance_types.many", "EKS takes at most 20")
}
