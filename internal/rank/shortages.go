package rank

import (
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// shortages is the capacity that cannot be had.
type shortages struct {
	// declared comes from the user's unavailable blocks, and observed from failed launches.
	declared, observed []capacity.Scope
}

func newShortages(declared []query.Unavailable, market *Market) shortages {
	return shortages{
		declared: lo.FilterMap(declared, func(u query.Unavailable, _ int) (capacity.Scope, bool) {
			return u.Scope, u.InForce(market.Now)
		}),
		observed: lo.FlatMap(market.Shortages, func(s shortage.Shortage, _ int) []capacity.Scope { return s.Blocks() }),
	}
}

// uncovered returns the subnets in which none of the shortages blocks the offering.
func uncovered(offering capacity.Offering, subnetIDs []string, scopes []capacity.Scope) []string {
	if len(scopes) == 0 {
		return subnetIDs
	}
	return lo.Filter(subnetIDs, func(id string, _ int) bool {
		offering.SubnetID = id
		return !slices.ContainsFunc(scopes, func(scope capacity.Scope) bool { return scope.Covers(&offering) })
	})
}

// wholeZoneScopes returns the scopes that cover every type.
func wholeZoneScopes(lists ...[]capacity.Scope) []capacity.Scope {
	return lo.Filter(lo.Flatten(lists), func(s capacity.Scope, _ int) bool {
		return (s.InstanceType == "" || s.InstanceType == "*") && s.QuotaClass == "" && s.ReservationID == ""
	})
}
