package awsfake

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// MaxScoreConfigurations is how many different requests each region scores. It is the lowest cap that users report.
const MaxScoreConfigurations = 10

// scoreCeilings holds the largest target in each unit. They are test values.
var scoreCeilings = map[string]int64{"units": 1000, "vcpu": 10_000, "memory-mib": 40_000 << 10}

// scoreConfigurations holds the requests that have been scored. Which parameters
// make one new is not known, so all do, and so does the order of a list.
type scoreConfigurations struct {
	mu   sync.Mutex
	seen map[string][]string
}

func (s *scoreConfigurations) admit(region, query string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.seen[region]) < MaxScoreConfigurations {
		s.seen = lo.Assign(s.seen, map[string][]string{region: lo.Union(s.seen[region], []string{query})})
	}
	return slices.Contains(s.seen[region], query)
}

type placementScore struct {
	region, zoneID string
	score          int64
}

func (p placementScore) place() string { return cmp.Or(p.zoneID, p.region) }

func getPlacementScores(c *call) (string, *refusal) {
	if c.view.GivesNoScores {
		return "", badRequest("UnsupportedOperation", "The functionality you requested is not available in this region.")
	}
	if refused := checkScoreRequest(c); refused != nil {
		return "", refused
	}
	if !c.server.scored.admit(c.Region, c.query) {
		return "", badRequest("MaxConfigLimitExceeded", "You have exceeded your maximum allowed Spot placement configurations.")
	}
	// The answer changes with regions other than the one that is asked, so it is not cached.
	c.view = c.server.newView(c.view.Region)
	p, refused := c.page(pageSizes{least: 10, most: 1000, usual: 1000}, func() listing {
		return listOf(shuffled(c.view, bestScores(c), placementScore.place), func(p placementScore) string {
			return element("item", text("region", p.region), text("availabilityZoneId", p.zoneID), integer("score", p.score))
		})
	})
	return p.xml("spotPlacementScoreSet", "nextToken"), refused
}

func checkScoreRequest(c *call) *refusal {
	target, err := strconv.ParseInt(c.Params.Get("TargetCapacity"), 10, 64)
	ceiling, knownUnit := scoreCeilings[cmp.Or(c.Params.Get("TargetCapacityUnitType"), "units")]
	types, regions := c.List("InstanceType"), c.List("RegionName")
	unknown := lo.Reject(types, func(name string, _ int) bool { return lo.HasKey(recordTexts(), name) || c.view.Types[name] != nil })
	switch {
	case err != nil || target < 1 || target > 2_000_000_000 || !knownUnit:
		return c.invalid("The target capacity or its unit is not valid.")
	case len(types) == 0 || len(types) > 1000 || len(regions) > 10:
		return c.invalid("Specify 1 to 1000 instance types, and at most 10 Regions.")
	case len(lo.Uniq(types)) < len(types):
		return c.invalid("The instance types contain a duplicate.")
	case len(unknown) > 0:
		return c.invalid("The request has instance types that are not valid: [%s]", strings.Join(unknown, ", "))
	case !lo.Every(scorableRegions(c), regions):
		return c.invalid("The Region names %v are not valid.", regions)
	case target > ceiling:
		return badRequest("TargetCapacityLimitExceeded", "The target capacity exceeds your limit of %d.", ceiling)
	}
	return nil
}

// scorableRegions holds those that the account has enabled. A region of China scores only itself.
func scorableRegions(c *call) []string {
	return lo.FilterMap(c.partitionRegions(), func(r listedRegion, _ int) (string, bool) {
		return r.name, r.optIn != notOptedIn && (partitionOf(c.Region).name != "aws-cn" || r.name == c.Region)
	})
}

// bestScores returns the ten best places. One that offers none of the types is left out without a word.
func bestScores(c *call) []placementScore {
	var scores []placementScore
	types := c.List("InstanceType")
	for _, name := range orElse(c.List("RegionName"), scorableRegions(c)) {
		region := c.server.viewOf(name)
		for _, zone := range region.Zones {
			if zone.Type != capacity.OrdinaryZone || !lo.SomeBy(types, func(t string) bool { return slices.Contains(region.Offered[t], zone.ID) }) {
				continue
			}
			p := placementScore{region: name, zoneID: when(c.flag("SingleAvailabilityZone"), zone.ID)}
			// Fewer than three types score low, and that is no error.
			p.score = cmp.Or(region.Scores[p.place()], 1+pick(lo.Ternary[uint64](len(types) < 3, 3, 9), p.place()))
			scores = append(scores, p)
		}
	}
	scores = shuffled(c.view, lo.Uniq(scores), placementScore.place)
	slices.SortStableFunc(scores, func(a, b placementScore) int { return cmp.Compare(b.score, a.score) })
	return lo.Slice(scores, 0, 10)
}
