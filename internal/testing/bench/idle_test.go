//go:build bench && unix

package bench

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func (s *session) idleCost(b *testing.B) {
	const (
		reservations, teams = 5000, 50
		groupARN            = "arn:aws:resource-groups:us-east-1:123456789012:group/web"
	)
	platforms := []capacity.Platform{capacity.Linux, capacity.Windows, capacity.RHEL}
	fake := newFake(b)
	fake.Update(region, func(r *awsfake.Region) {
		names := capacity.Names(capacity.Matching([]string{"m5.*large", "c5.*large", "r5.*large"}, r.Catalog().Types))
		r.Reservations = lo.Times(reservations, func(i int) capacity.Reservation {
			return capacity.Reservation{
				ID: fmt.Sprintf("cr-%017x", i), InstanceType: names[i/len(platforms)%len(names)], Platform: platforms[i%len(platforms)],
				ZoneID: "use1-az1", Total: 4, Available: 1, Tags: map[string]string{"team": fmt.Sprint(i % teams)},
			}
		})
		r.ReservationGroups = map[string][]string{groupARN: {r.Reservations[0].ID, r.Reservations[1].ID}}
	})
	idle := &plan{name: "Idle cost of 5,000 reservations of three platforms", plugin: s.ours, fake: fake, rounds: 1,
		config: `data "ec2capacity_reservations" "all" { include_prices = true }`}
	grouped := &plan{name: "A group, among the 100 with a tag", plugin: s.ours, fake: fake, rounds: 1, config: fmt.Sprintf(`
	  data "ec2capacity_reservations" "web" {
	    reservation_selector {
	      resource_group_arn = %q
	      tags               = { team = "0" }
	    }
	  }
	  output "answer" { value = data.ec2capacity_reservations.web.ids }`, groupARN)}
	s.race(b, grouped, idle)
	if len(grouped.answer(b)) != 1 || strings.Contains(string(idle.state), `"idle_cost_per_hour": null`) {
		b.Fatalf("the group has %v, or the idle cost is null", grouped.answer(b))
	}
	// The log holds the last run, which is that of the idle cost.
	firstPages := lo.CountBy(fake.Requests("GetProducts"), func(r awsfake.Request) bool { return r.Page == 1 && r.Status == http.StatusOK })
	s.report.atMost("Idle cost: reads of each price list", ratio(firstPages, len(platforms)), 1)
	s.report.atMost("A group among 100: calls for groups", float64(grouped.actions["GetGroupsForCapacityReservation"]), reservations/teams)
}
