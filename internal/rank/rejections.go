package rank

import (
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// The steps of the funnel after the filters, in the order in which an offering
// meets them. Those up to StepCapacityType come from the user's arguments and from what
// AWS sells. The later ones come from the market, and can pass within hours.
const (
	stepWeight = iota + 1
	StepNotOffered
	stepNotSold
	StepNoReservation
	stepUnusableReservation
	stepRequirement
	stepUnavailable
	StepCapacityType
	StepNoPrice
	stepZoneDown
	stepSubnet
	stepShortage
	stepQuota
	stepFull
	stepCap
	StepNotChosen
)

func rejectAt(step int, argument, reason string) filter.Rejection {
	return filter.Rejection{Step: step, Argument: argument, Reason: reason}
}

// Later returns the rejection of the offering that came closer to being chosen.
func Later(a, b filter.Rejection) filter.Rejection { return lo.Ternary(b.Step > a.Step, b, a) }
