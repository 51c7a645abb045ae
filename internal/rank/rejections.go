package rank

import (
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
)

// The steps of the funnel after the filters, in order. Those up to StepCapacityType depend on the arguments
// and on what AWS sells. The later ones are temporary, and may clear within hours.
const (
	stepWeight = iota + 1
	StepNotOffered
	stepNotSold
	StepNoReservation
	stepUnusableReservation
	stepRequirement
	stepMarkedUnavailable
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
