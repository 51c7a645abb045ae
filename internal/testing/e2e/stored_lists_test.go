//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// storedExamples hold their lists in terraform_data. Their switched is the diff of a new revision.
var storedExamples = []example{fleet, batch}

const checkFails = "Raise var.revision"

var badRevision = refusal{"revision", `"next"`, "a number is required"}

var fleet = example{
	folder: "fleet", overrides: []string{"fleet.tf"},
	required: func(a account) variables {
		return variables{"image_id": image, "subnet_ids": literal(a.subnetIDs)}
	},
	types: generalTypes, count: 10, address: "aws_ec2_fleet.this",
	switched: []string{"replace terraform_data.overrides", "update aws_ec2_fleet.this"},
	inspect:  inspectFleet,
	refusals: []refusal{badImage, badSubnet, badRevision,
		{"name", `"a*b"`, "alphanumeric"},
		{"total_vcpus", "-8", "Invalid target_capacity"},
		{"min_memory_gib_per_vcpu", "1000", "memory_gib_per_vcpu is not at least 1000"},
	},
}

var batch = example{
	folder: "batch", overrides: []string{"batch.tf"},
	required: func(a account) variables {
		return variables{"subnet_ids": literal(a.subnetIDs), "security_group_ids": literal([]string{a.securityGroupID}), "instance_profile_arn": literal(profileARN)}
	},
	types: generalTypes, count: 10, address: "aws_batch_compute_environment.this",
	switched: []string{"replace aws_batch_compute_environment.this", "replace terraform_data.types"},
	refusals: []refusal{badSubnet, badRevision,
		{"name", `"a*b"`, "letters"},
		{"security_group_ids", `[["sg-1"]]`, "string required"},
		{"instance_profile_arn", `"jobs"`, "invalid ARN"},
		{"min_memory_gib_per_vcpu", "1000", "memory_gib_per_vcpu is not at least 1000"},
	},
}

func testStoredList(t *testing.T, a account, e example) {
	d := deploy(t, a, e)
	d.rank(e.types)
	setBand := func(name string, band int64) {
		d.fake.Update(acctest.Region, func(r *awsfake.Region) { r.Interruptions[capacity.Linux][name] = band })
	}
	// quietPlan fails if the plan is not empty, and returns it with its lines joined.
	quietPlan := func() string {
		return strings.Join(strings.Fields(succeed(t, d.Workspace, "plan", "-input=false", "-detailed-exitcode")), " ")
	}
	setBand(e.types[0], 4)
	d.plan()
	first := d.planned()
	acctest.Equal(t, "the first plan's types", first.types(e.address), e.types[1:e.count+1])
	if e.inspect != nil {
		e.inspect(t, a, first)
	}
	d.apply()

	// A fresh list would now differ, both by its bands and by a small drift in prices.
	setBand(e.types[0], 2)
	d.setPrice("0.097", e.types[11])
	if out := quietPlan(); strings.Contains(out, "Warning") {
		t.Errorf("a small drift warns: %s", out)
	}

	unsold := e.types[1]
	d.fake.Update(acctest.Region, func(r *awsfake.Region) { r.Withdraw(unsold, zones[0]) })
	if out := quietPlan(); !strings.Contains(out, checkFails) || !strings.Contains(out, "needs a repair") {
		t.Errorf("a type that is not sold passes the check: %s", out)
	}

	d.fake.Update(acctest.Region, func(r *awsfake.Region) { r.Offer(unsold, zones[0]) })
	d.rank(e.types)
	// The stored types rise, and the two others become bargains.
	d.setPrice("0.15", e.types[1:9]...)
	d.setPrice("0.2", e.types[9:11]...)
	d.setPrice("0.01", e.types[0], e.types[11])
	if out := quietPlan(); !strings.Contains(out, checkFails) {
		t.Errorf("a dear list passes the check: %s", out)
	}

	d.Write("revision.auto.tfvars", variables{"revision": "2"}.String())
	changes := lo.Reject(d.plan().Changes, func(change string, _ int) bool { return strings.HasPrefix(change, "read ") })
	acctest.Equal(t, "the diff of a new revision", slices.Sorted(slices.Values(changes)), e.switched)
	want := slices.Concat(e.types[:9], e.types[11:])
	acctest.Equal(t, "the types of a new revision", slices.Sorted(slices.Values(d.planned().types(e.address))), want)
}

func inspectFleet(t *testing.T, a account, p planned) {
	overrides := decode[struct {
		Config []struct{ Override []acctest.Row } `json:"launch_template_config"`
	}](p, "aws_ec2_fleet.this").Config[0].Override
	acctest.Equal(t, "the number of overrides", len(overrides), 10*len(a.subnetIDs))
	for _, override := range overrides {
		acctest.Equal(t, "the weight of "+override.InstanceType, override.Weight, "4")
		if !slices.Contains(a.subnetIDs, override.SubnetID) {
			t.Errorf("%s is in the subnet %q", override.InstanceType, override.SubnetID)
		}
	}
}
