//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/samber/lo/mutable"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// example is a published configuration that makes resources.
type example struct {
	folder string
	// overrides are files in testdata that make up for faults of moto.
	overrides []string
	required  func(account) variables
	// types all fit the example, and it chooses count of them for the resource at address.
	types   []string
	count   int
	address string
	// switched is the diff that a large saving makes. It leaves out tags, whose values follow the types.
	switched []string
	// inspect, if set, checks what else the first plan must know.
	inspect func(*testing.T, account, planned)
	// running, if set, changes what was deployed from outside Terraform.
	running func(*testing.T, account)
	// afterSwitch, if set, has the switch applied, and checks the outcome.
	afterSwitch func(*deployment, account)
	// refusals has a bad value for every variable.
	refusals []refusal
}

var generalTypes = []string{
	"m5.xlarge", "m5a.xlarge", "m5ad.xlarge", "m5d.xlarge", "m5dn.xlarge", "m5n.xlarge",
	"m6a.xlarge", "m6i.xlarge", "m6id.xlarge", "m6in.xlarge", "m7a.xlarge", "m7i.xlarge",
}

var image = literal(awsfake.LinuxImageID)

var examples = []example{launchTemplate, spotGroup, nodeGroup, podGroup, gpuTemplate}

var launchTemplate = example{
	folder:   "launch-template",
	required: func(account) variables { return variables{"image_id": image} },
	types:    generalTypes, count: 1, address: "aws_launch_template.this",
	switched: []string{"update aws_launch_template.this"},
	refusals: []refusal{badName, badImage, badSwitch,
		{"min_vcpus", "-1", "Invalid min_vcpus"},
		{"min_memory_gib", "100000", "memory_gib is not at least 100000"},
	},
}

var spotGroup = example{
	folder: "spot-autoscaling-group", overrides: []string{"spot_group.tf"},
	required: func(account) variables {
		return variables{"image_id": image, "availability_zones": literal(zones)}
	},
	types: generalTypes, count: 10, address: "module.group.aws_autoscaling_group.this",
	switched: []string{"update module.group.aws_autoscaling_group.this"},
	refusals: []refusal{badName, badImage, badSwitch,
		{"availability_zones", `["eu-west-1a"]`, "is not a zone of us-east-1"},
		{"availability_zones", `[]`, "It is empty"},
	},
}

var nodeGroup = example{
	folder: "eks-node-group", overrides: []string{"node_group.tf", "node_group_tags.tf"},
	required: inCluster,
	types:    generalTypes, count: 10, address: "aws_eks_node_group.this",
	switched: []string{"replace aws_eks_node_group.this"},
	inspect:  inspectNodeGroup, running: scaleUp, afterSwitch: inspectReplacement,
	refusals: []refusal{badName, badSubnet, badSwitch,
		{"cluster_name", `" "`, "Invalid cluster_name"},
		{"node_role_arn", `"nodes"`, "ARN, not its name"},
		{"min_allocatable_memory_gib", "-1", "Invalid min_allocatable_memory_gib"},
		{"labels", `{ "" = "batch" }`, "empty key"},
		{"taints", `[{ key = "dedicated", effect = "NEVER" }]`, "got NEVER"},
	},
}

var podGroup = example{
	folder: "eks-from-pods", overrides: []string{"node_group.tf"},
	required: inCluster,
	types:    generalTypes, count: 10, address: "aws_eks_node_group.this",
	switched: []string{"replace aws_eks_node_group.this"},
	inspect:  inspectPodGroup, afterSwitch: addPods,
	refusals: []refusal{badName, badSubnet, badSwitch,
		{"cluster_name", `" "`, "Invalid cluster_name"},
		{"node_role_arn", `"nodes"`, "ARN, not its name"},
		{"pods", `{ api = { cpu = "1", memory = "3GB", count = 1 } }`, "Invalid memory"},
	},
}

var gpuTemplate = example{
	folder: "gpu-reservation",
	required: func(a account) variables {
		return variables{"image_id": image, "subnet_ids": literal(a.subnetIDs)}
	},
	types: []string{"g5.xlarge", "g4dn.xlarge", "g6.xlarge", "g6e.xlarge"}, count: 1, address: "aws_launch_template.this",
	switched: []string{"update aws_launch_template.this"},
	refusals: []refusal{badName, badImage, badSubnet, badSwitch,
		{"reservation_ids", `["my-reservation"]`, "is not a capacity reservation ID"},
		{"min_gpu_memory_gib", "100000", "gpu_memory_gib is not at least 100000"},
		{"launch_time", `"next week"`, "Invalid launch_time"},
		{"instance_count", "0", "Invalid target_capacity"},
	},
}

// TestExamples shares one moto, which takes seconds to start.
func TestExamples(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	for _, e := range examples {
		t.Run(e.folder, func(t *testing.T) {
			t.Parallel()
			t.Run("prices", func(t *testing.T) { testMovingPrices(t, a, e) })
			t.Run("refusals", func(t *testing.T) { testRefusals(t, a, e) })
		})
	}
	for _, e := range storedExamples {
		t.Run(e.folder, func(t *testing.T) {
			t.Parallel()
			t.Run("prices", func(t *testing.T) { testStoredList(t, a, e) })
			t.Run("refusals", func(t *testing.T) { testRefusals(t, a, e) })
		})
	}
	t.Run(instance.folder, func(t *testing.T) {
		t.Parallel()
		t.Run("shortage", func(t *testing.T) { testInstanceShortage(t, a) })
		t.Run("adoption", func(t *testing.T) { testInstance(t, a) })
		t.Run("refusals", func(t *testing.T) { testRefusals(t, a, instance) })
	})
	t.Run("reservations", func(t *testing.T) {
		t.Parallel()
		testReservations(t, a)
	})
	t.Run("adoption", func(t *testing.T) {
		t.Parallel()
		testAdoption(t, a)
	})
}

func testMovingPrices(t *testing.T, a account, e example) {
	d := deploy(t, a, e)
	d.rank(e.types)
	d.plan()
	first := d.planned()
	acctest.Equal(t, "the first plan's types", first.types(e.address), e.types[:e.count])
	if e.inspect != nil {
		e.inspect(t, a, first)
	}

	reversed := slices.Clone(e.types)
	mutable.Reverse(reversed)
	d.rank(reversed)
	d.apply()
	if e.running != nil {
		e.running(t, a)
	}

	// The two types that were dearest at first, and so are not held, become bargains.
	d.setPrice("0.01", reversed[0])
	d.setPrice("0.02", reversed[1])
	d.planIsEmpty()

	d.Write("switch.auto.tfvars", variables{"switch_at_savings_percent": "5"}.String())
	changes := d.plan().Warned(" is switched: ", "a fresh choice saves").Changes
	changes = lo.Reject(changes, func(change string, _ int) bool { return strings.Contains(change, "aws_autoscaling_group_tag") })
	acctest.Equal(t, "the diff with the switch on", slices.Sorted(slices.Values(changes)), e.switched)
	acctest.Equal(t, "the types with the switch on", d.planned().types(e.address), reversed[:e.count])
	if e.afterSwitch != nil {
		d.apply()
		d.planIsEmpty()
		e.afterSwitch(d, a)
	}
}

func TestTerraformTestExample(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Copy(".", exampleFolder("terraform-test"))
	succeed(t, w, "init")
	if out := succeed(t, w, "test"); !strings.Contains(out, "3 passed, 0 failed") {
		t.Errorf("not every run passed:\n%s", out)
	}
}
