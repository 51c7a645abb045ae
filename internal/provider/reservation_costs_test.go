package provider_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const gpuGroupARN = "arn:aws:resource-groups:us-east-1:123456789012:group/gpus"

type idleCosts struct {
	IDs       []string
	Available int                     `json:"available_instance_count"`
	Total     *json.Number            `json:"idle_cost_per_hour"`
	ByID      map[string]*json.Number `json:"idle_cost_by_id"`
	Currency  string
}

func idleCostsOf(run *acctest.Run, name string) idleCosts {
	return acctest.Data[idleCosts](run, "ec2capacity_reservations."+name)
}

// reserveTwo adds a reservation with two free instances of four, and returns it for changes.
func reserveTwo(r *awsfake.Region, id, instanceType string) *capacity.Reservation {
	r.Reservations = append(r.Reservations, capacity.Reservation{ID: id, InstanceType: instanceType, ZoneID: "use1-az1", Total: 4, Available: 2})
	return &r.Reservations[len(r.Reservations)-1]
}

func TestAccReservations_idleCost(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large c5.large", func(r *awsfake.Region) {
		r.OnDemand[capacity.Windows]["m5.large"], r.Dedicated[capacity.Linux]["m5.large"] = decimal.New(2, -1), decimal.New(3, -1)
		r.RemovePrices("c5.large")
		reserveTwo(r, "cr-linux", "m5.large").End = awsfake.Now.Add(time.Hour)
		reserveTwo(r, "cr-windows", "m5.large").Platform = capacity.Windows
		reserveTwo(r, "cr-dedicated", "m5.large").Tenancy = capacity.DedicatedTenancy
		reserveTwo(r, "cr-block", "m5.large").Type = capacity.CapacityBlock
		reserveTwo(r, "cr-expired", "m5.large").State = "expired"
		reserveTwo(r, "cr-unpriced", "c5.large")
		clear(r.OnDemand[capacity.SUSE])
		reserveTwo(r, "cr-suse", "c5.large").Platform = capacity.SUSE
		reserveTwo(r, "cr-ubuntu", "c5.large").Platform = "Ubuntu Pro"
	})
	blocks := map[string]string{"plain": "", "all": "include_prices = true\ninclude_unusable = true", "m5": "include_prices = true\n" + `instance_types = ["m5.*"]`}
	blocks["unusable"] = blocks["m5"] + "\n" + `platform = "linux"` + "\n" + `min_reservation_life = "7d"`
	run := workspace.Apply(accountBlocks("reservations", blocks)).Quiet()
	cost := func(text json.Number) *json.Number { return &text }
	all, m5, plain := idleCostsOf(run, "all"), idleCostsOf(run, "m5"), idleCostsOf(run, "plain")
	acctest.Equal(t, "by ID", all.ByID, map[string]*json.Number{
		"cr-linux": cost("0.192"), "cr-windows": cost("0.4"), "cr-dedicated": cost("0.6"), "cr-block": cost("0"), "cr-expired": cost("0"),
		"cr-unpriced": nil, "cr-suse": nil, "cr-ubuntu": nil,
	})
	acctest.Equal(t, "totals", []*json.Number{all.Total, m5.Total, plain.Total}, []*json.Number{nil, cost("1.192"), nil})
	acctest.Equal(t, "for Linux, with one that ends too soon to be listed", idleCostsOf(run, "unusable").Total, cost("0.792"))
	acctest.Equal(t, "currencies", m5.Currency+plain.Currency, "USD")

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "GetProducts"})
	workspace.Plan(accountBlocks("reservations", blocks)).FailedWith("pricing:GetProducts", "include_prices")
}

