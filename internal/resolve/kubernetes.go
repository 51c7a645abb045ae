package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// FallsShort is the kind of warning for a deployed type that only a default of the kubernetes block would rule out.
const FallsShort capacity.WarningKind = "falls_short"

// Nodes is how instance types become Kubernetes nodes.
type Nodes struct {
	query.Kubernetes
	// ForNodeGroup is set if the user has said that the types are for an EKS managed node group, which then limits the list.
	ForNodeGroup bool

	model func(*capacity.InstanceType) (node.Node, error)
	// The defaults err towards smaller nodes, which suits a type that is to come in, but must not
	// replace one that runs. So a deployed type also passes if it does under the generous settings.
	deployed []*capacity.InstanceType
	generous *Nodes
	// ownDaemonSets is Packer without the default DaemonSets.
	ownDaemonSets *node.Packer
	promisesEFA   bool
}

// HasPods reports whether there are pods to size a group by.
func (k *Nodes) HasPods() bool { return k != nil && k.Kubernetes.HasPods() }

// WorkloadArgument is the argument that rejects a type without room for the workload.
func (k *Nodes) WorkloadArgument() string { return lo.Ternary(k.HasPods(), "pod", "daemonset") }

// nodesOf returns nil without a kubernetes block.
func nodesOf(q *query.Offerings, deployed *capacity.Deployed, c *Criteria) (*Nodes, error) {
	if q.Kubernetes == nil {
		return nil, nil
	}
	k := &Nodes{Kubernetes: *q.Kubernetes, ForNodeGroup: q.ManagedNodeGroup(), deployed: deployed.TypesIn(c.Catalog), ownDaemonSets: q.Kubernetes.Packer}
	suitsPlatform := func(family node.AMIFamily) bool {
		return family == node.Custom || (family == node.Windows) == (c.Platform == capacity.Windows)
	}
	if own := node.FamilyOfAMIType(deployed.AMIType); k.AMIFamily == "" && deployed.AMIType != "" && suitsPlatform(own) {
		k.AMIFamily = own
	}
	if !suitsPlatform(k.AMIFamily) {
		return nil, capacity.InvalidArgument("kubernetes.ami_family", "ami_family is %s, but platform, image_id or a requirement asks for %s. "+
			"Set ami_family to a family of that system, or to Custom.", cmp.Or(k.AMIFamily, node.AL2023), c.Platform)
	}
	// Treat it as a managed node group (with EKS's limit on pods) even before it exists, or the second plan would differ from the first.
	managed := k.ManagedNodeGroup || (!k.ManagedIsSet && lo.FromPtr(q.Keep).Kind == capacity.NodeGroupKind)
	if k.HasPods() {
		k.RootVolumeGiB, k.Estimate, k.ManagedNodeGroup = cmp.Or(k.RootVolumeGiB, deployed.DataVolumeGiB), cmp.Or(k.Estimate, node.Measured), managed
	}
	k.generous = new(*k)
	k.generous.Estimate = cmp.Or(k.Estimate, node.Karpenter)
	k.generous.model = modelOf(k.generous.Settings, &capacity.Deployed{}, c)

	k.Estimate, k.ManagedNodeGroup = cmp.Or(k.Estimate, node.Measured), managed
	k.CapPods = k.HasPods() && !k.ManagedIsSet && k.KubeletMaxPods == 0
	k.promisesEFA = len(deployed.Launchers) > 0 || k.Workload.AsksForEFA() || slices.Contains(q.Filters[query.FilterRequiredFeatures].Words, string(capacity.EFA))
	k.model = modelOf(k.Settings, deployed, c)
	return k, k.settleWorkload(zonesGiven(q, c.Place), c.Platform)
}

// launchOf returns the settings that the object would launch a type with, or nil if they are unknown.
func launchOf(t *capacity.InstanceType, deployed *capacity.Deployed, catalog *capacity.Catalog) *capacity.LaunchSettings {
	used := lo.Filter(deployed.Launchers, func(l capacity.Launcher, _ int) bool { return len(l.InstanceTypes) > 0 })
	if len(used) == 0 {
		return nil
	}
	launcher := lo.FindOrElse(used, used[0], func(l capacity.Launcher) bool { return slices.Contains(l.InstanceTypes, t.Name) })
	settings := launcher.Settings
	// An instance reports its cores even where they are its type's defaults, and those do not carry over to another type.
	if own := catalog.Type(launcher.InstanceTypes[0]); launcher.Instance != nil && own != nil && settings.CoreCount*settings.ThreadsPerCore == own.VCPUs {
		settings.CoreCount, settings.ThreadsPerCore = 0, 0
	}
	return &settings
}

