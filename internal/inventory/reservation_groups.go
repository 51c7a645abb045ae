package inventory

import (
	"context"
)

type reservationGroupListings struct {
	groupsOfReservation memo[string, []string]
}

// ReservationGroups returns, by reservation ID, the sorted ARNs of the groups that
// hold it. Each ID costs a call, so pass only those that nothing else rules out.
func (r *Region) ReservationGroups(ctx context.Context, ids []string, argument string) (map[string][]string, error) {
	arns, err := Each(ctx, ids, func(ctx context.Context, id string) ([]string, error) {
		return live(ctx, r, &r.groupsOfReservation, id, Need{"reservation groups", argument}, func(ctx context.Context) ([]string, error) {
			return r.client.ReservationGroups(ctx, r.name, id)
		})
	})
	if err != nil {
		return nil, err
	}
	byID := make(map[string][]string, len(ids))
	for i, id := range ids {
		byID[id] = arns[i]
	}
	return byID, nil
}
