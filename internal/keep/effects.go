package keep

import (
	"fmt"
	"math"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// effects says in a few words each what a change does to the object, the gravest first.
func effects(before, after feed) []string {
	if len(before.types) == 0 || len(after.types) == 0 {
		return nil
	}
	var found []string
	note := func(happens bool, effect string) {
		if happens {
			found = append(found, effect)
		}
	}
	hasGPU := func(t *capacity.InstanceType) bool { return len(t.GPUs()) > 0 }
	devices := lo.Ternary(lo.SomeBy(before.types, hasGPU), "GPUs", "accelerators")
	had, has := lo.CountBy(before.types, (*capacity.InstanceType).Accelerated), lo.CountBy(after.types, (*capacity.InstanceType).Accelerated)
	note(had > 0 && has == 0, "no "+devices)
	note(had == len(before.types) && has > 0 && has < len(after.types), "some instances without "+devices)
	fewer := changeOf(before.perUnit(deviceCount), after.perUnit(deviceCount), "the "+devices)
	note(has > 0 && fewer != "", fewer)

	architecture := func(t *capacity.InstanceType, _ int) capacity.Architecture { return t.Architecture() }
	others := lo.Without(lo.Uniq(lo.Map(after.types, architecture)), lo.Map(before.types, architecture)...)
	note(len(others) > 0, "another architecture ("+joinNames(capacity.Strings(others))+")")
	gone := lo.Without(lo.Uniq(lo.Map(before.types, architecture)), lo.Map(after.types, architecture)...)
	note(len(others) == 0 && len(gone) > 0, "no "+joinNames(capacity.Strings(gone)))

	note(before.amiType != "" && after.amiType == "", "no AMI type")
	otherSystem := after.amiType != "" && node.FamilyOfAMIType(before.amiType) != node.FamilyOfAMIType(after.amiType)
	note(otherSystem, "another operating system ("+string(node.FamilyOfAMIType(after.amiType))+")")
	note(node.IsFIPS(before.amiType) && !node.IsFIPS(after.amiType), "no FIPS")
	note(before.capacityType != after.capacityType, after.capacityType+" instead of "+before.capacityType)

	compute := changeOf(before.perUnit(vcpuCount), after.perUnit(vcpuCount), "the compute")
	// Memory goes without saying, unless it shrinks, and by more than the compute does.
	memory := changeOf(before.perUnit(memoryAmount), after.perUnit(memoryAmount), "the memory")
	share := func(amount func(*capacity.InstanceType) float64) float64 {
		return after.perUnit(amount) / before.perUnit(amount)
	}
	amounts := lo.Compact([]string{compute, lo.Ternary(share(memoryAmount) < 0.9*min(1, share(vcpuCount)), memory, "")})
	note(len(amounts) > 0, strings.Join(amounts, " and ")+" for the same desired capacity")
	lost := len(before.names) - len(after.names)
	note(lost > 0, fmt.Sprintf("%d of %d types left", len(after.names), len(before.names)))
	return found
}

func vcpuCount(t *capacity.InstanceType) float64 { return float64(t.VCPUs) }

func memoryAmount(t *capacity.InstanceType) float64 { return float64(t.MemoryMiB) }

func deviceCount(t *capacity.InstanceType) float64 {
	return capacity.CountDevices(t.Accelerators).InexactFloat64()
}

// perUnit is the mean amount that one unit of a group's desired capacity brings.
func (f feed) perUnit(amount func(*capacity.InstanceType) float64) float64 {
	return lo.MeanBy(f.types, func(t *capacity.InstanceType) float64 { return amount(t) / float64(max(1, f.weights[t.Name])) })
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
