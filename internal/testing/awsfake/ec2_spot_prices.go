package awsfake

import (
	"cmp"
	"slices"
	"strings"
	"sync"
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
	zoneName, product string
	// records is oldest first.
	records []spotRow
}

type spotRow struct {
	SpotRecord
	// rank is the row's place in the shuffled listing.
	rank uint64
	// plain and inVPC render it under the product's two spellings.
	plain, inVPC row
}

var spotFilters = filterSet[spotPool]{fields: map[string]field[spotPool]{
	"instance-type":        word(func(p spotPool) string { return p.InstanceType }),
	"availability-zone":    word(func(p spotPool) string { return p.zoneName }),
	"availability-zone-id": word(func(p spotPool) string { return p.ZoneID }),
	"product-description":  func(p spotPool) []string { return []string{p.product, p.product + vpcSuffix} },
}}

func describeSpotPriceHistory(c *call) (string, *refusal) {
	p, refused := c.page(pageSizes{least: 1, most: 1000, usual: 1000, lenient: true}, func() listing { return listSpotPrices(c) })
	// This operation really does end on an empty token.
	p.hasToken = true
	return p.xml("spotPriceHistorySet", "nextToken"), refused
}

func listSpotPrices(c *call) listing {
	span, badSpan := c.period(90 * day)
	if refused := cmp.Or(badSpan, checkSpotQuery(c)); refused != nil {
		return listing{refused: refused}
	}
	// A client on the real clock never sends the same times twice.
	pools := c.view.spotPools.get(c.queryWithout("StartTime", "EndTime"), func() []spotPool { return matchingSpotPools(c) })
	plainAsked, vpcAsked := askedSpellings(c, ""), askedSpellings(c, vpcSuffix)
	var ranked []lo.Tuple2[uint64, row]
	for _, pool := range pools {
		// Asked for by both names, a pool comes once, under either.
		inVPC := !plainAsked[pool.product] || (vpcAsked[pool.product] && pool.records[0].rank%4 == 0)
		for _, record := range pool.during(span, !c.server.tidy && len(pools) > 1) {
			ranked = append(ranked, lo.T2(record.rank, lo.Ternary(inVPC, record.inVPC, record.plain)))
		}
	}
	slices.SortFunc(ranked, func(a, b lo.Tuple2[uint64, row]) int { return cmp.Compare(a.A, b.A) })
	_, rows := lo.Unzip2(ranked)
	return listing{rows: rows}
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
	_, refused := spotFilters.apply(c, nil)
	return refused
}

// askedSpellings returns the products that the request takes with a suffix.
func askedSpellings(c *call, suffix string) map[string]bool {
	asked := map[string]bool{}
	for _, spelling := range platformSpellings {
		name := spelling.product + suffix
		filters := filterSet[string]{fields: map[string]field[string]{"product-description": word(func(s string) string { return s })}}
		asked[spelling.product] = listed(c.List("ProductDescription"), name) && filters.passes(c, name)
	}
	return asked
}

// listed treats an empty list as everything, as AWS does.
func listed(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }

func matchingSpotPools(c *call) []spotPool {
	v := c.view
	types := c.List("InstanceType")
	if len(types) == 0 {
		types = lo.Keys(v.Types)
	}
	zones := lo.Compact([]string{c.Params.Get("AvailabilityZone"), c.Params.Get("AvailabilityZoneId")})
	plainAsked, vpcAsked := askedSpellings(c, ""), askedSpellings(c, vpcSuffix)
	var pools []spotPool
	for platform, spelling := range platformSpellings {
		if !plainAsked[spelling.product] && !vpcAsked[spelling.product] {
			continue
		}
		var candidates []spotPool
		for _, zone := range v.Zones {
			if zone.OptIn == notOptedIn || (!listed(zones, zone.Name) && !listed(zones, zone.ID)) {
				continue
			}
			for _, name := range lo.Uniq(types) {
				candidates = append(candidates, spotPool{Pool: capacity.Pool{InstanceType: name, ZoneID: zone.ID}, zoneName: zone.Name, product: spelling.product})
			}
		}
		// checkSpotQuery has vetted the filters.
		candidates, _ = spotFilters.apply(c, candidates)
		pools = append(pools, lo.FilterMap(candidates, func(pool spotPool, _ int) (spotPool, bool) {
			pool.records = pool.rows(v, spotRecords(c, platform, pool.Pool))
			return pool, len(pool.records) > 0
		})...)
	}
	return pools
}

func spotRecords(c *call, platform capacity.Platform, pool capacity.Pool) []SpotRecord {
	if history, ok := c.view.SpotHistory[platform][pool]; ok {
		return slices.SortedStableFunc(slices.Values(history), olderFirst)
	}
	price, ok := c.view.Spot[platform][pool]
	if !ok {
		return nil
	}
	age := 30*day + time.Duration(pick(86400, pool.InstanceType, pool.ZoneID))*time.Second
	return []SpotRecord{{c.server.started.Add(-age).Truncate(time.Second), price}}
}

// rows puts a decoy before the records: a far lower price, superseded by the first.
func (p spotPool) rows(v *view, records []SpotRecord) []spotRow {
	if len(records) == 0 {
		return nil
	}
	decoy := SpotRecord{records[0].Time.Add(-time.Hour), percent(records[0].Price, 10)}
	return lo.Map(append([]SpotRecord{decoy}, records...), func(record SpotRecord, _ int) spotRow {
		render := func(suffix string) row {
			return sync.OnceValue(func() string {
				return element("item",
					text("instanceType", p.InstanceType), text("productDescription", p.product+suffix),
					text("spotPrice", padded(record.Price.String(), 6)), timestamp("timestamp", record.Time),
					text("availabilityZone", p.zoneName), text("availabilityZoneId", p.ZoneID))
			})
		}
		return spotRow{record, hash(v.seed, p.InstanceType, p.ZoneID, p.product, isoTime(record.Time)), render(""), render(vpcSuffix)}
	})
}

// padded adds zeros to a decimal until it has that many places, and never rounds.
func padded(number string, places int) string {
	whole, decimals, _ := strings.Cut(number, ".")
	return whole + "." + decimals + strings.Repeat("0", max(0, places-len(decimals)))
}

// during returns the record in force when the span opens, and the changes
// within it. If untidy, one pool in 16 adds the record before those.
func (p spotPool) during(span period, untidy bool) []spotRow {
	first, end := 1, 1
	superseded := untidy && p.records[0].rank%16 == 1
	for i := 1; i < len(p.records) && !p.records[i].Time.After(span.end); i++ {
		if end = i + 1; !p.records[i].Time.After(span.start) {
			first = lo.Ternary(superseded, i-1, i)
		}
	}
	return p.records[first:end]
}
