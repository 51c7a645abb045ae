package wording

import (
	"fmt"
	"math"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// effects says in a few words each what a change does to the object, the gravest first.
func effects(change *choose.Change) []string {
	before, after := change.Before, change.After
	if len(before.Types) == 0 || len(after.Types) == 0 {
		return nil
	}
	var found []string
	note := func(happens bool, effect string) {
		if happens {
			found = append(found, effect)
		}
	}
	hasGPU := func(t *capacity.InstanceType) bool { return len(t.GPUs()) > 0 }
	devices := lo.Ternary(lo.SomeBy(before.Types, hasGPU), "GPUs", "accelerators")
	had, has := lo.CountBy(before.Types, (*capacity.InstanceType).Accelerated), lo.CountBy(after.Types, (*capacity.InstanceType).Accelerated)
	note(had > 0 && has == 0, "no "+devices)
	note(had == len(before.Types) && has > 0 && has < len(after.Types), "some instances without "+devices)
	fewer := changeOf(perUnit(before, deviceCount), perUnit(after, deviceCount), "the "+devices)
	note(has > 0 && fewer != "", fewer)

	architecture := func(t *capacity.InstanceType, _ int) capacity.Architecture { return t.Architecture() }
	others := lo.Without(lo.Uniq(lo.Map(after.Types, architecture)), lo.Map(before.Types, architecture)...)
	note(len(others) > 0, "another architecture ("+joinNames(capacity.Strings(others))+")")
	gone := lo.Without(lo.Uniq(lo.Map(before.Types, architecture)), lo.Map(after.Types, architecture)...)
	note(len(others) == 0 && len(gone) > 0, "no "+joinNames(capacity.Strings(gone)))

	note(before.AMIType != "" && after.AMIType == "", "no AMI type")
	otherSystem := after.AMIType != "" && node.FamilyOfAMIType(before.AMIType) != node.FamilyOfAMIType(after.AMIType)
	note(otherSystem, "another operating system ("+string(node.FamilyOfAMIType(after.AMIType))+")")
	note(node.IsFIPS(before.AMIType) && !node.IsFIPS(after.AMIType), "no FIPS")
	note(describeCapacityTypes(before) != describeCapacityTypes(after), describeCapacityTypes(after)+" instead of "+describeCapacityTypes(before))

	compute := changeOf(perUnit(before, vcpuCount), perUnit(after, vcpuCount), "the compute")
	// Memory goes without saying, unless it shrinks, and by more than the compute does.
	memory := changeOf(perUnit(before, memoryAmount), perUnit(after, memoryAmount), "the memory")
	share := func(amount func(*capacity.InstanceType) float64) float64 {
		return perUnit(after, amount) / perUnit(before, amount)
	}
	amounts := lo.Compact([]string{compute, lo.Ternary(share(memoryAmount) < 0.9*min(1, share(vcpuCount)), memory, "")})
	note(len(amounts) > 0, strings.Join(amounts, " and ")+" for the same desired capacity")
	lost := len(before.Names) - len(after.Names)
	note(lost > 0, fmt.Sprintf("%d of %d types left", len(after.Names), len(before.Names)))
	return found
}

func vcpuCount(t *capacity.InstanceType) float64 { return float64(t.VCPUs) }

func memoryAmount(t *capacity.InstanceType) float64 { return float64(t.MemoryMiB) }

func deviceCount(t *capacity.InstanceType) float64 {
	return capacity.CountDevices(t.Accelerators).InexactFloat64()
}

// perUnit is the mean amount that one unit of a group's desired capacity brings.
func perUnit(f choose.Configuration, amount func(*capacity.InstanceType) float64) float64 {
	return lo.MeanBy(f.Types, func(t *capacity.InstanceType) float64 { return amount(t) / float64(max(1, f.Weights[t.Name])) })
}

// changeOf is "" for a change of under a tenth.
func changeOf(before, after float64, what string) string {
	switch percent := math.Round(100 * after / before); {
	case before == 0:
		return ""
	case percent == 50:
		return "half " + what
	case percent < 90:
		return fmt.Sprintf("%.0f%% of %s", percent, what)
	case percent > 110:
		return fmt.Sprintf("%.3g times %s", percent/100, what)
	}
	return ""
}
