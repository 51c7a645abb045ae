package rank

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// The steps of the funnel after the filters, in the order in which an offering
// meets them. Those up to stepEKS come from the user's arguments and from what
// AWS sells. The later ones come from the market, and can pass within hours.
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

func rejectAt(step int, argument, reason string) filter.Rejection {
	return filter.Rejection{Step: step, Argument: argument, Reason: reason}
}

// later returns the rejection of the offering that came closer to being chosen.
func later(a, b filter.Rejection) filter.Rejection { return lo.Ternary(b.Step > a.Step, b, a) }

// zoneRejection is why a type has no offering in one zone.
type zoneRejection struct {
	filter.Rejection
	zone *zone
}

// applyMatch applies zone_match to the zones where a type has no offering, out of so many.
func (s zones) applyMatch(lacking []zoneRejection, outOf int) filter.Rejection {
	if len(lacking) == 0 || (s.match == filter.AnyZone && len(lacking) < outOf) {
		return filter.Rejection{}
	}
	decisive := lacking[0]
	where := " in " + decisive.zone.String()
	if s.match == filter.AnyZone {
		decisive = lo.MaxBy(lacking, func(a, b zoneRejection) bool { return a.Step > b.Step })
		where = ""
	}
	if decisive.Step == stepNotOffered && s.match == filter.AnyZone {
		decisive.Argument, where = "availability_zones", " in any of the zones"
	}
	var details []string
	for _, group := range lo.PartitionBy(lacking, func(z zoneRejection) string { return z.Reason }) {
		details = append(details, group[0].Reason+" in "+capacity.JoinZones(lo.Map(group, func(z zoneRejection, _ int) *zone { return z.zone })))
	}
	return filter.Rejection{Step: decisive.Step, Argument: decisive.Argument, Reason: decisive.Reason + where, Detail: strings.Join(details, "; ")}
}

// TooFewError is an answer too small to use.
type TooFewError struct {
	// Argument is the one that set the minimum.
	Argument string
	Message  string
	Region   string
	// Considered is how many types the region has.
	Considered   int
	Rejected     []filter.FunnelRow
	Explanations map[string]string
	// Unrecorded is set if some type was rejected because the snapshot lacks its price.
	Unrecorded bool
}

func (e *TooFewError) Error() string { return e.Message }

// tooFew carries the warnings that could explain it, since Terraform shows none for a failed read.
func (t *Table) tooFew(argument, message string) error {
	for _, warning := range slices.Concat(t.shortlist.Warnings, t.missedReservations()) {
		message += " " + warning.Detail
	}
	return &TooFewError{
		Argument: argument, Message: message, Region: t.Catalog().Region, Considered: len(t.Catalog().Types), Rejected: t.Funnel.Rows(),
		Explanations: t.explanations(t.Funnel, t.Ranked, "matches"),
		Unrecorded:   lo.SomeBy(lo.Values(t.Funnel), func(r filter.Rejection) bool { return r.Argument == snapshotArgument }),
	}
}
