package inventory

import (
	"context"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

type reservationListings struct {
	reservations once[[]*capacity.Reservation]
}

func (r *Region) listReservations(ctx context.Context, argument string) ([]*capacity.Reservation, error) {
	return listing(ctx, r, &r.reservations, Need{"capacity reservations", argument}, (*awsapi.Client).Reservations)
}

// Reservations answers ec2capacity_reservations.
func (r *Region) Reservations(ctx context.Context, query selection.ReservationQuery) (*selection.ReservationList, error) {
	var all []*capacity.Reservation
	catalog := &capacity.Catalog{Region: r.name}
	tasks := []task{into(&all, func(ctx context.Context) ([]*capacity.Reservation, error) { return r.listReservations(ctx, "") })}
	// Offline, the error should speak of reservations and not of zones.
	if !r.offline() {
		tasks = append(tasks, into(&catalog.Zones, r.listZones))
	}
	if err := together(ctx, tasks...); err != nil {
		return nil, err
	}
	return query.List(all, catalog, r.now)
}
