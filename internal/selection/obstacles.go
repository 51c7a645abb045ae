package selection

import (
	"strings"

	"github.com/samber/lo"
)

// obstacle is why a type has no offering in one zone. The zero value is none.
type obstacle struct {
	// step orders obstacles by how close the offering came, and so orders the funnel.
	step           int
	argument, text string
}

// The steps after the filters. Those up to stepEKS come from the user's
// arguments and from what AWS sells; the later ones are the market's doing,
// and never move a held choice by themselves.
const (
	stepWeight = iota + 1
	stepNotOffered
	stepNotSold
	stepNoReservation
	stepUnusableReservation
	stepRequirement
	stepUnavailable
	stepEKS
	stepNoPrice
	stepZoneDown
	stepSubnet
	stepShortage
	stepQuota
	stepFull
	stepCap
	stepNotChosen
)

func (o obstacle) blocks() bool { return o.step != 0 }

func furthest(a, b obstacle) obstacle { return lo.Ternary(b.step > a.step, b, a) }

// zoneObstacle is an obstacle in the zone where it stands.
type zoneObstacle struct {
	obstacle
	zone *boardZone
}

// judge applies zone_match to the zones where a type has no offering, out of so many.
func (b *board) judge(lacking []zoneObstacle, zones int) (fate, bool) {
	if len(lacking) == 0 || (b.match == AnyZone && len(lacking) < zones) {
		return fate{}, false
	}
	decisive := lacking[0]
	where := " in " + decisive.zone.String()
	if b.match == AnyZone {
		decisive = lo.MaxBy(lacking, func(a, b zoneObstacle) bool { return a.step > b.step })
		where = ""
	}
	if decisive.step == stepNotOffered && b.match == AnyZone {
		decisive.argument, where = "availability_zones", " in any zone of the place"
	}
	var details []string
	for _, group := range lo.PartitionBy(lacking, func(z zoneObstacle) string { return z.text }) {
		details = append(details, group[0].text+" in "+joinZones(lo.Map(group, func(z zoneObstacle, _ int) *boardZone { return z.zone })))
	}
	return fate{step: decisive.step, reason: decisive.argument + ": " + decisive.text + where, detail: strings.Join(details, "; ")}, true
}
