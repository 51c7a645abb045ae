//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

var byHand = example{
	overrides: []string{"node_group.tf"},
	required:  func(a account) variables { return lo.Assign(inCluster(a), variables{"image_id": image}) },
	types:     slices.Concat(generalTypes, []string{"m5.large", "m5.2xlarge", "m5.4xlarge", "m7g.xlarge"}),
}

// testAdoption makes a weighted Auto Scaling group and a Bottlerocket Graviton
// node group with hashicorp/aws alone, and then hands them to the provider.
func testAdoption(t *testing.T, a account) {
	d := deployFrom(t, a, byHand, filepath.Join("testdata", "adoption"))
	d.Run("apply", "-json", "-input=false", "-auto-approve").Succeeded()

	for _, name := range []string{"handover.tf", "handover_override.tf"} {
		d.Write(name, testdata(name))
	}
	acctest.Equal(t, "the diff of the first plan", d.plan().Quiet().Changes, nil)

	// This shows that the results do reach the groups, and so that the empty plan means something.
	run := d.plan("-var", "adopt=false")
	run.Warned(`Auto Scaling group "weighted-`, "is repaired", "the weights go from 1, 2, 4, 8 to none")
	run.Warned(`Node group "graviton-`, "is repaired", "another operating system")
	acctest.Equal(t, "the diff without adopt", slices.Sorted(slices.Values(run.Changes)), []string{"replace aws_eks_node_group.this", "update aws_autoscaling_group.web"})
}
