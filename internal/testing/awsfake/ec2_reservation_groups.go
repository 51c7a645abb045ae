package awsfake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func getReservationGroups(c *call) (string, *refusal) {
	id := c.Params.Get("CapacityReservationId")
	named := lo.FilterMap(c.view.Reservations, func(r capacity.Reservation, _ int) (reservation, bool) {
		return reservation{Reservation: r}, r.ID == id
	})
	_, missing := reservationByID.find(named, []string{id})
	if refused := cmp.Or(c.require("CapacityReservationId"), missing); refused != nil {
		return "", refused
	}
	p, refused := c.page(pageSizes{least: 1, most: 1000, usual: 1000}, func() listing {
		// A shared reservation can be in its owner's groups too, which the caller is not shown.
		arns := lo.Filter(lo.Keys(c.view.ReservationGroups), func(arn string, _ int) bool {
			return slices.Contains(c.view.ReservationGroups[arn], id) && strings.Contains(arn, ":"+c.server.account+":")
		})
		return listOf(shuffled(c.view, arns, func(arn string) string { return arn }), func(arn string) string {
			return element("item", text("groupArn", arn), text("ownerId", c.server.account))
		})
	})
	return p.xml("capacityReservationGroupSet", "nextToken"), refused
}
