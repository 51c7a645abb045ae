package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// StandIns is the rule that a type which comes in must be no worse than the deployed ones.
type StandIns struct {
	// Among holds the types that pass every other rule.
	Among []*capacity.InstanceType
	// Rules has a rule for each point on which a type can be worse than some others. Criteria.Rules ends with those for the deployed types.
	Rules func(models []*capacity.InstanceType) []Rule
	// SameSize is false if the group has weights, if size is counted in units or pods, or under reselect with a stated minimum.
	SameSize bool
	// OwnChoice reports a type that the user named in full, which needs to stand in for nothing.
	OwnChoice func(*capacity.InstanceType) bool
}

// point is one way in which a type can be worse than another.
type point struct {
	// Setting argument turns this comparison off. advice is given only where that is not enough.
	argument, advice string
	// worse starts the rejection, such as "has fewer vCPUs than". The models' names are appended.
	worse   string
	noWorse func(t, model *capacity.InstanceType) bool
}

// comparison is the arguments that bear on the points, for one set of models: the type of like, or the deployed types.
type comparison struct {
	intent
	models []*capacity.InstanceType
	// among holds the types that the arguments permit. If none has a model's architecture,
	// accelerator or size, the user has ruled that out, and the comparison is relaxed.
	among []*capacity.InstanceType
	// weighted is set if the group's own weights make up for differences in size.
	weighted bool
}

// standInRules is the one definition of "no worse". A type passes a point if it is no worse than
// some model, which is to say than the weakest of them. A model and a deployed type always pass.
func (c comparison) standInRules(source Source) []Rule {
	names := lo.Ellipsis(strings.Join(capacity.Names(c.models), ", "), 60)
	rulesFor := func(points []point) []Rule {
		return lo.Map(points, func(p point, _ int) Rule {
			rule := ruleOf(p.argument, source, p.worse+" "+names, func(t *capacity.InstanceType) bool {
				return slices.ContainsFunc(c.models, func(model *capacity.InstanceType) bool { return t == model || p.noWorse(t, model) }) ||
					c.ownChoice(t) || (source == FromLike && slices.Contains(c.deployed, t))
			})
			rule.Advice = cmp.Or(p.advice, "set "+p.argument)
			return rule
		})
	}
	rules := rulesFor(slices.Concat(c.devicePoints(), c.speedPoints()))
	return slices.Concat(rulesFor(c.sizePoints(passing(rules, c.among))), rules)
}

// ownChoice reports a type that the user named in full.
func (i intent) ownChoice(t *capacity.InstanceType) bool {
	return slices.Contains(i.Filters[query.FilterAllowed].Words, t.Name) || i.Requirements.Name(node.LabelInstanceType, t.Name)
}

// permitsSome reports whether the arguments permit any type that is like a model in some way.
func (c comparison) permitsSome(same func(t, model *capacity.InstanceType) bool) func(*capacity.InstanceType) bool {
	return oncePerType(func(model *capacity.InstanceType) bool {
		return slices.ContainsFunc(c.among, func(t *capacity.InstanceType) bool { return same(t, model) })
	})
}

// fails reports whether a model fails one of some filters, or a requirement on one of some labels.
func (c comparison) fails(model *capacity.InstanceType, filtersAndLabels ...string) bool {
	return slices.ContainsFunc(query.Filters, func(f query.Filter) bool {
		value, set := c.Filters[f.Name]
		value.CPUPerformance = c.CPUPerformance
		return set && slices.Contains(filtersAndLabels, f.Name) && !f.Passes(value, model)
	}) || slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool {
		return slices.Contains(filtersAndLabels, r.Key) && !r.Matches(node.Labels(model, "linux"))
	})
}

// overridden reports whether an argument turns off the comparison with a model. A minimum always
// does. A maximum or a label requirement does only if the model itself fails it.
func (c comparison) overridden(label string, measures ...string) func(*capacity.InstanceType) bool {
	return oncePerType(func(model *capacity.InstanceType) bool {
		return c.fails(model, label) || slices.ContainsFunc(measures, func(m string) bool { return c.Has("min_"+m) || c.fails(model, "max_"+m) })
	})
}

