package awsfake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"golang.org/x/time/rate"
)

// BlockMarket is the Capacity Blocks of one region. At first none is for sale.
type BlockMarket struct {
	ForSale []Block
	// Ineligible names types that the search refuses, although their records have the usage class.
	Ineligible []string
	// Absent is a region that does not know the search.
	Absent bool
	// Refusal is the code with which every search is refused, such as UnsupportedOperation or PendingVerification.
	Refusal string
	// StartRefused names types for which any earliest start is too late.
	StartRefused []string
	// NoQuota is an account whose every search is refused as too frequent.
	NoQuota bool
}

func (m BlockMarket) clone() BlockMarket {
	m.ForSale, m.Ineligible, m.StartRefused = slices.Clone(m.ForSale), slices.Clone(m.Ineligible), slices.Clone(m.StartRefused)
	return m
}

// Block is capacity that is free from some time on, for any duration.
type Block struct {
	InstanceType string
	// Zone is a name or an ID.
	Zone string
	// Start need not be at 11:30 UTC. A Block always ends then, so it can be shorter than was asked for.
	Start time.Time
	// Price is for one instance and hour.
	Price string
	// Instances is the most that can be bought, and 64 by default.
	Instances int64
}

const (
	blockHorizon = 8 * 7 * day
	blockEndTime = 11*time.Hour + 30*time.Minute
)

type blockSearch struct {
	instanceType string
	count, hours int64
	window       period
}

func describeBlockOfferings(c *call) (string, *refusal) {
	market := c.view.Blocks
	if market.Absent {
		return "", badRequest("InvalidAction", "The action %s is not valid for this web service.", c.Action)
	}
	if market.Refusal != "" {
		return "", badRequest(market.Refusal, "The request cannot be served for this account in this Region.")
	}
	// The limit is not published. This is the pace at which one client is known to work, with room for one early request.
	bucket := c.server.limits.buckets.get(c.Region+" blocks", func() *rate.Limiter { return rate.NewLimiter(0.5, 2) })
	if market.NoQuota || (!c.server.unthrottled && !bucket.Allow()) {
		return "", badRequest("CapacityBlockDescribeLimitExceeded", "You have exceeded the limit of requests to describe Capacity Block offerings.")
	}
	search, refused := readBlockSearch(c)
	if refused != nil {
		return "", refused
	}
	// An offering's ID may change between searches, so the answer is not cached.
	c.view = c.server.newView(c.view.Region)
	p, refused := c.page(pageSizes{least: 1, most: 1000, usual: 1000}, func() listing {
		found := shuffled(c.view, lo.Slice(lo.Filter(market.ForSale, search.finds), 0, 6), func(b Block) string { return fmt.Sprint(b) })
		return listOf(found, func(b Block) string { return element("item", search.render(c, b)) })
	})
	return p.xml("capacityBlockOfferingSet", "nextToken"), refused
}

func readBlockSearch(c *call) (blockSearch, *refusal) {
	now := c.server.now()
	search := blockSearch{instanceType: c.Params.Get("InstanceType")}
	search.count, _ = strconv.ParseInt(c.Params.Get("InstanceCount"), 10, 64)
	search.hours, _ = strconv.ParseInt(c.Params.Get("CapacityDurationHours"), 10, 64)
	latest := now.Add(blockHorizon + 183*day)
	start, badStart := c.timeParam("StartDateRange", now)
	end, badEnd := c.timeParam("EndDateRange", latest)
	search.window = period{start, end}
	t := c.view.Types[search.instanceType]
	switch {
	case search.hours < 24 || search.hours > 182*24 || search.hours%lo.Ternary[int64](search.hours > 14*24, 7*24, 24) != 0:
		return search, c.invalid("The duration is not valid.")
	case badStart != nil || start.Before(now) || start.After(now.Add(blockHorizon)):
		return search, c.invalid("The start date is not valid.")
	case badEnd != nil || !end.After(start) || end.After(latest):
		return search, c.invalid("The end date is not valid.")
	case t == nil || !slices.Contains(t.UsageClasses, "capacity-block") || slices.Contains(c.view.Blocks.Ineligible, t.Name):
		return search, c.invalid("The instance type '%s' is not supported for Capacity Blocks.", search.instanceType)
	case c.Params.Has("StartDateRange") && slices.Contains(c.view.Blocks.StartRefused, t.Name):
		return search, c.invalid("The start date is not valid for %s.", t.Name)
	case search.count < 1 || search.count > 64:
		return search, c.invalid("The instance count is not valid.")
	}
	return search, nil
}

func (s blockSearch) end(b Block) time.Time {
	return b.Start.Truncate(day).Add(blockEndTime + time.Duration(s.hours)*time.Hour)
}

func (s blockSearch) finds(b Block, _ int) bool {
	return b.InstanceType == s.instanceType && s.count <= cmp.Or(b.Instances, 64) && s.window.holds(b.Start) && s.window.holds(s.end(b))
}

func (s blockSearch) render(c *call, b Block) string {
	minutes := int64(s.end(b).Sub(b.Start) / time.Minute)
	fee := decimal.RequireFromString(b.Price).Mul(decimal.NewFromInt(s.count*minutes)).DivRound(decimal.NewFromInt(60), 4)
	zone := c.view.Zone(b.Zone)
	return text("capacityBlockOfferingId", fmt.Sprintf("cb-0%016x", hash(fmt.Sprint(b), c.Start.String()))) +
		text("instanceType", b.InstanceType) + integer("instanceCount", s.count) + text("tenancy", "default") +
		text("availabilityZone", zone.Name) + text("zoneType", zone.Type) + timestamp("startDate", b.Start) + timestamp("endDate", s.end(b)) +
		integer("capacityBlockDurationHours", minutes/60) + integer("capacityBlockDurationMinutes", minutes%60) +
		text("upfrontFee", fee.StringFixed(4)) + text("currencyCode", partitionOf(c.Region).currency)
}
