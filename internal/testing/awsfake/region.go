package awsfake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Region is what AWS sells in one region, and what the account has there. The
// methods keep related fields in step, and panic on a name that does not exist.
type Region struct {
	Name string
	// Disabled is a region that the account has not opted in to. It answers as it would to bad keys.
	Disabled bool
	// Types is for working out what a test should expect. Replies are made from
	// AWS's own records, so a change to a type's facts here is not served.
	Types map[string]*capacity.InstanceType
	// copiedFrom maps the name of an added type to that of the record which it uses.
	copiedFrom map[string]string
	Zones      []Zone
	// Offered maps the name of a type to the IDs of the zones that offer it.
	Offered map[string][]string

	// OnDemand and Dedicated hold hourly prices by platform, then by type.
	OnDemand, Dedicated map[capacity.Platform]map[string]decimal.Decimal
	// PriceItems are further price list items, as JSON. One whose attributes
	// cannot be read passes every filter.
	PriceItems []string
	// PriceListTakesOneName is a Pricing API that reads no commas in ANY_OF.
	PriceListTakesOneName bool
	// Spot holds prices that have not changed for 30 days.
	Spot map[capacity.Platform]capacity.SpotPrices
	// SpotHistory takes the place of Spot for the pools that it has.
	SpotHistory map[capacity.Platform]map[capacity.Pool][]SpotRecord
	// Interruptions holds the Spot Advisor's band, from 0 (under 5%) to 4 (over
	// 20%), by platform (Linux or Windows), then by type.
	Interruptions map[capacity.Platform]map[string]int64
	// Scores holds spot placement scores, by a zone's ID or the region's name. The others are test values.
	Scores map[string]int64
	// GivesNoScores is a region that refuses to be asked for scores. Others still rate it.
	GivesNoScores bool
	Blocks        BlockMarket

	// Quotas holds applied vCPU quotas, all 100,000 at first. DefaultQuotas holds AWS's defaults.
	Quotas, DefaultQuotas map[capacity.Quota]int64

	Subnets []Subnet
	Images  []Image
	// Reservations are by default active, open, ordinary, for Linux at default
	// tenancy, and the account's own. Another owner's tags are not shown.
	Reservations []capacity.Reservation
	Instances    []Instance
	Templates    []LaunchTemplate
	Groups       []AutoScalingGroup
	Activities   []Activity
	// NodeGroups are by default ACTIVE and ON_DEMAND.
	NodeGroups []capacity.NodeGroup
	// Clusters names the EKS clusters that exist without a node group.
	Clusters []string
	// IPv6Clusters names those whose IP family is ipv6.
	IPv6Clusters []string
	Fleets       []Fleet
	SpotRequests []SpotRequest
	Events       []Event

	PlacementGroups   []PlacementGroup
	ReservedInstances []ReservedInstance
	SavingsPlans      []SavingsPlan
	// Forgotten names types that EC2 no longer describes even as unsupported in the region.
	Forgotten []string

	// ReservationGroups maps the ARN of a resource group to the IDs of the reservations in it.
	ReservationGroups map[string][]string
}

// Zone is a zone as one account sees it.
type Zone struct {
	ID, Name string
	// Type is availability-zone, local-zone or wavelength-zone.
	Type string
	// State is available, information, impaired, unavailable or constrained.
	State string
	// OptIn is opt-in-not-required, opted-in or not-opted-in.
	OptIn string
	// Group is the region's name or, for a Local Zone, one such as us-west-2-lax-1.
	Group string
	// OnDemand holds a Local Zone's own Linux prices, listed under its group's name.
	OnDemand map[string]decimal.Decimal
}

// SpotRecord is one change of a spot price.
type SpotRecord struct {
	Time  time.Time
	Price decimal.Decimal
}

// Catalog returns the types, zones and offerings as a client should read them.
func (r *Region) Catalog() *capacity.Catalog {
	catalog := &capacity.Catalog{Region: r.Name, Offered: map[string][]string{}}
	for _, name := range slices.Sorted(maps.Keys(r.Types)) {
		catalog.Types = append(catalog.Types, r.Types[name])
		catalog.Offered[name] = slices.Sorted(slices.Values(r.offeredIn(name)))
	}
	for _, z := range r.Zones {
		if z.OptIn != notOptedIn {
			impaired := z.State == "impaired" || z.State == "unavailable"
			catalog.Zones = append(catalog.Zones, capacity.Zone{ID: z.ID, Name: z.Name, Type: z.Type, Impaired: impaired})
		}
	}
	slices.SortFunc(catalog.Zones, func(a, b capacity.Zone) int { return strings.Compare(a.ID, b.ID) })
	return catalog
}