// nearlyPercent is how much of a figure is as good as all of it. It lets through the small differences between generations.
const nearlyPercent = 95

// atLeast compares a figure that grows with size. Where the size may change, it does so per vCPU.
func (c comparison) atLeast(percent int64, figure func(*capacity.InstanceType) int64) func(t, model *capacity.InstanceType) bool {
	resized := c.resized()
	return func(t, model *capacity.InstanceType) bool {
		whole := 100*figure(t) >= percent*figure(model)
		if !resized(model) {
			return whole
		}
		// The small sizes of a family have more bandwidth per vCPU than the large ones. Growing within it loses nothing, unless fewer instances then run.
		grows := t.Family == model.Family && t.VCPUs > model.VCPUs && !c.counted() && !c.weighted
		return 100*figure(t)*model.VCPUs >= percent*figure(model)*t.VCPUs || (grows && whole)
	}
}

func (c comparison) speedPoints() []point {
	disk := c.atLeast(nearlyPercent, func(t *capacity.InstanceType) int64 { return t.LocalStorage.TotalGB })
	network := c.atLeast(nearlyPercent, func(t *capacity.InstanceType) int64 { return t.Network.BandwidthGbps.Shift(3).IntPart() })
	ebs := c.atLeast(nearlyPercent, func(t *capacity.InstanceType) int64 { return t.EBS.BandwidthMbps })
	ownDisk, ownCPU := c.overridden(node.LabelLocalNVMe, "local_storage_gb"), c.overridden("", "cpu_performance")
	ownNetwork, ownEBS := c.overridden(node.LabelNetworkBandwidth, "network_bandwidth_gbps"), c.overridden(node.LabelEBSBandwidth, "ebs_bandwidth_mbps", "ebs_throughput_mb_per_second", "ebs_iops")
	noDisk := slices.Contains(c.Filters[query.FilterExcludedFeatures].Words, string(capacity.LocalStorage))

	permitsCategory := c.permitsSome(func(t, model *capacity.InstanceType) bool { return t.Category == model.Category })
	canCompare := lo.SomeBy(c.models, permitsCategory)
	otherGeneration := oncePerType(func(model *capacity.InstanceType) bool { return c.fails(model, "max_generation", node.LabelGeneration) })
	// Generations are comparable only within a category. If the arguments exclude the category of every model, all types pass.
	noOlder := func(t, model *capacity.InstanceType) bool {
		return !canCompare || (t.Category == model.Category && (t.Generation >= model.Generation || otherGeneration(model)))
	}
	return []point{
		{argument: "min_local_storage_gb", worse: "has less or slower local disk than", noWorse: func(t, model *capacity.InstanceType) bool {
			slower := model.LocalStorage.Type == "ssd" && t.LocalStorage.Type != "ssd" && !c.Has("local_storage_types")
			return noDisk || ownDisk(model) || (disk(t, model) && !slower)
		}},
		{argument: "min_cpu_performance", worse: "is not known to have as fast a CPU as", noWorse: func(t, model *capacity.InstanceType) bool {
			has, had := c.CPUPerformance.Of(t), c.CPUPerformance.Of(model)
			if !has.Valid || !had.Valid {
				return ownCPU(model) || !has.Valid || noOlder(t, model)
			}
			return ownCPU(model) || has.Decimal.Shift(2).GreaterThanOrEqual(had.Decimal.Mul(decimal.NewFromInt(nearlyPercent)))
		}},
		// min_cpu_performance would reject a type without a figure, so this has its own argument.
		{argument: "cpu_performance_by_family", worse: "has no CPU figure, and lacks the category or the generation of", noWorse: func(t, model *capacity.InstanceType) bool {
			return c.CPUPerformance.Of(t).Valid || noOlder(t, model)
		}},
		{argument: "min_network_bandwidth_gbps", worse: "has less network bandwidth than", noWorse: func(t, model *capacity.InstanceType) bool { return ownNetwork(model) || network(t, model) }},
		{argument: "min_ebs_bandwidth_mbps", worse: "has less EBS bandwidth than", noWorse: func(t, model *capacity.InstanceType) bool { return ownEBS(model) || ebs(t, model) }},
		{argument: query.FilterBurstable, worse: "is burstable, unlike", noWorse: func(t, model *capacity.InstanceType) bool {
			return !t.Burstable || model.Burstable || c.Has(query.FilterBurstable)
		}},
		{argument: "flex", worse: "is a flex type, which cannot sustain its CPU as long as", noWorse: func(t, model *capacity.InstanceType) bool {
			return !t.Flex() || model.Flex() || model.Burstable || c.Has("flex") || c.Requirements.Name(node.LabelFlex, "true")
		}},
	}
}

