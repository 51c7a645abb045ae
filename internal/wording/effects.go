package wording

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// figure is a point on which types can be compared by a number.
type figure struct {
	// label heads its line in a change, and noun is what a title calls a change in it.
	label, noun string
	// perUnit is set for a figure that adds up over a group, so that weights count.
	perUnit bool
	// of is 0 where the figure is unknown.
	of func(*capacity.InstanceType) float64
}

// figures lists the points in the order of their gravity.
func figures(change *choose.Change) []figure {
	type it = *capacity.InstanceType
	devices := lo.Ternary(lo.SomeBy(change.Before.Types, func(t it) bool { return len(t.GPUs()) > 0 }), "GPUs", "accelerators")
	return []figure{
		{devices, devices, true, func(t it) float64 { return capacity.CountDevices(t.Accelerators).InexactFloat64() }},
		{"GiB on each accelerator", "memory on each accelerator", false, func(t it) float64 { return float64(t.MemoryPerDeviceMiB()) / 1024 }},
		{"vCPUs", "vCPUs", true, func(t it) float64 { return float64(t.VCPUs) }},
		{"GiB of memory", "memory", true, func(t it) float64 { return float64(t.MemoryMiB) / 1024 }},
		{"GB of local disk", "local disk", true, func(t it) float64 { return float64(t.LocalStorage.TotalGB) }},
		{"CPU performance", "CPU performance", false, func(t it) float64 { return change.CPUPerformance.Of(t).Decimal.InexactFloat64() }},
		{"Gbps of network", "network bandwidth", true, func(t it) float64 { return t.Network.BandwidthGbps.InexactFloat64() }},
		{"Mbps to EBS", "EBS bandwidth", true, func(t it) float64 { return float64(t.EBS.BandwidthMbps) }},
	}
}

// movedFigures has a line for each figure that changes, with its range over the types.
func movedFigures(change *choose.Change) []string {
	if len(change.Before.Types) == 0 || len(change.After.Types) == 0 {
		return nil
	}
	return lo.FilterMap(figures(change), func(f figure, _ int) (string, bool) {
		span := func(c choose.Configuration) string {
			values := lo.Map(c.Types, func(t *capacity.InstanceType, _ int) float64 { return f.of(t) })
			return strings.Join(lo.Uniq(lo.Map([]float64{lo.Min(values), lo.Max(values)}, func(value float64, _ int) string {
				return lo.Ternary(value == 0, "none", decimal.NewFromFloat(value).Round(3).String())
			})), " to ")
		}
		return fmt.Sprintf("    %s: %s -> %s", f.label, span(change.Before), span(change.After)), span(change.Before) != span(change.After)
	})
}

const replacesInstance = "an instance will be replaced"

// effects says in a few words each what a change does to the object, the gravest first.
func effects(change *choose.Change) (found []string) {
	before, after := change.Before, change.After
	if len(before.Types) == 0 || len(after.Types) == 0 {
		return nil
	}
	note := func(happens bool, effect string) {
		if happens {
			found = append(found, effect)
		}
	}
	architecture := func(t *capacity.InstanceType, _ int) capacity.Architecture { return t.Architecture() }
	gone, others := lo.Difference(lo.Uniq(lo.Map(before.Types, architecture)), lo.Uniq(lo.Map(after.Types, architecture)))
	moves := func(setting choose.Setting) bool {
		return slices.ContainsFunc(change.Moves, func(m choose.Move) bool { return m.Setting == setting })
	}
	// An instance changes its type in place, with a stop. It cannot change its place, its architecture or its market.
	otherMarket := slices.Contains(before.CapacityTypes, capacity.Spot) != slices.Contains(after.CapacityTypes, capacity.Spot)
	isInstance := change.Kind == capacity.InstanceKind
	replaced := moves(choose.ZoneSetting) || moves(choose.SubnetSetting) || (isInstance && (otherMarket || len(others) > 0))
	note(replaced, replacesInstance)
	note(isInstance && !replaced && len(change.Came) > 0 && before.Types[0].LocalStorage.TotalGB > 0, "its local disk will be erased")

	losses, gains := lossesAndGains(change)
	// The worst loss goes before what the user may well have asked for, so that the title has room for it.
	found, losses = append(found, lo.Slice(losses, 0, 1)...), lo.Drop(losses, 1)
	note(len(others) > 0, "another architecture ("+joinNames(capacity.Strings(others))+")")
	note(len(others) == 0 && len(gone) > 0, "no "+joinNames(capacity.Strings(gone)))
	note(before.AMIType != "" && after.AMIType == "", "no AMI type")
	otherSystem := after.AMIType != "" && node.FamilyOfAMIType(before.AMIType) != node.FamilyOfAMIType(after.AMIType)
	note(otherSystem, "another operating system ("+string(node.FamilyOfAMIType(after.AMIType))+")")
	note(node.IsFIPS(before.AMIType) && !node.IsFIPS(after.AMIType), "no FIPS")
	note(describeCapacityTypes(before) != describeCapacityTypes(after), describeCapacityTypes(after)+" instead of "+describeCapacityTypes(before))
	found = append(found, losses...)
	gained := func(is func(*capacity.InstanceType) bool) bool {
		return lo.SomeBy(after.Types, is) && lo.NoneBy(before.Types, is)
	}
	note(gained(func(t *capacity.InstanceType) bool { return t.Burstable }), "burstable CPU")
	note(gained(func(t *capacity.InstanceType) bool { return t.Burstable || t.Flex() }) && lo.SomeBy(after.Types, (*capacity.InstanceType).Flex), "flex CPU")
	note(len(after.Names) < len(before.Names), fmt.Sprintf("%d of %d types left", len(after.Names), len(before.Names)))
	return append(found, gains...)
}

// lossesAndGains compares what one unit of the desired capacity brings. A loss is the worse of that
// of the weakest type and that of the mean, so that no average hides it. Only gains in size are worth a word.
func lossesAndGains(change *choose.Change) (losses, gains []string) {
	for _, f := range figures(change) {
		amounts := func(c choose.Configuration) []float64 {
			return lo.Map(c.Types, func(t *capacity.InstanceType, _ int) float64 {
				return f.of(t) / float64(max(1, lo.Ternary(f.perUnit, c.Weights[t.Name], 0)))
			})
		}
		had, has := amounts(change.Before), amounts(change.After)
		if !f.perUnit {
			// These two are 0 where they are unknown, or where there is no accelerator, which has its own figure.
			had, has = lo.Compact(had), lo.Compact(has)
		}
		if lo.Sum(had) == 0 || len(has) == 0 {
			continue
		}
		mean := lo.Mean(has) / lo.Mean(had)
		worst := mean
		if lo.Min(had) > 0 {
			worst = min(mean, lo.Min(has)/lo.Min(had))
		}
		switch percent := math.Round(100 * worst); {
		case mean == 0:
			losses = append(losses, "no "+f.noun)
		case worst == 0:
			losses = append(losses, "some instances without "+f.noun)
		case percent == 50:
			losses = append(losses, "half the "+f.noun)
		case percent < 95:
			losses = append(losses, fmt.Sprintf("%.0f%% of the %s", percent, f.noun))
		case mean > 1.1 && (f.noun == "vCPUs" || f.noun == "memory"):
			gains = append(gains, fmt.Sprintf("%.3g times the %s", mean, f.noun))
		}
	}
	return losses, gains
}
