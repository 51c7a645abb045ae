// Package filter finds the instance types and reservations that meet the criteria,
// and says why each other one does not. It is pure, and knows nothing of prices.
package filter

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// Shortlist is the types that meet the criteria, before zones and prices are looked at.
type Shortlist struct {
	// Types is sorted by name.
	Types []*capacity.InstanceType
	// Funnel holds every other type of the catalog.
	Funnel Funnel
	// NoFit is set if there would be types, but for a pod that fits none of them.
	NoFit *PodTooLargeError
}

// Types applies the criteria to the region's types. It refuses a mix of architectures that they did not ask for.
func Types(c *resolve.Criteria) (*Shortlist, error) {
	s := &Shortlist{Funnel: make(Funnel, len(c.Catalog.Types))}
	for _, t := range c.Catalog.Types {
		if rejection := firstRejection(c.Rules, t); rejection.Rejects() {
			s.Funnel[t.Name] = rejection
		} else {
			s.Types = append(s.Types, t)
		}
	}
	s.NoFit = s.checkPodsFit(c)
	switch mixed := s.architectures(); {
	case len(mixed) > 1 && lo.FromPtr(c.Nodes).ForNodeGroup:
		return nil, capacity.InvalidArgument("kubernetes.managed_node_group", "A managed node group has one architecture, and the matching types mix %s.", strings.Join(mixed, " and "))
	case len(mixed) > 1 && !c.MixedArchitectures:
		return nil, capacity.InvalidArgument(query.FilterArchitectures, "The matching types mix %s, and one image cannot boot both. "+
			"Set architectures to one of them, or to both if you do want a mix.", strings.Join(mixed, " and "))
	}
	return s, nil
}

func firstRejection(rules []resolve.Rule, t *capacity.InstanceType) Rejection {
	for i, rule := range rules {
		if reason := rule.WhyNot(t); reason != "" {
			return Rejection{Step: i - len(rules), Argument: rule.Argument, Reason: reason, Source: rule.Source, Advice: rule.Advice}
		}
	}
	return Rejection{}
}

// architectures names each architecture on the shortlist, with its first type.
func (s *Shortlist) architectures() []string {
	first := map[capacity.Architecture]string{}
	for _, t := range s.Types {
		first[t.Architecture()] = cmp.Or(first[t.Architecture()], t.Name)
	}
	return lo.Map(slices.Sorted(maps.Keys(first)), func(a capacity.Architecture, _ int) string { return string(a) + " (" + first[a] + ")" })
}

// PodTooLargeError is a pod, or the DaemonSets, that no type which passes the other criteria has room for.
type PodTooLargeError struct {
	// Misfit has as Available the most that any of those types has.
	*node.Misfit
	// Combined is set if each request fits some type, but no type fits them all.
	Combined bool
}

func (e *PodTooLargeError) Error() string { return "every matching type " + e.Misfit.Error() }

// checkPodsFit explains a shortlist that only the workload has emptied.
func (s *Shortlist) checkPodsFit(c *resolve.Criteria) *PodTooLargeError {
	k := c.Nodes
	if k == nil || k.Packer == nil || len(s.Types) > 0 {
		return nil
	}
	nodes := lo.FilterMap(c.Catalog.Types, func(t *capacity.InstanceType, _ int) (node.Node, bool) {
		modelled, _ := k.Node(t)
		return modelled, s.Funnel[t.Name].Argument == k.WorkloadArgument()
	})
	if misfit, combined := k.Packer.WhyNoneFits(nodes); misfit != nil {
		return &PodTooLargeError{misfit, combined}
	}
	return nil
}
