package resolve

import (
	"maps"
	"math"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Sizing is what capacity is counted in, and how much of it is wanted.
type Sizing struct {
	query.Sizing
	// Weights, unless it is nil, takes the place of Unit. A type that it lacks cannot be used.
	Weights map[string]int64
}

func sizingOf(q *query.Offerings, deployed *capacity.Deployed, catalog *capacity.Catalog) Sizing {
	sizing := Sizing{Sizing: q.Sizing}
	if q.Unit == "" && !q.Kubernetes.HasPods() && deployed.DesiredCapacityType == "vcpu" {
		// The group's size is in vCPUs, which a list of types can count only by weights.
		sizing.Unit = query.PerVCPU
	}
	if q.Unit != "" || q.Kubernetes.HasPods() || len(deployed.Weights) == 0 {
		return sizing
	}
	sizing.Weights = maps.Clone(deployed.Weights)
	models := deployed.TypesIn(catalog)
	for _, t := range catalog.Types {
		if weight := weightOf(t, models, deployed.Weights); weight > 0 && !lo.HasKey(deployed.Weights, t.Name) {
			sizing.Weights[t.Name] = weight
		}
	}
	return sizing
}

// weightMeasures are what a group's weights can stand for.
var weightMeasures = []func(*capacity.InstanceType) int64{
	func(t *capacity.InstanceType) int64 { return t.VCPUs },
	func(t *capacity.InstanceType) int64 { return t.MemoryMiB },
	(*capacity.InstanceType).DeviceThousandths,
}

// weightOf returns the largest weight at which one unit of a new type has no fewer vCPUs, memory or
// accelerators than one unit of the weakest deployed type. That is safe whichever of them the weights stand for.
func weightOf(t *capacity.InstanceType, models []*capacity.InstanceType, weights map[string]int64) int64 {
	limits := lo.Map(weightMeasures, func(measure func(*capacity.InstanceType) int64, _ int) int64 {
		return lo.Max(lo.Map(models, func(model *capacity.InstanceType, _ int) int64 {
			if measure(model) == 0 {
				return math.MaxInt64
			}
			return weights[model.Name] * measure(t) / measure(model)
		}))
	})
	// Weights need not be proportional to anything. A type then weighs no more than a deployed one of its size.
	if sameSize := lo.Filter(models, func(model *capacity.InstanceType, _ int) bool { return model.VCPUs == t.VCPUs }); len(sameSize) > 0 {
		limits = append(limits, lo.Max(lo.Map(sameSize, func(model *capacity.InstanceType, _ int) int64 { return weights[model.Name] })))
	}
	return lo.Min(limits)
}

// UnitsOf returns how many units one instance supplies, for any unit but PerInstance.
func (c *Criteria) UnitsOf(t *capacity.InstanceType) decimal.Decimal {
	switch c.Unit {
	case query.PerVCPU:
		return decimal.NewFromInt(t.VCPUs)
	case query.PerVCPUEquivalent:
		return c.CPUPerformance.Of(t).Decimal.Mul(decimal.NewFromInt(t.VCPUs))
	case query.PerMemoryGiB:
		return capacity.GiB(t.MemoryMiB)
	case query.PerGPU:
		return capacity.CountDevices(t.GPUs())
	}
	modelled, _ := c.Nodes.Node(t)
	return decimal.NewFromInt(modelled.MaxPods)
}
