package choose

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// The Spot Advisor's bands are bandWidth percent wide, but for the last, which ends at worstBand.
const (
	bandWidth = 5
	worstBand = 100
)

// budgetDigits is how many digits of a budget the search works with. They fit an int64 with room for every sum.
const budgetDigits = 13

// paysPremium reports whether price may give way to fewer interruptions.
func (r *ranking) paysPremium() bool {
	return r.SpotPremiumPercent.Decimal.IsPositive() && r.Wants(capacity.Spot)
}

func (r *ranking) withPremium(cost decimal.Decimal) decimal.Decimal {
	return cost.Add(cost.Mul(r.SpotPremiumPercent.Decimal).Shift(-2))
}

// band returns the upper end of a type's band, or 0 without data. The figure is the region's, and says nothing of a Local Zone.
func (r *ranking) band(name string, offerings []*rank.Offering) int64 {
	if len(offerings) > 0 && !slices.ContainsFunc(offerings, func(o *rank.Offering) bool { return o.Zone.Ordinary() }) {
		return 0
	}
	return r.Market.Interruptions[name]
}

// bands returns those of some types, or nil if the Spot Advisor was not read.
func (r *ranking) bands(types []*candidate) map[string]int64 {
	if r.Market.Interruptions == nil {
		return nil
	}
	return lo.SliceToMap(types, func(c *candidate) (string, int64) { return c.Name, r.band(c.Name, r.pricedBy(c)) })
}

func (r *ranking) pricedBy(c *candidate) []*rank.Offering {
	return r.zonesOf(c.Name).representatives(c.available)
}

// interruptions is what counts against a type that is bought as these offerings. Only spot is interrupted.
func (r *ranking) interruptions(offerings ...*rank.Offering) int64 {
	spot := lo.Filter(offerings, func(o *rank.Offering, _ int) bool { return o.CapacityType == capacity.Spot })
	if len(spot) == 0 {
		return 0
	}
	return cmp.Or(r.band(spot[0].InstanceType.Name, spot), worstBand)
}

// leastInterrupted returns the types to add to held in place of cheapest: as many, from the same pool, and within the premium.
// The premium is on the added types alone. The held ones have had theirs, and one repair after another must not compound it.
func (r *ranking) leastInterrupted(held, cheapest, pool []*candidate, costOf func(*candidate) decimal.NullDecimal) []*candidate {
	least := rank.SumPrices(cheapest, costOf)
	if !r.paysPremium() || !least.Decimal.IsPositive() || len(r.unmet(slices.Concat(held, cheapest))) > 0 {
		return cheapest
	}
	budget := r.withPremium(least.Decimal)
	shift := budgetDigits - int32(budget.NumDigits()) - budget.Exponent()
	s := &search{ranking: r, held: held, best: cheapest, scores: map[*candidate]score{}}
	for place, c := range pool {
		if cost := costOf(c); cost.Valid && cost.Decimal.LessThanOrEqual(budget) {
			s.pool = append(s.pool, c)
			s.scores[c] = score{r.interruptions(r.pricedBy(c)...), cost.Decimal.Shift(shift).IntPart(), int64(place)}
		}
	}
	s.budget = budget.Shift(shift).IntPart()
	return s.run()
}

// leastInterruptedOffering spends any premium on the one offering that an instance or a template launches. It is nil if none can launch.
func (r *ranking) leastInterruptedOffering(offerings []*rank.Offering) *rank.Offering {
	offerings = lo.Filter(offerings, func(o *rank.Offering, _ int) bool { return o.Launchable() })
	cheapest := lo.MinBy(offerings, func(a, b *rank.Offering) bool { return rank.CompareOfferings(a, b) < 0 })
	if cheapest == nil || !r.paysPremium() {
		return cheapest
	}
	budget := decimal.NullDecimal{Decimal: r.withPremium(cheapest.Cost.Decimal), Valid: cheapest.Cost.Valid}
	return slices.MinFunc(lo.Filter(offerings, func(o *rank.Offering, _ int) bool { return rank.ComparePrices(o.Cost, budget) <= 0 }), func(a, b *rank.Offering) int {
		return cmp.Or(cmp.Compare(r.interruptions(a), r.interruptions(b)), rank.CompareOfferings(a, b))
	})
}

func offeringsOf(types []*candidate) []*rank.Offering {
	return lo.FlatMap(types, func(c *candidate, _ int) []*rank.Offering { return c.offerings })
}

// passedOver reports a type that is left out of a list although a dearer one, which is interrupted less, is in it.
func (r *ranking) passedOver(c *candidate, list []*candidate) bool {
	return r.paysPremium() && slices.ContainsFunc(list, func(chosen *candidate) bool {
		return r.compare(c, chosen) < 0 && r.interruptions(r.pricedBy(chosen)...) < r.interruptions(r.pricedBy(c)...)
	})
}

// withoutPremium returns the same ranking for a choice by price alone.
func (r ranking) withoutPremium() *ranking {
	input, criteria := *r.Input, *r.Criteria
	criteria.SpotPremiumPercent = decimal.NullDecimal{}
	input.Criteria, r.Input = &criteria, &input
	return &r
}

// beyondPremium cuts a saving down to the percent by which the held choice costs more than any fresh one may. That limit follows from
// prices alone. Without it, a cheap type that moved to a better band would make the fresh list cheaper, and so switch one whose prices had not moved.
func (h *holder) beyondPremium(held choice, saved decimal.Decimal) decimal.Decimal {
	if !h.ranking.paysPremium() || !saved.IsPositive() {
		return saved
	}
	byPrice := *h
	byPrice.ranking = h.ranking.withoutPremium()
	cheapest, _ := byPrice.chooseAfresh()
	cost, least := held.rankedCost(), cheapest.rankedCost()
	if !least.Valid || !cost.Decimal.IsPositive() {
		return decimal.Zero
	}
	return decimal.Min(saved, cost.Decimal.Sub(h.ranking.withPremium(least.Decimal)).Shift(2).DivRound(cost.Decimal, percentPlaces))
}

// rankedCost is the mean of the figure that the premium is paid on. A held type that is not available counts at its last price.
func (c choice) rankedCost() decimal.NullDecimal {
	if c.selected == nil || c.kind().HoldsOneOffering() {
		return lo.FromPtr(c.selected).Cost
	}
	nodes := nodeCount(c.types)
	return rank.MeanPrice(c.types, func(t *candidate) decimal.NullDecimal {
		if cost := c.costAt(nodes, t); cost.Valid {
			return cost
		}
		return t.Size.Cost(c.runningPrice(t, t.Size.Count))
	})
}
