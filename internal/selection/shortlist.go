package selection

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Shortlist is the types that pass the filters, before zones and prices are
// looked at. It tells the caller which prices are worth fetching.
type Shortlist struct {
	// Types is sorted by name.
	Types []*capacity.InstanceType

	criteria *Criteria
	catalog  *capacity.Catalog
	zones    []placeZone
	platform capacity.Platform
	tenancy  capacity.Tenancy
	funnel   funnel
	// misspelt is worth saying whether or not anything matches.
	misspelt []Warning
	nodes    map[string]node.Node
	labels   map[string]map[string]string
}

// rule returns why it rejects a type, or "".
type rule func(*capacity.InstanceType) string

func fixedRule(argument, reason string, passes func(*capacity.InstanceType) bool) rule {
	rejection := argument + ": " + reason
	return func(t *capacity.InstanceType) string {
		if passes(t) {
			return ""
		}
		return rejection
	}
}

// Shortlist applies a request's filters.
func (r *Request) Shortlist(site Site) (*Shortlist, error) {
	s, err := newShortlist(r, site)
	if err != nil {
		return nil, err
	}
	asked := len(r.Filters[filterArchitectures].Words) > 1 || r.requires(node.LabelArch)
	if mixed := s.architectures(); len(mixed) > 1 && !asked {
		return nil, argumentError(filterArchitectures, "The matching types mix %s, and one image cannot boot both. "+
			"Set architectures to one of them, or to both if you do want a mix.", strings.Join(mixed, " and "))
	}
	return s, nil
}

func newShortlist(r *Request, site Site) (*Shortlist, error) {
	c := &r.Criteria
	if err := c.checkOpenWords(slices.Concat(site.Catalog.Types, site.Elsewhere)); err != nil {
		return nil, err
	}
	zones, err := c.resolvePlace(site)
	if err != nil {
		return nil, err
	}
	wish := intent{Criteria: c, image: site.Image, like: site.Catalog.Type(c.Like), perGPU: r.Unit == PerGPU}
	if c.Like != "" && wish.like == nil {
		return nil, argumentError("like", "%s is %s.", c.Like, noSuchType(c.Like, site.Catalog))
	}
	s := &Shortlist{
		criteria: c, catalog: site.Catalog, zones: zones,
		platform: r.PlatformFor(site.Image),
		tenancy:  r.TenancyInEffect(),
		funnel:   funnel{}, nodes: map[string]node.Node{}, labels: map[string]map[string]string{},
	}
	if err := c.Kubernetes.checkSystem(s.platform); err != nil {
		return nil, err
	}
	s.misspelt = r.misspeltNames(site)
	s.apply(slices.Concat(wish.filterRules(), imageRules(site.Image), wish.likeRules(), s.requirementRules(), s.kubernetesRules()))
	if mixed := s.architectures(); len(mixed) > 1 && c.managedNodeGroup() {
		return nil, argumentError("kubernetes.managed_node_group", "A managed node group has one architecture, and the matching types mix %s.", strings.Join(mixed, " and "))
	}
	return s, nil
}

func (i intent) filterRules() []rule {
	var rules []rule
	for _, filter := range Filters {
		value, set := i.Filters[filter.Name]
		escapes := func(*capacity.InstanceType) bool { return false }
		if !set {
			if value, escapes = i.defaultOf(filter.Name); escapes == nil {
				continue
			}
		}
		rules = append(rules, fixedRule(filter.Name, filter.reason(value)+lo.Ternary(set, "", " (the default)"), func(t *capacity.InstanceType) bool {
			return filter.passes(value, t) || escapes(t)
		}))
	}
	return rules
}

func (s *Shortlist) apply(rules []rule) {
types:
	for _, t := range s.catalog.Types {
		for step, rejects := range rules {
			if reason := rejects(t); reason != "" {
				// The steps that follow the filters count up from 0.
				s.funnel[t.Name] = fate{step: step - len(rules), reason: reason}
				continue types
			}
		}
		s.Types = append(s.Types, t)
	}
}

// architectures names each architecture on the shortlist, with its first type.
func (s *Shortlist) architectures() []string {
	first := map[capacity.Architecture]string{}
	for _, t := range s.Types {
		first[t.Architecture()] = cmp.Or(first[t.Architecture()], t.Name)
	}
	return lo.Map(slices.Sorted(maps.Keys(first)), func(a capacity.Architecture, _ int) string { return string(a) + " (" + first[a] + ")" })
}
