package awsfake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const (
	day       = 24 * time.Hour
	vpcSuffix = " (Amazon VPC)"
)

// spotPool is the history of one type in one zone for one product.
type spotPool struct {
	capacity.Pool
	zoneName string
	// product is spelt as the reply will have it.
	product string
	// records is oldest first. The first is a decoy: a far lower price, superseded by the second.
	records []SpotRecord
	// rank decides the place of the pool's rows in the shuffled listing.
	rank uint64
	// hidden pools take up room in pages, and are then filtered out.
	hidden bool
}

var spotFilters = filterSet[spotPool]{fields: map[string]field[spotPool]{
	"instance-type":        word(func(p spotPool) string { return p.InstanceType }),
	"availability-zone":    word(func(p spotPool) string { return p.zoneName }),
	"availability-zone-id": word(func(p spotPool) string { return p.ZoneID }),
	"product-description":  word(func(p spotPool) string { return p.product }),
}}

func describeSpotPriceHistory(c *call) (string, *refusal) {
	p, refused := c.page(pageSizes{least: 1, most: 1000, usual: 1000, lenient: true}, func() listing { return listSpotPrices(c) })
	// This operation really does end on an empty token.
	p.hasToken = true
	return p.xml("spotPriceHistorySet", "nextToken"), refused
}

// spotRow is one record of one pool. Three months of a region are millions of these, so it is small.
type spotRow struct {
	pool, record int32
	rank         uint64
}

func listSpotPrices(c *call) listing {
	span, badSpan := c.period(90 * day)
	if refused := cmp.Or(badSpan, checkSpotQuery(c)); refused != nil {
		return listing{refused: refused}
	}
	// What EC2 does with a start in its future is not known. Saying nothing is the worse reading.
	if span.start.After(c.server.now()) {
		return listing{}
	}
	// A client on the real clock never sends the same times twice.
	pools := c.view.spotPools.get(c.queryWithout("StartTime", "EndTime"), func() []spotPool { return spotPools(c) })
	var rows []spotRow
	for i, pool := range pools {
		first, end := pool.during(span, !c.server.tidy && !c.Params.Has("InstanceType.1") && !c.Params.Has("Filter.1.Name"))
		for record := first; record < end; record++ {
			// An odd multiplier scatters the records of one pool.
			rows = append(rows, spotRow{int32(i), int32(record), pool.rank * uint64(2*record+1)})
		}
	}
	slices.SortFunc(rows, func(a, b spotRow) int { return cmp.Compare(a.rank, b.rank) })
	return listing{size: len(rows), row: func(i int) string { return pools[rows[i].pool].render(rows[i].record) }}
}

func checkSpotQuery(c *call) *refusal {
	if c.Params.Has("AvailabilityZone") && c.Params.Has("AvailabilityZoneId") {
		return badRequest("InvalidParameterCombination", "Specify AvailabilityZone or AvailabilityZoneId, but not both.")
	}
	for param, spelling := range map[string]func(Zone) string{"AvailabilityZone": zoneName, "AvailabilityZoneId": zoneID} {
		given := c.Params.Get(param)
		if given != "" && !slices.ContainsFunc(c.view.Zones, func(z Zone) bool { return spelling(z) == given }) {
			return c.invalid("Invalid availability zone: %s", given)
		}
	}
	if len(c.List("InstanceType")) > maxFilterValues {
		return badRequest("FilterLimitExceeded", "The maximum number of filter values specified on a single call is %d", maxFilterValues)
	}
	_, refused := spotFilters.test(c)
	return refused
}

// listed treats an empty list as everything, as AWS does.
func listed(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }

// spotPools returns the pools that the request's pages are cut from. Only the
// product narrows them, unless the server has [WithDirectSpotLookups].
func spotPools(c *call) []spotPool {
	v, products, types := c.view, c.List("ProductDescription"), c.List("InstanceType")
	zones := lo.Compact([]string{c.Params.Get("AvailabilityZone"), c.Params.Get("AvailabilityZoneId")})
	// checkSpotQuery has vetted the filters.
	passes, _ := spotFilters.test(c)
	names := lo.Keys(v.Types)
	if c.server.directSpotLookups && len(types) > 0 {
		names = lo.Uniq(types)
	}
	var pools []spotPool
	for platform, spelling := range platformSpellings {
		spellings := lo.Filter([]string{spelling.product, spelling.product + vpcSuffix}, func(product string, _ int) bool { return listed(products, product) })
		for _, zone := range v.Zones {
			inZone := listed(zones, zone.Name) || listed(zones, zone.ID)
			if len(spellings) == 0 || zone.OptIn == notOptedIn || (c.server.directSpotLookups && !inZone) {
				continue
			}
			for _, name := range names {
				pool := spotPool{Pool: capacity.Pool{InstanceType: name, ZoneID: zone.ID}, zoneName: zone.Name}
				if pool.records = spotRecords(c, platform, pool.Pool); len(pool.records) > 0 {
					pool.rank = hash(v.seed, name, zone.ID, spelling.product)
					pool.hidden = !pool.spell(spellings, passes) || !inZone || !listed(types, name)
					pools = append(pools, pool)
				}
			}
		}
	}
	return pools
}

// spell gives the pool a spelling of its product that passes the filters, and
// reports whether there is one. Where both do, a pool in four takes the second.
func (p *spotPool) spell(spellings []string, passes func(spotPool) bool) (found bool) {
	for _, spelling := range spellings {
		spelt := *p
		if spelt.product = spelling; passes(spelt) && (!found || p.rank%4 == 0) {
			p.product, found = spelling, true
		}
	}
	return found
}

func spotRecords(c *call, platform capacity.Platform, pool capacity.Pool) []SpotRecord {
	records, hasHistory := c.view.SpotHistory[platform][pool]
	if price, priced := c.view.Spot[platform][pool]; priced && !hasHistory {
		age := 30*day + time.Duration(pick(86400, pool.InstanceType, pool.ZoneID))*time.Second
		records = []SpotRecord{{c.server.started.Add(-age).Truncate(time.Second), price}}
	}
	if len(records) == 0 {
		return nil
	}
	oldest := slices.MinFunc(records, olderFirst)
	records = append([]SpotRecord{{oldest.Time.Add(-time.Hour), percent(oldest.Price, 10)}}, records...)
	slices.SortStableFunc(records, olderFirst)
	return records
}

func (p spotPool) render(record int32) string {
	if p.hidden {
		return ""
	}
	return fmt.Sprintf("<item><instanceType>%s</instanceType><productDescription>%s</productDescription><spotPrice>%s</spotPrice>"+
		"<timestamp>%s</timestamp><availabilityZone>%s</availabilityZone><availabilityZoneId>%s</availabilityZoneId></item>",
		p.InstanceType, p.product, padded(p.records[record].Price.String(), 6), isoTime(p.records[record].Time), p.zoneName, p.ZoneID)
}

// padded adds zeros to a decimal until it has that many places, and never rounds.
func padded(number string, places int) string {
	whole, decimals, _ := strings.Cut(number, ".")
	return whole + "." + decimals + strings.Repeat("0", max(0, places-len(decimals)))
}

// during returns the range of records that holds the one in force when the span
// opens, and the changes within it. If untidy, one pool in 16 adds the record before those.
func (p spotPool) during(span period, untidy bool) (first, end int) {
	first, end = 1, 1
	superseded := untidy && p.rank%16 == 1
	for i := 1; i < len(p.records) && !p.records[i].Time.After(span.end); i++ {
		if end = i + 1; !p.records[i].Time.After(span.start) {
			first = lo.Ternary(superseded, i-1, i)
		}
	}
	return first, end
}
