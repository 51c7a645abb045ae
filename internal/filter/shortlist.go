package filter

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Shortlist is the types that pass the filters, before zones and prices are
// looked at. It tells the caller which prices are worth fetching.
type Shortlist struct {
	// Types is sorted by name.
	Types    []*capacity.InstanceType
	Catalog  *capacity.Catalog
	Zones    []PlaceZone
	Platform capacity.Platform
	Tenancy  capacity.Tenancy
	// CPUPerformance holds the user's own figures.
	CPUPerformance capacity.CPUPerformance
	// Nodes holds each type as a Kubernetes node, if the criteria describe nodes.
	Nodes map[string]node.Node
	// Funnel holds every other type of the catalog.
	Funnel Funnel
	// NoFit is set if there would be types, but for a pod that fits none of them.
	NoFit *PodTooLargeError
	// Warnings are worth saying whether or not anything matches.
	Warnings []capacity.Warning
}

// subject is one type on its way through the rules. Its labels and its node are
// costly, so they are worked out only if it gets as far as a rule that needs them.
type subject struct {
	*capacity.InstanceType
	labels func() map[string]string
	node   func() (node.Node, error)
}

// rule rejects the types that fail one argument.
type rule struct {
	argument string
	// whyNot returns "" for a type that passes.
	whyNot func(subject) string
}

func fixedRule(argument, reason string, passes func(*capacity.InstanceType) bool) rule {
	return rule{argument, func(t subject) string { return lo.Ternary(passes(t.InstanceType), "", reason) }}
}

// Shortlist applies the criteria to a region.
func (c *Criteria) Shortlist(site Site) (*Shortlist, error) {
	if err := c.checkCatalogWords(slices.Concat(site.Catalog.Types, site.Elsewhere)); err != nil {
		return nil, err
	}
	zones, err := c.resolvePlace(site)
	if err != nil {
		return nil, err
	}
	wish := c.intent(site.Catalog, site.Image)
	if c.Like != "" && wish.like == nil {
		return nil, capacity.InvalidArgument("like", "%s is %s.", c.Like, noSuchType(c.Like, site.Catalog))
	}
	s := &Shortlist{Catalog: site.Catalog, Zones: zones, Platform: c.PlatformFor(site.Image), Tenancy: c.TenancyInEffect(), Warnings: c.misspeltNames(site)}
	if c.Kubernetes != nil {
		s.Warnings = append(s.Warnings, c.Kubernetes.Warnings()...)
	}
	s.CPUPerformance = c.CPUPerformance
	if err := c.Kubernetes.checkSystem(s.Platform); err != nil {
		return nil, err
	}
	rules := slices.Concat(wish.filterRules(), wish.adoptedRules(), imageRules(site.Image), windowsRules(s.Platform), wish.likeRules(), c.requirementRules(), c.Kubernetes.rules())
	s.Types, s.Nodes, s.Funnel = c.apply(rules, site.Catalog.Types, s.Platform)
	if more := wish.adoptedArchitectureRules(s.Types); len(more) > 0 {
		s.Types, s.Nodes, s.Funnel = c.apply(slices.Concat(rules, more), site.Catalog.Types, s.Platform)
	}
	s.NoFit = c.Kubernetes.checkPodsFit(s)
	if mixed := s.architectures(); len(mixed) > 1 && c.ManagedNodeGroup() {
		return nil, capacity.InvalidArgument("kubernetes.managed_node_group", "A managed node group has one architecture, and the matching types mix %s.", strings.Join(mixed, " and "))
	}
	return s, nil
}

// Likely guesses which types will pass the filters, before the region's own are known.
func (c *Criteria) Likely(types []*capacity.InstanceType) []string {
	wish := c.intent(&capacity.Catalog{Types: types}, nil)
	withoutNodes := Criteria{}
	passed, _, _ := withoutNodes.apply(slices.Concat(wish.filterRules(), wish.adoptedRules(), wish.likeRules(), c.requirementRules()), types, c.PlatformFor(nil))
	return capacity.Names(passed)
}

func (i intent) filterRules() []rule {
	var rules []rule
	for _, filter := range Filters {
		value, set := i.Filters[filter.Name]
		value.ownFigures = i.CPUPerformance
		escapes := func(*capacity.InstanceType) bool { return false }
		if !set {
			if value, escapes = i.defaultOf(filter.Name); escapes == nil {
				continue
			}
		}
		rules = append(rules, fixedRule(filter.Name, filter.reason(value)+lo.Ternary(set, "", " (the default)"), func(t *capacity.InstanceType) bool {
			return filter.passes(value, t) || escapes(t) || (!set && slices.Contains(i.adopted, t))
		}))
	}
	return rules
}

func (c *Criteria) apply(rules []rule, types []*capacity.InstanceType, platform capacity.Platform) (passed []*capacity.InstanceType, nodes map[string]node.Node, funnel Funnel) {
	nodes, funnel = map[string]node.Node{}, make(Funnel, len(types))
	for _, t := range types {
		tested := subject{
			InstanceType: t,
			labels:       sync.OnceValue(func() map[string]string { return Labels(t, platform) }),
			node:         sync.OnceValues(func() (node.Node, error) { return c.Kubernetes.Node(t, platform) }),
		}
		if rejection := firstRejection(rules, tested); rejection.Rejects() {
			funnel[t.Name] = rejection
			continue
		}
		passed = append(passed, t)
		if c.Kubernetes != nil {
			nodes[t.Name], _ = tested.node()
		}
	}
	return passed, nodes, funnel
}

func firstRejection(rules []rule, t subject) Rejection {
	for i, rule := range rules {
		if reason := rule.whyNot(t); reason != "" {
			return Rejection{Step: i - len(rules), Argument: rule.argument, Reason: reason}
		}
	}
	return Rejection{}
}

// CheckOneArchitecture refuses a mix of architectures that the criteria did not ask for.
func (c *Criteria) CheckOneArchitecture(s *Shortlist) error {
	asked := len(c.Filters[filterArchitectures].Words) > 1 || c.Requires(node.LabelArch) || len(architecturesOf(c.intent(s.Catalog, nil).adopted)) > 1
	if mixed := s.architectures(); len(mixed) > 1 && !asked {
		return capacity.InvalidArgument(filterArchitectures, "The matching types mix %s, and one image cannot boot both. "+
			"Set architectures to one of them, or to both if you do want a mix.", strings.Join(mixed, " and "))
	}
	return nil
}

// architectures names each architecture on the shortlist, with its first type.
func (s *Shortlist) architectures() []string {
	first := map[capacity.Architecture]string{}
	for _, t := range s.Types {
		first[t.Architecture()] = cmp.Or(first[t.Architecture()], t.Name)
	}
	return lo.Map(slices.Sorted(maps.Keys(first)), func(a capacity.Architecture, _ int) string { return string(a) + " (" + first[a] + ")" })
}
