package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// requirementOn reads "key operator value...", where a key without a slash is one of Karpenter's instance labels.
func requirementOn(text string, more ...string) string {
	words := strings.Fields(text)
	key := lo.Ternary(strings.Contains(words[0], "/"), words[0], "karpenter.k8s.aws/instance-"+words[0])
	values := lo.Map(words[2:], func(value string, _ int) string { return fmt.Sprintf("%q", value) })
	return accountBlock("requirement", fmt.Sprintf("key = %q; operator = %q; values = [%s]; %s", key, words[1], strings.Join(values, ", "), strings.Join(more, ";")))
}

func TestAccOfferingsRequirements_operatorsAndLiftedDefaults(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "c5.large c5d.large m6i.large r7i.large m6g.large t3.large g5.xlarge m5.metal c4.large", nil)
	cases := map[string][2]string{
		"in":        {requirementOn("category in C M"), "c5.large c5d.large m6i.large"},
		"not_in":    {requirementOn("local-nvme NotIn 50"), "c5.large m6i.large r7i.large"},
		"exists":    {requirementOn("local-nvme Exists"), "c5d.large"},
		"absent":    {requirementOn("local-nvme DoesNotExist"), "c5.large m6i.large r7i.large"},
		"gt":        {requirementOn("generation Gt 6"), "r7i.large"},
		"gte":       {requirementOn("generation Gte 6"), "m6i.large r7i.large"},
		"lt":        {requirementOn("generation Lt 6"), "c5.large c5d.large"},
		"lte":       {requirementOn("generation Lte 6"), "c5.large c5d.large m6i.large"},
		"same_key":  {requirementOn("generation Gt 5") + requirementOn("generation Lt 7"), "m6i.large"},
		"arm":       {requirementOn("kubernetes.io/arch In aarch64"), "m6g.large"},
		"mixed":     {requirementOn("kubernetes.io/arch In amd64 arm64") + requirementOn("generation In 6"), "m6g.large m6i.large"},
		"burstable": {requirementOn("category In t"), "t3.large"},
		"gpu":       {requirementOn("gpu-count Gt 0"), "g5.xlarge"},
		"no_gpu":    {requirementOn("gpu-name NotIn t4") + requirementOn("generation In 5"), "c5.large c5d.large"},
		"metal":     {requirementOn("size In metal"), "m5.metal"},
		"legacy":    {requirementOn("family In c4"), "c4.large"},
	}
	bodies := lo.MapValues(cases, func(c [2]string, _ string) string { return c[0] })
	run := workspace.Apply(accountBlocks("offerings", bodies) + accountBlocks("instance_types", lo.PickByKeys(bodies, []string{"in"}))).Quiet()
	for name, c := range cases {
		acctest.Equal(t, name, slices.Sorted(slices.Values(run.Offerings(name).InstanceTypes)), strings.Fields(c[1]))
	}
	acctest.Equal(t, "instance_types", run.InstanceTypes("in").InstanceTypes, strings.Fields(cases["in"][1]))
}

func TestAccOfferingsRequirements_offeringsAndMinValues(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "c5.large c5.xlarge m5.xlarge", func(r *awsfake.Region) {
		// Spot in other zones and on-demand in this one must not add up to spot in this one.
		r.RemoveSpotPrice("c5.large", "use1-az6")
		r.RemoveSpotPrice("m5.xlarge", "use1-az6")
	})
	sameOffering := requirementOn("topology.kubernetes.io/zone In us-east-1a") + requirementOn("karpenter.sh/capacity-type In spot")
	varied := requirementOn("family Exists", "min_values = 2")
	run := workspace.Apply(accountBlocks("offerings", map[string]string{
		"same":     sameOffering,
		"narrowed": sameOffering + `capacity_types = ["spot", "on-demand"]`,
		"plain":    "limit = 2",
		"varied":   varied + "limit = 2",
	})).Quiet()
	for _, name := range []string{"same", "narrowed"} {
		acctest.Equal(t, name, accountPools(run.Offerings(name).Offerings), []string{"c5.xlarge us-east-1a spot"})
	}
	acctest.Equal(t, "plain", run.Offerings("plain").InstanceTypes, []string{"c5.large", "c5.xlarge"})
	acctest.Equal(t, "varied", run.Offerings("varied").InstanceTypes, []string{"c5.large", "m5.xlarge"})

	workspace.Plan(accountBlocks("offerings", map[string]string{
		"few":    requirementOn("family Exists", "min_values = 3"),
		"market": requirementOn("karpenter.sh/capacity-type In spot") + `capacity_types = ["on-demand"]`,
		"zone":   requirementOn("topology.k8s.aws/zone-id In use1-az9"),
	})).
		FailedWith("offerings.few", "min_values asks for 3 values of karpenter.k8s.aws/instance-family", "have 2").
		FailedWith("offerings.market", "rule out every requested capacity type").
		FailedWith("offerings.zone", "rule out every one of these")
}

func TestAccOfferingsRequirements_badInputFailsValidate(t *testing.T) {
	t.Parallel()
	run := acctest.New(t, acctest.Offline).Validate(accountBlocks("offerings", map[string]string{
		"key":        requirementOn("famly In m5"),
		"operator":   requirementOn("family Equals m5"),
		"values":     requirementOn("cpu Gt 2 4"),
		"word":       requirementOn("memory Gt 8Gi"),
		"min_values": requirementOn("family In m5", "min_values = 2"),
		"limit":      requirementOn("family Exists", "min_values = 11"),
	})).
		FailedWith("min_values = 11", "is above limit (10)").
		FailedWith("key =", "did you mean karpenter.k8s.aws/instance-family?").
		FailedWith(`operator = "Equals"`, "is not one of: In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte, Lte").
		FailedWith(`values = ["2", "4"]`, "exactly one").
		FailedWith(`values = ["8Gi"]`, "without a unit").
		FailedWith("min_values = 2", "values lists only 1")
	acctest.Equal(t, "errors", len(run.Errors), 6)
}