const notOptedIn = "not-opted-in"

// offeredIn returns the zones that offer a type and that the account can use.
func (r *Region) offeredIn(name string) []string {
	return lo.Filter(r.Offered[name], func(id string, _ int) bool {
		zone := r.findZone(id)
		return zone != nil && zone.OptIn != notOptedIn
	})
}

// Zone finds a zone by its name or its ID.
func (r *Region) Zone(nameOrID string) *Zone {
	zone := r.findZone(nameOrID)
	if zone == nil {
		panic(fmt.Sprintf("awsfake: %s has no zone %s", r.Name, nameOrID))
	}
	return zone
}

func (r *Region) findZone(nameOrID string) *Zone {
	i := slices.IndexFunc(r.Zones, func(z Zone) bool { return z.ID == nameOrID || z.Name == nameOrID })
	if i < 0 {
		return nil
	}
	return &r.Zones[i]
}

// spellings returns a zone's name and ID. An unknown zone keeps the one that it was given.
func (r *Region) spellings(nameOrID string) (name, id string) {
	if zone := r.findZone(nameOrID); zone != nil {
		return zone.Name, zone.ID
	}
	return nameOrID, ""
}

// Subnet finds a subnet by its ID.
func (r *Region) Subnet(id string) *Subnet {
	i := slices.IndexFunc(r.Subnets, func(s Subnet) bool { return s.ID == id })
	if i < 0 {
		panic(fmt.Sprintf("awsfake: %s has no subnet %s", r.Name, id))
	}
	return &r.Subnets[i]
}

// Type finds a type by its name.
func (r *Region) Type(name string) *capacity.InstanceType {
	if r.Types[name] == nil {
		panic(fmt.Sprintf("awsfake: %s has no type %s", r.Name, name))
	}
	return r.Types[name]
}

// NameZones gives the letters a, b, c and so on to the zones with these IDs.
func (r *Region) NameZones(ids ...string) {
	for i, id := range ids {
		r.Zone(id).Name = r.Name + string(rune('a'+i))
	}
}

// AddLocalZone adds an opted-in Local Zone, such as usw2-lax1-az1 and
// us-west-2-lax-1a, with a subnet. It offers the given types, at a fifth more
// than the region's price.
func (r *Region) AddLocalZone(id, name string, types ...string) {
	zone := Zone{
		ID: id, Name: name, Type: "local-zone", State: "available", OptIn: "opted-in",
		Group: name[:len(name)-1], OnDemand: map[string]decimal.Decimal{},
	}
	for _, typeName := range types {
		if price, ok := r.OnDemand[capacity.Linux][typeName]; ok {
			zone.OnDemand[typeName] = percent(price, 120)
		}
	}
	r.addZone(zone)
	for _, typeName := range types {
		r.Offer(typeName, id)
	}
}

func (r *Region) addZone(zone Zone) {
	r.Zones = append(r.Zones, zone)
	r.Subnets = append(r.Subnets, Subnet{ID: SubnetID(zone.ID), VPCID: VPCID, ZoneID: zone.ID, AvailableIPs: 4091})
}

// AddType adds a type with the facts and zones of another, and with prices
// derived from a Linux on-demand price.
func (r *Region) AddType(name, like, price string) {
	r.addType(name, like, decimal.RequireFromString(price))
}

func (r *Region) addType(name, like string, price decimal.Decimal) {
	t := new(*r.Type(like))
	t.Name = name
	t.NameParts, _ = capacity.ParseName(name)
	r.Types[name], r.Offered[name] = t, slices.Clone(r.Offered[like])
	r.copiedFrom[name] = cmp.Or(r.copiedFrom[like], like)
	r.derivePrices(t, price)
}

// RemoveType removes types, with their offerings and prices.
func (r *Region) RemoveType(names ...string) {
	gone := lo.Keyify(lo.Map(names, func(name string, _ int) string { return r.Type(name).Name }))
	isGone := func(name string) bool { return lo.HasKey(gone, name) }
	inPool := func(pool capacity.Pool) bool { return isGone(pool.InstanceType) }
	r.Types, r.Offered = without(r.Types, isGone), without(r.Offered, isGone)
	for _, platform := range capacity.Platforms.Words {
		r.OnDemand[platform], r.Dedicated[platform] = without(r.OnDemand[platform], isGone), without(r.Dedicated[platform], isGone)
		r.Spot[platform], r.SpotHistory[platform] = without(r.Spot[platform], inPool), without(r.SpotHistory[platform], inPool)
	}
	for i, zone := range r.Zones {
		r.Zones[i].OnDemand = without(zone.OnDemand, isGone)
	}
}