func TestAccReservations_groups(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large c5.large r5.large", func(r *awsfake.Region) {
		reserveTwo(r, "cr-1", "m5.large")
		reserveTwo(r, "cr-2", "m5.large")
		reserveTwo(r, "cr-3", "m5.large")
		reserveTwo(r, "cr-4", "m5.large").State = "expired"
		reserveTwo(r, "cr-5", "r5.large")
		r.ReservationGroups = map[string][]string{gpuGroupARN: {"cr-2", "cr-3", "cr-4", "cr-5"}}
		r.Templates = []awsfake.LaunchTemplate{{
			ID: "lt-00000000000000001", Name: "web", Versions: []capacity.TemplateVersion{{InstanceType: "m5.large", ReservationGroupARN: gpuGroupARN}},
		}}
	})
	selector := accountBlock("reservation_selector", fmt.Sprintf("resource_group_arn = %q", gpuGroupARN))
	const m5, wanted = `allowed_instance_types = ["m5.*", "c5.*"]`, "\n" + `capacity_types = ["reserved", "on-demand"]`
	config := accountBlocks("reservations", map[string]string{"members": `instance_types = ["m5.large"]` + selector}) + offeringsByName(map[string]string{
		"selected":   m5 + wanted + selector + accountBlock("keep", `launch_template_name = "web"`),
		"unselected": m5 + wanted + accountBlock("keep", `launch_template_name = "web"`),
		"adopted":    m5 + accountBlock("keep", `launch_template_name = "web"`),
	})
	workspace.Plan(config).Quiet()
	acctest.Equal(t, "calls, for the three that nothing else rules out", fake.Count("GetGroupsForCapacityReservation"), 3)
	run := workspace.Apply(config).Quiet()
	acctest.Equal(t, "members", idleCostsOf(run, "members").IDs, []string{"cr-2", "cr-3"})
	for _, name := range []string{"selected", "unselected", "adopted"} {
		acctest.Equal(t, name, run.Offerings(name).KeepStatus+" "+run.Offerings(name).Selected.ReservationID, "kept cr-2")
	}

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "GetGroupsForCapacityReservation"})
	workspace.Plan(config).FailedWith("reservations.members", "ec2:GetGroupsForCapacityReservation", "reservation_selector", "resource_group_arn")
	run = workspace.Apply(offeringsByName(map[string]string{"it": m5 + wanted + accountBlock("keep", `launch_template_name = "web"`)})).Succeeded().
		Warned("Cannot tell which reservations are in", "ec2:GetGroupsForCapacityReservation")
	acctest.Equal(t, "under a policy without that action", run.Offerings("it").KeepStatus, "kept")
}

func TestAccReservations_groupThatIsFullOrElsewhere(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large c5.large", func(r *awsfake.Region) {
		reserveTwo(r, "cr-1", "m5.large").Available = 1
		r.ReservationGroups = map[string][]string{gpuGroupARN: {"cr-1"}}
		r.Templates = []awsfake.LaunchTemplate{{
			ID: "lt-00000000000000001", Name: "web", Versions: []capacity.TemplateVersion{{InstanceType: "m5.large", ReservationGroupARN: gpuGroupARN}},
		}}
	})
	const wanted = `capacity_types = ["reserved", "on-demand"]`
	elsewhere := accountBlock("reservation_selector", `resource_group_arn = "arn:aws:resource-groups:us-west-2:123456789012:group/gpus"`)
	run := workspace.Apply(accountBlocks("reservations", map[string]string{"elsewhere": elsewhere})+offeringsByName(map[string]string{
		"elsewhere": wanted + elsewhere,
		"with_spot": "target_capacity = 4\n" + `capacity_types = ["reserved", "spot", "on-demand"]` + accountBlock("keep", `launch_template_name = "web"`),
		"full":      "target_capacity = 4" + accountBlock("keep", `launch_template_name = "web"`),
	})).Succeeded().
		Warned("reservations.elsewhere", "group/gpus is not in us-east-1").Warned("offerings.elsewhere", "group/gpus is not in us-east-1").
		Warned("offerings.full", "has outgrown its reservation group", "room for 1 of 4", "the rest on-demand")
	full := run.Offerings("full")
	acctest.Equal(t, "status and cost of three m5.large, although c5.large is cheaper", full.KeepStatus+" "+full.CostPerHour.String(), "kept 0.288")
	acctest.Equal(t, "although spot is cheaper", run.Offerings("with_spot").CostPerHour, "0.288")
}