// device returns a type's accelerator. No type has two kinds.
func device(t *capacity.InstanceType) capacity.Accelerator { return lo.FirstOrEmpty(t.Accelerators) }

func sameDevice(t, model *capacity.InstanceType) bool {
	return device(t).Type == device(model).Type && device(t).Manufacturer == device(model).Manufacturer
}

// devicePoints are about what an image is built for: the architecture and the accelerators.
func (c comparison) devicePoints() []point {
	names := func(labels ...string) bool {
		return slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool { return r.Operator == node.In && slices.Contains(labels, r.Key) })
	}
	namesModel := c.Has(query.FilterAcceleratorNames) || names(node.LabelGPUName, node.LabelAcceleratorName)
	namesMaker := namesModel || c.Has(query.FilterAcceleratorManufacturers) || names(node.LabelGPUManufacturer, node.LabelAcceleratorManufacturer)
	permitsDevice, permitsArchitecture := c.permitsSome(sameDevice), c.permitsSome(sameArchitecture)
	// Asking for GPUs does not ask for another maker's, unless no type with the models' own is left.
	otherDevice := func(model *capacity.InstanceType) bool {
		return (c.Has(query.FilterAcceleratorTypes) || c.podsAskForAccelerator()) && !permitsDevice(model)
	}
	noDevice := c.forbidsAccelerators()
	ownMemory := c.overridden(node.LabelGPUMemory, "gpu_memory_gib", "accelerator_memory_gib")
	return []point{
		{argument: query.FilterArchitectures, worse: "has another architecture than", noWorse: func(t, model *capacity.InstanceType) bool {
			return sameArchitecture(t, model) || c.choosesArchitecture() || (c.named(t) && (c.like != nil || !permitsArchitecture(model)))
		}},
		{argument: query.FilterAcceleratorManufacturers, worse: "lacks the kind or the maker of accelerator of", noWorse: func(t, model *capacity.InstanceType) bool {
			return !model.Accelerated() || noDevice || sameDevice(t, model) || namesMaker || otherDevice(model)
		}},
		{argument: "min_accelerator_memory_gib", worse: "has less memory on each accelerator than", noWorse: func(t, model *capacity.InstanceType) bool {
			return noDevice || namesModel || otherDevice(model) || ownMemory(model) || t.MemoryPerDeviceMiB() >= model.MemoryPerDeviceMiB()
		}},
	}
}

func sameArchitecture(t, model *capacity.InstanceType) bool {
	return t.Architecture() == model.Architecture()
}

// standInsOf returns nil where nothing is deployed, and where like takes its place. The criteria must have all their other rules.
func standInsOf(asked intent, c *Criteria, weights map[string]int64) *StandIns {
	if asked.like != nil || len(asked.deployed) == 0 {
		return nil
	}
	among := passing(c.Rules, c.Catalog.Types)
	smallerAsked := asked.statesMinimum(node.LabelMemory, "memory_gib", "memory_gib_per_vcpu") || asked.statesMinimum(node.LabelGPUCount, "gpus", "accelerators")
	return &StandIns{
		Among: among, SameSize: c.Weights == nil && !asked.mayHaveFewerVCPUs() && !smallerAsked, OwnChoice: asked.ownChoice,
		Rules: func(models []*capacity.InstanceType) []Rule {
			compared := comparison{asked, models, among, c.Weights != nil}
			return append(compared.standInRules(FromDeployed), compared.growthRules(c, len(weights) > 0)...)
		},
	}
}
