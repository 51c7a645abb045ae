package selection

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// board is a shortlist laid against the market. It keeps apart what the
// arguments permit, which lasts, from what is available, which changes by the hour.
type board struct {
	*Shortlist
	request       *Request
	market        *Market
	match         ZoneMatch
	capacityTypes []capacity.Type
	// unpriced is for ec2capacity_instance_types, which asks only where a type is sold.
	unpriced bool
	// eksCapacityType, if set, admits only offerings that such a node group can use.
	eksCapacityType string

	userScopes, observedScopes []capacity.Scope
	reservations               map[capacity.Pool]poolReservations
	ownInReservation           map[string]int
	// zones is the whole place, live those that are up, and lasting those that a type must be sold in.
	zones, live, lasting []*boardZone

	// permitted holds the types that the arguments permit, and ranked those that are also available, best first.
	permitted map[string]*candidate
	ranked    []*candidate
	// funnel has the fate of every type that is not in ranked.
	funnel        funnel
	removedOnlyBy map[*boardZone]int
}

// candidate is a type with its options, best first.
type candidate struct {
	*capacity.InstanceType
	size               size
	options, available []*option
	// cost and listPrice place it in the ranking.
	cost, listPrice decimal.NullDecimal
}

func (s *Shortlist) newBoard(r *Request, market *Market) *board {
	b := &board{Shortlist: s, request: r, market: market, match: r.zoneMatch(), capacityTypes: r.Wanted()}
	for _, known := range r.Unavailable {
		if known.Until.IsZero() || market.Now.Before(known.Until) {
			b.userScopes = append(b.userScopes, known.Scope)
		}
	}
	b.observedScopes = lo.FlatMap(market.Shortages, func(s shortage.Shortage, _ int) []capacity.Scope { return s.Blocks() })
	b.sortReservations()
	return b
}

// lay judges every type on the shortlist.
func (b *board) lay() *board {
	b.zones, b.ranked = nil, nil
	b.permitted, b.funnel, b.removedOnlyBy = map[string]*candidate{}, maps.Clone(b.Shortlist.funnel), map[*boardZone]int{}
	b.surveyZones()
	for _, t := range b.Types {
		if rejection, rejected := b.admit(t); rejected {
			b.funnel[t.Name] = rejection
		}
	}
	slices.SortFunc(b.ranked, b.compare)
	return b
}

// forNodeGroup returns the board of a node group with that capacity type.
func (b *board) forNodeGroup(eksCapacityType string) *board {
	if eksCapacityType == "" {
		return b
	}
	narrowed := *b
	narrowed.eksCapacityType = eksCapacityType
	return narrowed.lay()
}

func (b *board) admit(t *capacity.InstanceType) (fate, bool) {
	measured, ok := b.sizeOf(t, b.request)
	if !ok {
		return fate{step: stepWeight, reason: fmt.Sprintf("capacity_unit: its weight in %s is outside Auto Scaling's 1 to %d", b.request.Unit, maxWeight)}, true
	}
	c := &candidate{InstanceType: t, size: measured}
	var unsold, unavailable []zoneObstacle
	for _, zone := range b.zones {
		options, refusal := b.optionsIn(t, zone, measured)
		c.options = append(c.options, options...)
		if len(options) == 0 && slices.Contains(b.lasting, zone) {
			unsold = append(unsold, zoneObstacle{refusal, zone})
		}
		if !slices.ContainsFunc(options, (*option).available) && slices.Contains(b.live, zone) {
			for _, o := range options {
				refusal = furthest(refusal, o.blocked)
			}
			unavailable = append(unavailable, zoneObstacle{refusal, zone})
		}
	}
	if b.match == AllZones && len(unavailable) == 1 && unavailable[0].step == stepNotOffered {
		b.removedOnlyBy[unavailable[0].zone]++
	}
	if rejection, rejected := b.judge(unsold, len(b.lasting)); rejected && !b.isSettled(c) {
		return rejection, true
	}
	slices.SortFunc(c.options, compareOptions)
	c.available = lo.Filter(c.options, func(o *option, _ int) bool { return o.available() })
	b.permitted[t.Name] = c
	if rejection, rejected := b.judge(unavailable, len(b.live)); rejected {
		return rejection, true
	}
	// The same zones count for every type, so sums order them as means would.
	best := b.representatives(c.available)
	c.cost = measured.cost(sumPrices(best, func(o *option) decimal.NullDecimal { return o.EffectivePrice }))
	c.listPrice = sumPrices(best, func(o *option) decimal.NullDecimal { return o.Price })
	b.ranked = append(b.ranked, c)
	return fate{}, false
}

// representatives returns the options that a type is priced by: its first, or
// under zone_match = "all" its first in each zone. It returns nil if one is missing.
func (b *board) representatives(options []*option) []*option {
	if b.match == AnyZone {
		return lo.Slice(options, 0, 1)
	}
	best := make([]*option, len(b.live))
	for i, zone := range b.live {
		var found bool
		if best[i], found = lo.Find(options, func(o *option) bool { return o.Zone.ID == zone.ID }); !found {
			return nil
		}
	}
	return best
}

// compare is the total order of types.
func (b *board) compare(x, y *candidate) int {
	if b.unpriced {
		return strings.Compare(x.Name, y.Name)
	}
	return compareStanding(x.cost, y.cost, x.listPrice, y.listPrice, x.InstanceType, y.InstanceType)
}

func candidateNames(list []*candidate) []string {
	return lo.Map(list, func(c *candidate, _ int) string { return c.Name })
}