func TestAccReservations_launchTimeAndLife(t *testing.T) {
	t.Parallel()
	nextWeek := awsfake.Now.Add(7 * 24 * time.Hour)
	workspace, _ := accountWith(t, "m5.large c5.large r5.large", func(r *awsfake.Region) {
		block := reserveTwo(r, "cr-block", "r5.large")
		block.Type, block.State, block.Start, block.End = capacity.CapacityBlock, "scheduled", nextWeek, nextWeek.Add(48*time.Hour)
		reserveTwo(r, "cr-ending", "m5.large").End = awsfake.Now.Add(10 * time.Minute)
	})
	at := func(moment time.Time) string { return fmt.Sprintf("launch_time = %q\n", moment.Format(time.RFC3339)) }
	const wanted = `capacity_types = ["reserved", "on-demand"]` + "\n"
	block := wanted + accountBlock("reservation_selector", `id = "cr-block"`)
	run := workspace.Apply(accountBlocks("reservations", map[string]string{"now": "", "then": at(nextWeek), "lasting": at(nextWeek) + `min_reservation_life = "3d"`})+
		offeringsByName(map[string]string{
			"block": at(nextWeek) + block, "early": at(nextWeek.Add(-time.Second)) + block, "ending": wanted, "lasting": wanted + `min_reservation_life = "1h"`,
		})).Succeeded().
		Warned("offerings.early", "cr-block begins at 2026-10-08T12:00:00Z, after launch_time").
		Warned("offerings.ending", "Reservation cr-ending ends within a day", "2026-10-01T12:10:00Z", "min_reservation_life")
	for name, want := range map[string]string{"now": "[cr-ending] 2", "then": "[cr-block] 4", "lasting": "[] 0"} {
		acctest.Equal(t, name, fmt.Sprint(idleCostsOf(run, name).IDs, idleCostsOf(run, name).Available), want)
	}
	for name, want := range map[string]string{"block": "cr-block", "early": "", "ending": "cr-ending", "lasting": ""} {
		acctest.Equal(t, name, run.Offerings(name).Selected.ReservationID, want)
	}
}

func TestAccOfferings_idleTargetedReservationAndReservedInstance(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large c5.large", func(r *awsfake.Region) {
		reserveTwo(r, "cr-idle", "m5.large").Match = capacity.Targeted
		reserveTwo(r, "cr-other", "c5.large").Match = capacity.Targeted
		block := reserveTwo(r, "cr-block", "c5.large")
		block.Match, block.Type = capacity.Targeted, capacity.CapacityBlock
	})
	const m5 = `allowed_instance_types = ["m5.large"]` + "\n"
	run := workspace.Apply(offeringsByName(map[string]string{
		"idle":      m5 + `capacity_types = ["reserved", "on-demand"]`,
		"block":     `allowed_instance_types = ["c5.large"]` + "\n" + `capacity_types = ["reserved", "on-demand"]`,
		"spread":    "target_capacity = 8" + accountBlock("discount", `percent = 100; up_to_vcpus = 8; instance_types = ["m5.*"]`),
		"shared":    "target_capacity = 8" + accountBlock("discount", "percent = 100; up_to_vcpus = 12"),
		"committed": m5 + "target_capacity = 500" + accountBlock("discount", "percent = 100; up_to_vcpus = 2"),
	})).Succeeded().Warned("Targeted reservation cr-idle sits idle", "cr-idle has 2 free m5.large in use1-az1. A targeted").
		Warned("offerings.block", "cr-block has 2 free c5.large in use1-az1. It is of type capacity-block")
	spreadOf := func(name string) json.Number {
		return acctest.Data[struct {
			Cost json.Number `json:"spread_cost_per_hour"`
		}](run, "ec2capacity_offerings."+name).Cost
	}
	acctest.Equal(t, "four free m5.large and four c5.large", spreadOf("spread"), "0.34")
	acctest.Equal(t, "six free over both types, and two m5.large", spreadOf("shared"), "0.192")
	acctest.Equal(t, "the cost of 499 instances", run.Offerings("committed").CostPerHour, "47.904")
}

func TestAccReservations_validateRules(t *testing.T) {
	t.Parallel()
	blocks := map[string]string{
		"arn":  accountBlock("reservation_selector", `resource_group_arn = "arn:aws:ec2:us-east-1:123456789012:capacity-reservation/cr-1"`),
		"time": `launch_time = "next week"`, "life": `min_reservation_life = "-1d"`, "months": `min_reservation_life = "3M"`,
	}
	run := acctest.New(t, acctest.Offline).Validate(accountBlocks("reservations", blocks) + offeringsByName(blocks)).
		FailedWith("is not the ARN of a resource group").FailedWith("Invalid launch_time").FailedWith("Invalid min_reservation_life").FailedWith("months or minutes")
	acctest.Equal(t, "errors", len(run.Errors), 2*len(blocks))
}

func TestAccShortages_patternThatMatchesNothingWarns(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large", nil)
	const names = `autoscaling_group_names = ["eks-workers-*"]`
	workspace.Plan(accountBlocks("shortages", map[string]string{"a": names})+offeringsByName(map[string]string{"b": accountBlock("avoid_shortages", names)})).Succeeded().
		Warned("shortages.a", `No Auto Scaling group in us-east-1 matches "eks-workers-*"`).Warned("offerings.b", "eks-workers-*")
}
