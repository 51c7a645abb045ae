package choose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// largeEnoughLead keeps an on-demand group from shrinking. Such a group launches only its first type, which can be larger
// than the weakest of its list. So a new first type must be as large as the deployed one, or else as near to it as any type is.
// It returns the type that should come first instead, or nil if the list is fine as it is.
func (h *holder) largeEnoughLead(r *ranking, types []*candidate) *candidate {
	first, own := h.Catalog.Type(lo.FirstOrEmpty(h.deployed.InstanceTypes)), h.deployed.Purchase
	if h.StandIns == nil || !h.StandIns.SameSize || first == nil || own == nil || !slices.Contains(own.Markets(), capacity.OnDemand) ||
		len(types) == 0 || h.StandIns.OwnChoice(types[0].InstanceType) {
		return nil
	}
	// Being larger than the deployed type counts for nothing, so the cheapest that is large enough wins.
	size := func(c *candidate) []int64 {
		vcpus := min(c.VCPUs, first.VCPUs)
		keepsMemoryPerVCPU := c.MemoryMiB*first.VCPUs >= first.MemoryMiB*vcpus
		return []int64{min(c.DeviceThousandths(), first.DeviceThousandths()), vcpus, lo.Ternary[int64](keepsMemoryPerVCPU, 1, 0)}
	}
	launchable := lo.Filter(r.ranked, func(c *candidate, _ int) bool { return c.bestLaunchable() != nil })
	lead := lo.MaxBy(append(types[:1:1], launchable...), func(a, b *candidate) bool { return slices.Compare(size(a), size(b)) > 0 })
	if lead == types[0] {
		return nil
	}
	// A group that moves to spot launches its whole list.
	launched := lo.Ternary(h.reselects(), lead.bestLaunchable(), h.closestOffering(lead))
	return lo.Ternary(h.inOwnMarket(launched), lead, nil)
}

// failedPoints returns the rules of some stand-in that a type fails.
func failedPoints(rules []resolve.Rule, t *capacity.InstanceType) []resolve.Rule {
	return lo.Filter(rules, func(rule resolve.Rule, _ int) bool { return rule.WhyNot(t) != "" })
}

// steppingStones returns the new types that would let the next plan switch again. A stand-in may be 5%
// weaker than the deployed types, so repeated switches could weaken a group without bound.
func (h *holder) steppingStones(c choice) []*capacity.InstanceType {
	if h.StandIns == nil || (!h.Keep.SwitchAtSavingsPercent.Valid && !h.Keep.Reselect) || c.selected == nil {
		return nil
	}
	applied, before := h.configurationOf(c), h.deployed.TypesIn(h.Catalog)
	came, nextRules := lo.Without(applied.Types, before...), h.StandIns.Rules(applied.Types)
	if len(came) == 0 {
		return nil
	}
	next, in := *h, *h.Input
	next.deployed.InstanceTypes = applied.Names
	if h.deployed.Zone != "" || h.deployed.SubnetID != "" {
		next.deployed.Zone, next.deployed.SubnetID, next.deployed.Subnets = c.selected.Zone.ID, lo.Ternary(h.deployed.SubnetID == "", "", c.selected.SubnetID), nil
	}
	in.Deployed = &next.deployed
	in.Shortlist = &filter.Shortlist{Funnel: h.Shortlist.Funnel, Types: lo.Filter(h.StandIns.Among, func(t *capacity.InstanceType, _ int) bool {
		return len(failedPoints(nextRules, t)) == 0
	})}
	next.Input, next.ranking = &in, newRanking(&in)
	next.staysHome = next.mustStayHome()
	fresh, err := next.chooseAfresh()
	if err != nil || (!h.Keep.Reselect && !h.reachesThreshold(next.saving(c, fresh))) {
		return nil
	}
	rules := h.StandIns.Rules(before)
	return lo.Filter(came, func(t *capacity.InstanceType, _ int) bool {
		widened := h.StandIns.Rules(append(slices.Clip(before), t))
		return slices.ContainsFunc(next.configurationOf(fresh).Types, func(weaker *capacity.InstanceType) bool {
			return len(failedPoints(widened, weaker)) < len(failedPoints(rules, weaker))
		})
	})
}

// without returns the input with some types off the shortlist.
func (in Input) without(steppingStones []*capacity.InstanceType) *Input {
	shortlist := *in.Shortlist
	shortlist.Types, shortlist.Funnel = lo.Without(shortlist.Types, steppingStones...), maps.Clone(shortlist.Funnel)
	for _, t := range steppingStones {
		shortlist.Funnel[t.Name] = filter.Rejection{
			Step: -1, Argument: "keep", Reason: "is a little weaker than what is deployed, and the next plan would switch from it to a type that is no stand-in",
		}
	}
	in.Shortlist = &shortlist
	return &in
}

// nearestStandIn says how the type that comes nearest to standing in falls short, or returns "". It is for a list that would be empty.
func (r *ranking) nearestStandIn() string {
	if r.StandIns == nil {
		return ""
	}
	// If no type got as far as the comparison, the last ones may have failed a launch need, which the user did not write either.
	if last := lo.LastOrEmpty(r.funnel.Rows()); len(r.StandIns.Among) == 0 && last.Advice != "" {
		return fmt.Sprintf(" The nearest are rejected by %s; to accept that, %s.", last.Cause, last.Advice)
	}
	rules := r.StandIns.Rules(r.Deployed.TypesIn(r.Catalog))
	// Only a type that could otherwise be had is worth naming.
	others, in := *r, *r.Input
	in.Shortlist = &filter.Shortlist{Funnel: r.Shortlist.Funnel, Types: lo.Filter(r.StandIns.Among, func(t *capacity.InstanceType, _ int) bool { return len(failedPoints(rules, t)) > 0 })}
	others.Input = &in
	withheld := instanceTypes(others.ranks().ranked)
	if len(withheld) == 0 {
		return ""
	}
	nearest := lo.MinBy(withheld, func(a, b *capacity.InstanceType) bool {
		return len(failedPoints(rules, a)) < len(failedPoints(rules, b))
	})
	points := lo.Map(failedPoints(rules, nearest), func(rule resolve.Rule, _ int) string {
		return fmt.Sprintf(" It %s; to accept that, %s.", rule.WhyNot(nearest), rule.Advice)
	})
	return " A type that comes in must stand in for what is deployed, and the nearest is " + nearest.Name + "." + strings.Join(points, "")
}
