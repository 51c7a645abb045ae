package inventory

import (
	"context"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type reservationListings struct {
	reservations once[[]*capacity.Reservation]
}

// Reservations returns all that the account can see, in any state, sorted by ID.
func (r *Region) Reservations(ctx context.Context, argument string) ([]*capacity.Reservation, error) {
	return live(ctx, r, &r.reservations, struct{}{}, Need{"capacity reservations", argument}, func(ctx context.Context) ([]*capacity.Reservation, error) {
		all, err := r.client.Reservations(ctx, r.name)
		for _, reservation := range all {
			if reservation.ZoneName == "" {
				continue
			}
			// Without the ID, the name is all there is to go by.
			zones, err := r.Zones(ctx)
			if err != nil {
				return nil, err
			}
			zone, _ := (&capacity.Catalog{Zones: zones}).Zone(reservation.ZoneName)
			reservation.ZoneID = zone.ID
		}
		return all, err
	})
}

// OwnActiveReservations leaves out those that other accounts share. Unless it fails, the list is not nil.
// The owner of its instances tells which account this is, with no need for STS. An account without any is taken to own them all.
func (r *Region) OwnActiveReservations(ctx context.Context, argument string) ([]*capacity.Reservation, error) {
	all, err := r.Reservations(ctx, argument)
	if err != nil {
		return nil, err
	}
	instances, err := r.Instances(ctx, argument)
	account := lo.FirstOrEmpty(instances).OwnerID
	return lo.Filter(all, func(reservation *capacity.Reservation, _ int) bool {
		return reservation.State == "active" && (account == "" || reservation.OwnerID == account)
	}), err
}
