package provider_test

import (
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

func functionCalls(calls map[string]string) (config string) {
	for name, call := range calls {
		config += fmt.Sprintf("output %q {\n  value = provider::ec2capacity::%s\n}\n", name, call)
	}
	return config
}

func TestAccFunctions_parseInstanceType(t *testing.T) {
	t.Parallel()
	run := acctest.New(t, "").Apply(accountExample("functions/parse_instance_type/function.tf") + `
output "odd" {
  value = [for name in ["u-6tb1.56xlarge", "mac-m4.metal", "p6-b200.48xlarge", " C7i.Metal-24xl "] : provider::ec2capacity::parse_instance_type(name)]
}`).Quiet()
	type parts struct {
		Family, Size, Category string
		Generation             *int
	}
	acctest.Equal(t, "example", acctest.Output[parts](run, "parts"), parts{"m7gd", "2xlarge", "m", new(7)})
	acctest.Equal(t, "odd names", acctest.Output[[]parts](run, "odd"), []parts{
		{"u-6tb1", "56xlarge", "u", new(1)}, {"mac-m4", "metal", "mac", nil}, {"p6-b200", "48xlarge", "p", new(6)}, {"c7i", "metal-24xl", "c", new(7)},
	})
}

func TestAccFunctions_autoscalerTags(t *testing.T) {
	t.Parallel()
	run := acctest.New(t, "").Apply(accountExample("functions/autoscaler_tags/function.tf") + functionCalls(map[string]string{
		// OpenTofu does not call a function whose dynamic argument is a null without a type.
		"nulls": "autoscaler_tags(null, tolist(null), null)",
		"empty": "autoscaler_tags({ a = null }, [], {})",
		"map":   `autoscaler_tags({}, { x = { key = "a", effect = "NoExecute" }, y = { key = "b", value = true, effect = "no_schedule" }, z = null }, { cpu = 2 })`,
		"set":   `autoscaler_tags(null, toset([{ key = "a", value = null, effect = "PREFER_NO_SCHEDULE" }, { key = "b", value = 1.5, effect = "NoSchedule" }]), null)`,
	})).Quiet()
	for name, want := range map[string]map[string]string{
		"tags":  {"label/workload": "batch", "taint/dedicated": "batch:NoSchedule", "resources/ephemeral-storage": "89Gi"},
		"nulls": {},
		"empty": {},
		"map":   {"taint/a": ":NoExecute", "taint/b": "true:NoSchedule", "resources/cpu": "2"},
		"set":   {"taint/a": ":PreferNoSchedule", "taint/b": "1.5:NoSchedule"},
	} {
		acctest.Equal(t, name, acctest.Output[map[string]string](run, name), lo.MapKeys(want, func(_, key string) string { return nodeTemplateTag + key }))
	}
}

func TestAccFunctions_tagKeysAreKnownAtTheFirstPlan(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large", nil)
	run := workspace.Plan(accountBlocks("offerings", map[string]string{
		"batch": "min_vcpus = 2" + accountBlock("kubernetes", "") + accountBlock("keep", `cluster_name = "main"; node_group_name = "batch"`),
	}) + `
resource "terraform_data" "tag" {
  for_each = provider::ec2capacity::autoscaler_tags({ a = "b" }, [{ key = "c", effect = "NO_SCHEDULE" }], data.ec2capacity_offerings.batch.node.allocatable)
}`).Succeeded()
	acctest.Equal(t, "a label, a taint and four resources", len(run.Changes), 6)
}

func TestAccFunctions_errorNamesTheArgument(t *testing.T) {
	t.Parallel()
	acctest.New(t, "").Plan(functionCalls(map[string]string{
		"name":     `parse_instance_type("large")`,
		"label":    `autoscaler_tags({ "" = "a" }, [], null)`,
		"effect":   `autoscaler_tags(null, [{ key = "a", effect = "Never" }], null)`,
		"field":    `autoscaler_tags(null, [{ key = "a", efect = "NoSchedule" }], null)`,
		"shape":    `autoscaler_tags(null, ["a=b:NoSchedule"], null)`,
		"value":    `autoscaler_tags(null, [{ key = "a", value = ["b"], effect = "NoSchedule" }], null)`,
		"quantity": `autoscaler_tags(null, [], { memory = "8GB" })`,
	})).
		FailedWith(`"name" parameter`, `"large" is not the name of an instance type`).
		FailedWith(`"labels" parameter`, "empty key").
		FailedWith(`"taints" parameter`, "NoSchedule, NoExecute, PreferNoSchedule").
		FailedWith(`"taints" parameter`, `not "efect"`).
		FailedWith(`"taints" parameter`, "list or map of objects").
		FailedWith(`"taints" parameter`, "value must be a string").
		FailedWith(`"resources" parameter`, `resource "memory"`)
}