func modelOf(settings node.Settings, deployed *capacity.Deployed, c *Criteria) func(*capacity.InstanceType) (node.Node, error) {
	model := oncePerType(func(t *capacity.InstanceType) lo.Tuple2[node.Node, error] {
		settings.Launch = launchOf(t, deployed, c.Catalog)
		modelled, err := settings.Model(t)
		if settings.AMIFamily == node.Custom {
			// A custom image can be of either system, which only the platform tells.
			modelled.Labels = c.Labels(t)
		}
		return lo.T2(modelled, err)
	})
	return func(t *capacity.InstanceType) (node.Node, error) { return model(t).Unpack() }
}

// Node returns the node that a type would make. A deployed type gets its generous node if only that one can be sized.
func (k *Nodes) Node(t *capacity.InstanceType) (node.Node, error) {
	usable := func(n node.Node, err error) bool {
		return err == nil && (!k.HasPods() || k.ownDaemonSets.Fits(n) == nil)
	}
	if slices.Contains(k.deployed, t) && !usable(k.model(t)) && usable(k.generous.model(t)) {
		return k.generous.model(t)
	}
	return k.model(t)
}

// zonesGiven counts the zones that the arguments give, or returns 0. A deployed group's zones do not
// count, because the first plan could not know them and the two plans must agree.
func zonesGiven(q *query.Offerings, place Place) int64 {
	if q.Place.Given() || q.Requirements.Mention(node.LabelZone) || q.Requirements.Mention(node.LabelZoneID) {
		return int64(len(place.Zones))
	}
	return 0
}

// settleWorkload adds the defaults of min_nodes and daemonset.
func (k *Nodes) settleWorkload(zones int64, platform capacity.Platform) (err error) {
	if !k.HasPods() {
		return nil
	}
	w := &k.Workload
	w.MinNodes = cmp.Or(w.MinNodes, min(max(zones, 2), lo.SumBy(w.Pods, func(p node.Pod) int64 { return p.Count })))
	if k.ownDaemonSets, err = node.NewPacker(*w); err != nil {
		return err
	}
	// On Windows, the CNI and kube-proxy are services of the host.
	if len(w.DaemonSets) == 0 && platform != capacity.Windows {
		w.DaemonSets = node.DefaultDaemonSets
	}
	k.Packer, err = node.NewPacker(*w)
	return err
}

// Pack says how the pods sit on a node. A deployed type may have room for them only without the default DaemonSets.
func (k *Nodes) Pack(n node.Node) (node.Packing, error) {
	if packing, err := k.Packer.Pack(n); err == nil {
		return packing, nil
	}
	return k.ownDaemonSets.Pack(n)
}

// CountWithoutDefaults is how many nodes of the types hold the pods under the generous settings. It is at least 1.
func (k *Nodes) CountWithoutDefaults(types []*capacity.InstanceType) int64 {
	var mix node.Mix
	for _, t := range types {
		// Each type that passes the rules makes a generous node with room for the pods.
		modelled, _ := k.generous.model(t)
		packing, _ := k.generous.Packer.Pack(modelled)
		mix = mix.With(packing)
	}
	return max(mix.NodeCount(), 1)
}

// Group returns what a pod can count on in a group of such nodes. An EFA takes an interface
// in the launch template, so without a template to read, there is none unless one is asked for.
func (k *Nodes) Group(nodes []node.Node) node.Node {
	group := node.Group(nodes)
	if !k.promisesEFA {
		delete(group.Capacity, node.ResourceEFA)
		delete(group.Allocatable, node.ResourceEFA)
	}
	return group
}

