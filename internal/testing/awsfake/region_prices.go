package awsfake

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// SetOnDemandPrice sets a type's Linux price at default tenancy, and no other.
func (r *Region) SetOnDemandPrice(name, price string) {
	r.OnDemand[capacity.Linux][r.Type(name).Name] = decimal.RequireFromString(price)
}

// SetSpotPrice sets a type's Linux spot price in the given zones, or in all that offer it.
func (r *Region) SetSpotPrice(name, price string, zones ...string) {
	for _, pool := range r.pools(name, zones) {
		r.Spot[capacity.Linux][pool] = decimal.RequireFromString(price)
		delete(r.SpotHistory[capacity.Linux], pool)
	}
}

// SetSpotHistory gives a Linux pool a history, and sets its entry in Spot to the newest price.
func (r *Region) SetSpotHistory(name, zone string, records ...SpotRecord) {
	pool := r.pools(name, []string{zone})[0]
	r.SpotHistory[capacity.Linux][pool] = records
	r.Spot[capacity.Linux][pool] = slices.MaxFunc(records, olderFirst).Price
}

func olderFirst(a, b SpotRecord) int { return a.Time.Compare(b.Time) }

// RemoveSpotPrice removes a type's spot records in the given zones, or in all that offer it.
func (r *Region) RemoveSpotPrice(name string, zones ...string) {
	for _, pool := range r.pools(name, zones) {
		for _, platform := range capacity.Platforms.Words {
			delete(r.Spot[platform], pool)
			delete(r.SpotHistory[platform], pool)
		}
	}
}

// RemovePrices leaves a type on offer, with no price of any kind.
func (r *Region) RemovePrices(name string) {
	r.RemoveSpotPrice(name)
	for _, platform := range capacity.Platforms.Words {
		delete(r.OnDemand[platform], name)
		delete(r.Dedicated[platform], name)
	}
	for _, zone := range r.Zones {
		delete(zone.OnDemand, name)
	}
}

func (r *Region) pools(name string, zones []string) []capacity.Pool {
	var pools []capacity.Pool
	for _, zone := range orElse(zones, r.Offered[r.Type(name).Name]) {
		pools = append(pools, capacity.Pool{InstanceType: name, ZoneID: r.Zone(zone).ID})
	}
	return pools
}

// licenceFees are test values, for each vCPU and hour.
var licenceFees = map[capacity.Platform]decimal.Decimal{
	capacity.Linux:   decimal.Zero,
	capacity.Windows: decimal.New(46, -3),
	capacity.RHEL:    decimal.New(144, -4),
	capacity.SUSE:    decimal.New(28, -3),
}

func percent(price decimal.Decimal, share int64) decimal.Decimal {
	return price.Mul(decimal.New(share, -2)).Round(6)
}

// derivePrices makes up a type's interruption bands and, if it has a Linux price, its other prices.
func (r *Region) derivePrices(t *capacity.InstanceType, linux decimal.Decimal) {
	for platform, bands := range r.Interruptions {
		bands[t.Name] = defaultBand(r.Name, platform, t.Name)
	}
	if linux.IsZero() {
		return
	}
	for platform, fee := range licenceFees {
		if platform == capacity.Windows && t.Architecture() != capacity.X8664 {
			continue
		}
		licence := fee.Mul(decimal.NewFromInt(t.VCPUs))
		r.OnDemand[platform][t.Name] = linux.Add(licence)
		r.Dedicated[platform][t.Name] = percent(linux, 110).Add(licence)
	}
	for _, zoneID := range r.Offered[t.Name] {
		r.deriveSpotPrices(t, zoneID)
	}
}

// deriveSpotPrices asks 25% to 65% of the on-demand price: mostly by type, and a little by zone.
func (r *Region) deriveSpotPrices(t *capacity.InstanceType, zoneID string) {
	if !t.SoldAs(capacity.Spot) {
		return
	}
	share := decimal.New(2500+pick(3000, r.Name, t.Name)+pick(1000, t.Name, zoneID), -4)
	for platform, prices := range r.OnDemand {
		if price, ok := prices[t.Name]; ok {
			r.Spot[platform][capacity.Pool{InstanceType: t.Name, ZoneID: zoneID}] = price.Mul(share).Round(6)
		}
	}
}
