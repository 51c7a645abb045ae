package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// shortagePlace is us-east-1a and us-east-1b.
var shortagePlace = fmt.Sprintf("availability_zones = [\"use1-az6\", \"use1-az1\"]\nvpc_id = %q\n", awsfake.VPCID)

// offeringsLost applies each body on top of a base, and returns what each takes away from the base's offerings.
func offeringsLost(t *testing.T, workspace *acctest.Workspace, base string, bodies map[string]string) (map[string][]string, *acctest.Run) {
	t.Helper()
	blocks := lo.MapValues(bodies, func(body, _ string) string { return base + body })
	run := workspace.Apply(accountBlocks("offerings", lo.Assign(blocks, map[string]string{"base": base}))).Succeeded()
	return lo.MapValues(bodies, func(_, name string) []string {
		lost, gained := lo.Difference(accountPools(run.Offerings("base").Offerings), accountPools(run.Offerings(name).Offerings))
		acctest.Equal(t, "gained by "+name, gained, []string{})
		return lost
	}), run
}

func TestAccOfferingsShortages_unavailableAtEveryScope(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "c5.large m5.large", func(r *awsfake.Region) {
		r.SetSpotPrice("c5.large", "0.01")
		r.SetSpotPrice("m5.large", "0.02")
		r.Subnets = append(r.Subnets, awsfake.Subnet{ID: "subnet-spare", VPCID: awsfake.VPCID, ZoneID: "use1-az1", AvailableIPs: 9})
		r.Reservations = []capacity.Reservation{{ID: "cr-1", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 1, Available: 1}}
	})
	unavailable := func(body string) string { return accountBlock("unavailable", body) }
	const pool = `instance_type = " C5.Large"; availability_zone = "US-EAST-1A"; capacity_type = "SPOT";`
	lost, run := offeringsLost(t, workspace, shortagePlace+"capacity_types = [\"spot\", \"reserved\"]\n", map[string]string{
		"pool":        unavailable(pool),
		"until":       unavailable(pool + `until = "2026-10-01T12:00:01Z"`),
		"lapsed":      unavailable(pool + `until = "2026-10-01T14:00:00+02:00"`),
		"nulls":       unavailable(`instance_type = null; until = "2030-01-01T00:00:00Z"`),
		"family":      unavailable(`instance_type = "c5.*"`),
		"market":      unavailable(`capacity_type = "spot"`),
		"zone":        unavailable(`availability_zone = "use1-az6"`),
		"only_subnet": unavailable(fmt.Sprintf("subnet_id = %q", awsfake.SubnetID("use1-az6"))),
		"one_subnet":  unavailable(fmt.Sprintf("subnet_id = %q", awsfake.SubnetID("use1-az1"))),
		"reservation": unavailable(`capacity_reservation_id = "cr-1"`),
	})
	const c5a, c5b, m5a, m5b = "c5.large us-east-1a spot", "c5.large us-east-1b spot", "m5.large us-east-1a spot", "m5.large us-east-1b spot"
	acctest.Equal(t, "lost", lost, map[string][]string{
		"pool": {c5a}, "until": {c5a}, "lapsed": {}, "nulls": {}, "family": {c5b, c5a}, "market": {c5b, c5a, m5b, m5a},
		"zone": {c5a, m5a}, "only_subnet": {c5a, m5a}, "one_subnet": {}, "reservation": {"m5.large us-east-1b cr-1"},
	})
	acctest.Equal(t, "subnet", run.Offerings("one_subnet").Selected.SubnetID, "subnet-spare")
	acctest.Equal(t, "usable subnets", run.Offerings("one_subnet").UsableSubnetIDs, []string{awsfake.SubnetID("use1-az6"), "subnet-spare"})
	run.Warned("offerings.only_subnet", "us-east-1a (use1-az6) is marked unavailable")
}

func TestAccOfferingsShortages_impairedZoneAndFullSubnetCountUnnamed(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large", func(r *awsfake.Region) {
		r.Zone("us-east-1a").State = "impaired"
		r.Subnet(awsfake.SubnetID("use1-az1")).AvailableIPs = 0
	})
	run := workspace.Apply(accountBlocks("offerings", map[string]string{
		"web": fmt.Sprintf("vpc_id = %q\navailability_zones = [\"us-east-1a\", \"us-east-1b\", \"us-east-1c\"]", awsfake.VPCID),
	})).Succeeded().Warned("us-east-1a (use1-az6) is impaired").Warned("us-east-1b (use1-az1) has no usable subnet", awsfake.SubnetID("use1-az1"))
	acctest.Equal(t, "usable subnets", run.Offerings("web").UsableSubnetIDs, []string{awsfake.SubnetID("use1-az2")})

	workspace.Plan(accountBlocks("offerings", map[string]string{
		"impaired": `availability_zones = ["us-east-1a"]`,
		"full":     fmt.Sprintf("subnet_ids = [%q]", awsfake.SubnetID("use1-az1")),
		"typo":     accountBlock("unavailable", `availability_zone = "us-east-1z"`),
	})).
		FailedWith("offerings.impaired", "the zone is impaired in us-east-1a").
		FailedWith("offerings.full", "subnet_ids: no subnet is usable in us-east-1b").
		FailedWith("offerings.typo", `"us-east-1z" is not a zone`)
}

func TestAccOfferingsShortages_avoidsWhatEachSourceFinds(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, shortageTypes, shortagesEverywhere)
	avoid := func(body string) string { return accountBlock("avoid_shortages", body) }
	const anyZone = `zone_match = "any"`
	lost, run := offeringsLost(t, workspace, shortagePlace+"capacity_types = [\"spot\"]\nmin_instance_types = 0\nexplain = [\"c5.large\"]\n", map[string]string{
		"group":     avoid(`autoscaling_group_names = ["web-*"]`) + anyZone,
		"all_zones": avoid(`autoscaling_group_names = ["web-*"]`),
		"lapsed":    avoid(`autoscaling_group_names = ["web-*"]; lookback = "9m"`),
		"fleet":     avoid(`fleet_ids = ["fleet-1"]`) + anyZone,
		"quota":     avoid(`fleet_ids = ["fleet-2"]`),
		"spot":      avoid("spot_requests = true") + anyZone,
		"trail":     avoid(`cloudtrail = true; lookback = "25h"`) + anyZone,
	})
	for name, instanceType := range map[string]string{"group": "c5.large", "fleet": "c6i.large", "spot": "m6i.large", "trail": "r5.large"} {
		acctest.Equal(t, name, lost[name], []string{instanceType + " us-east-1a spot"})
	}
	acctest.Equal(t, "lapsed", lost["lapsed"], []string{})
	acctest.Equal(t, "lost to the quota", len(lost["quota"]), 2*len(strings.Fields(shortageTypes)))
	acctest.Equal(t, "lost under all zones", len(lost["all_zones"]), 2)
	acctest.Equal(t, "explanation", run.Offerings("all_zones").Explanations["c5.large"], "a launch failed recently in us-east-1a (use1-az6)")
	run.Warned("offerings.trail", "CloudTrail is read at most 24 hours back")
}