// rules keep the types that make a node, and one that is large enough.
func (k *Nodes) rules() []Rule {
	if k == nil {
		return nil
	}
	return lo.ZipBy2(k.sizeRules(), k.generous.sizeRules(), func(safe, generous Rule) Rule {
		return Rule{Argument: safe.Argument, Source: safe.Source, WhyNot: func(t *capacity.InstanceType) string {
			if slices.Contains(k.deployed, t) && generous.WhyNot(t) == "" {
				return ""
			}
			return safe.WhyNot(t)
		}}
	})
}

// warnings name what is likely to be a mistake, and what a deployed type lacks though it passes.
func (k *Nodes) warnings(object string) []capacity.Warning {
	warnings := k.Warnings()
	for _, t := range passing(k.rules(), k.deployed) {
		if rule, fails := lo.Find(k.sizeRules(), func(r Rule) bool { return r.WhyNot(t) != "" }); fails {
			warnings = append(warnings, FallsShort.Warn(fmt.Sprintf("%s of %s falls short of %s", t.Name, cmp.Or(object, "the deployed list"), rule.Argument),
				"As a real node, it %s. That comes from a default or from its launch template, so it is not ruled out. To replace it, add it to excluded_instance_types.", rule.WhyNot(t)))
		}
	}
	return warnings
}

func (k *Nodes) sizeRules() []Rule {
	atLeast := func(argument, reason string, passes func(node.Node) bool) Rule {
		return Rule{Argument: argument, WhyNot: func(t *capacity.InstanceType) string {
			modelled, _ := k.model(t)
			if k.ownDaemonSets != nil {
				var err error
				if modelled, err = k.ownDaemonSets.AfterDaemonSets(modelled); err != nil {
					// The last rule rejects it, with the real cause.
					return ""
				}
			}
			return lo.Ternary(passes(modelled), "", reason)
		}}
	}
	return []Rule{
		{Argument: "kubernetes", WhyNot: func(t *capacity.InstanceType) string {
			_, err := k.model(t)
			return reasonOf(err)
		}},
		atLeast("min_pods", fmt.Sprintf("runs fewer than %d pods", k.MinPods), func(n node.Node) bool { return n.MaxPods >= k.MinPods }),
		atLeast("min_allocatable_cpu", fmt.Sprintf("has under %s cores allocatable", k.MinAllocatableCPU), func(n node.Node) bool {
			cpu := n.Allocatable["cpu"]
			return decimal.New(cpu.MilliValue(), -3).GreaterThanOrEqual(k.MinAllocatableCPU)
		}),
		atLeast("min_allocatable_memory_gib", fmt.Sprintf("has under %s GiB allocatable", k.MinAllocatableMemoryGiB), func(n node.Node) bool {
			memory := n.Allocatable["memory"]
			return decimal.NewFromInt(memory.Value()).GreaterThanOrEqual(k.MinAllocatableMemoryGiB.Mul(decimal.NewFromInt(1 << 30)))
		}),
		{Argument: k.WorkloadArgument(), WhyNot: func(t *capacity.InstanceType) string {
			if k.Packer == nil {
				return ""
			}
			modelled, _ := k.model(t)
			return reasonOf(k.Packer.Fits(modelled))
		}},
	}
}

func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// requirementRules apply the requirements on a type's own labels. Those on zone
// and capacity type are about offerings, and are left to the ranking.
func requirementRules(requirements query.Requirements, labels func(*capacity.InstanceType) map[string]string) []Rule {
	return lo.FilterMap(requirements, func(r node.Requirement, _ int) (Rule, bool) {
		return ruleOf("requirement", FromArgument, "fails "+r.String(), func(t *capacity.InstanceType) bool { return r.Matches(labels(t)) }), !node.IsOfferingLabel(r.Key)
	})
}

func labelsFor(platform capacity.Platform) func(*capacity.InstanceType) map[string]string {
	return oncePerType(func(t *capacity.InstanceType) map[string]string {
		return node.Labels(t, lo.Ternary(platform == capacity.Windows, "windows", "linux"))
	})
}

// oncePerType remembers a costly result. Most types are rejected before they need it.
func oncePerType[V any](compute func(*capacity.InstanceType) V) func(*capacity.InstanceType) V {
	known := map[*capacity.InstanceType]V{}
	return func(t *capacity.InstanceType) V {
		if !lo.HasKey(known, t) {
			known[t] = compute(t)
		}
		return known[t]
	}
}
