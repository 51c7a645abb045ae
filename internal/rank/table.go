// Package rank gives every offering of some types with its size, price and order, as
// plain data. It is pure, and knows nothing of what is deployed or of which types are chosen.
package rank

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// Market is the facts that offerings are made from. A query needs only those that it speaks of.
type Market struct {
	Now           time.Time
	OnDemand      capacity.OnDemandPrices
	Spot          capacity.SpotPrices
	Interruptions capacity.InterruptionRates
	// OnDemandSnapshot and SpotSnapshot name the snapshot that prices came from, if any.
	OnDemandSnapshot, SpotSnapshot string

	Reservations []*capacity.Reservation
	// Replaced counts, by reservation, the instances that the launch would take the place of. Their room counts as free.
	Replaced  map[string]int
	Shortages []shortage.Shortage
	// Quotas holds the vCPU quotas that are known.
	Quotas map[capacity.Quota]int64
	// Instances is all of the account's. Those that run use the quotas up.
	Instances []capacity.Instance
	// OwnReservations is the account's active ones, which use the quotas up whether or not they are used. It is nil if they were not read.
	OwnReservations []*capacity.Reservation
}

// Table is the offerings of some types.
type Table struct {
	// Zones is the place, sorted by ID.
	Zones []*Zone
	// Types holds each of the given types, by name.
	Types map[string]*Type
}

// Type is an instance type with its offerings.
type Type struct {
	*capacity.InstanceType
	Size Size
	// Node is nil without a kubernetes block.
	Node *node.Node
	// Unsized is why the type has no size, and so no offerings.
	Unsized filter.Rejection
	// Offerings holds those that the arguments permit, best first, whatever the market does to them.
	Offerings []*Offering
	// Unsold says, for each zone without such an offering, why not.
	Unsold map[*Zone]filter.Rejection
}

// Pricer makes the offerings of one query.
type Pricer struct {
	criteria     *resolve.Criteria
	market       *Market
	unpriced     bool
	discounts    map[string][]*query.Discount
	shortages    shortages
	reservations map[capacity.Pool]poolReservations
}

// NewPricer prepares to make offerings. A nil market leaves them without prices.
func NewPricer(c *resolve.Criteria, market *Market) *Pricer {
	known := cmp.Or(market, &Market{})
	return &Pricer{
		criteria: c, market: known, unpriced: market == nil, discounts: discountsByType(c.Discounts, c.Catalog.Types),
		shortages: newShortages(c.Unavailable, known), reservations: reservationsByPool(filter.LaunchOf(c, known.Now), known.Reservations),
	}
}

// Table sizes and prices every offering of some types.
func (p *Pricer) Table(types []*capacity.InstanceType) *Table {
	table := &Table{Zones: lo.Map(p.criteria.Zones, p.surveyZone), Types: make(map[string]*Type, len(types))}
	for _, t := range types {
		table.Types[t.Name] = p.offeringsOf(t, table.Zones)
	}
	return table
}

func (p *Pricer) offeringsOf(t *capacity.InstanceType, zones []*Zone) *Type {
	priced := &Type{InstanceType: t}
	if nodes := p.criteria.Nodes; nodes != nil {
		// A type that makes no node gets one without resources.
		modelled, _ := nodes.Node(t)
		priced.Node = &modelled
	}
	if priced.Size, priced.Unsized = sizeOf(priced, p.criteria); priced.Unsized.Rejects() {
		return priced
	}
	for _, z := range zones {
		offerings, rejection := p.offeringsIn(t, z, priced.Size)
		if priced.Offerings = append(priced.Offerings, offerings...); len(offerings) == 0 {
			priced.Unsold = lo.CoalesceMapOrEmpty(priced.Unsold)
			priced.Unsold[z] = rejection
		}
	}
	slices.SortFunc(priced.Offerings, CompareOfferings)
	return priced
}