// without makes a new map, since one that has been emptied is as slow to copy as when it was full.
func without[M ~map[K]V, K comparable, V any](m M, drop func(K) bool) M {
	kept := M{}
	for key, value := range m {
		if !drop(key) {
			kept[key] = value
		}
	}
	return kept
}

// KeepTypes removes the types that match none of the patterns, which makes a test faster.
func (r *Region) KeepTypes(patterns ...string) {
	r.RemoveType(lo.Reject(lo.Keys(r.Types), func(name string, _ int) bool { return capacity.AnyMatches(patterns, name) })...)
}

// Offer makes zones offer a type, at spot prices derived from its on-demand prices.
func (r *Region) Offer(name string, zones ...string) {
	for _, zone := range zones {
		id := r.Zone(zone).ID
		r.Offered[name] = lo.Union(r.Offered[name], []string{id})
		r.deriveSpotPrices(r.Type(name), id)
	}
}

// Withdraw stops zones from offering a type, and removes its spot prices there.
func (r *Region) Withdraw(name string, zones ...string) {
	for _, zone := range zones {
		id := r.Zone(zone).ID
		r.Offered[name] = lo.Without(r.Offered[name], id)
		r.RemoveSpotPrice(name, id)
	}
}

// Multiply makes the catalog several times as large (at most 27). Each family
// gains dearer copies whose names start as its own does: m5za, m5zb and so on.
func (r *Region) Multiply(times int) {
	for _, t := range lo.Values(r.Types) {
		for i := range times - 1 {
			name := fmt.Sprintf("%sz%c.%s", t.Family, 'a'+i, t.Size)
			r.addType(name, t.Name, percent(r.OnDemand[capacity.Linux][t.Name], int64(101+i)))
		}
	}
}

// clone shares nothing with the defaults, which every server starts from.
func (r *Region) clone() *Region {
	c := *r
	c.Types, c.copiedFrom = maps.Clone(r.Types), lo.Assign(r.copiedFrom)
	c.Offered = cloneValues(r.Offered, slices.Clone)
	c.OnDemand, c.Dedicated = cloneValues(r.OnDemand, maps.Clone), cloneValues(r.Dedicated, maps.Clone)
	c.Spot, c.SpotHistory = cloneValues(r.Spot, maps.Clone), cloneValues(r.SpotHistory, maps.Clone)
	c.Interruptions = cloneValues(r.Interruptions, maps.Clone)
	c.Scores, c.Blocks = lo.Assign(r.Scores), r.Blocks.clone()
	c.Quotas, c.DefaultQuotas = maps.Clone(r.Quotas), maps.Clone(r.DefaultQuotas)
	c.Zones, c.Subnets, c.Images = slices.Clone(r.Zones), slices.Clone(r.Subnets), slices.Clone(r.Images)
	c.PriceItems, c.Reservations, c.Instances = slices.Clone(r.PriceItems), slices.Clone(r.Reservations), slices.Clone(r.Instances)
	c.Templates, c.Groups, c.Activities = slices.Clone(r.Templates), slices.Clone(r.Groups), slices.Clone(r.Activities)
	c.NodeGroups, c.Clusters, c.Fleets = slices.Clone(r.NodeGroups), slices.Clone(r.Clusters), slices.Clone(r.Fleets)
	c.SpotRequests, c.Events = slices.Clone(r.SpotRequests), slices.Clone(r.Events)
	c.IPv6Clusters, c.PlacementGroups, c.Forgotten = slices.Clone(r.IPv6Clusters), slices.Clone(r.PlacementGroups), slices.Clone(r.Forgotten)
	c.ReservedInstances, c.SavingsPlans = slices.Clone(r.ReservedInstances), slices.Clone(r.SavingsPlans)
	c.ReservationGroups = cloneValues(r.ReservationGroups, slices.Clone)
	return &c
}

func cloneValues[K comparable, V any](m map[K]V, clone func(V) V) map[K]V {
	return lo.MapValues(m, func(value V, _ K) V { return clone(value) })
}

// orStart stands in for a time that a test left out.
func (c *call) orStart(at time.Time) time.Time { return cmp.Or(at, c.server.started) }
