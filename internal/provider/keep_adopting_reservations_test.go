package provider_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestAccKeepRunning_reservations(t *testing.T) {
	t.Parallel()
	const big = "m5.4xlarge"
	targets := map[string]func(*capacity.Reservation){
		"plain":     func(*capacity.Reservation) {},
		"windows":   func(r *capacity.Reservation) { r.Platform = capacity.Windows },
		"ubuntu":    func(r *capacity.Reservation) { r.Platform = "Ubuntu Pro" },
		"dedicated": func(r *capacity.Reservation) { r.Tenancy = capacity.DedicatedTenancy },
		"placed":    func(r *capacity.Reservation) { r.PlacementGroupARN = "arn:placement" },
		"block":     func(r *capacity.Reservation) { r.Type = capacity.CapacityBlock },
		"scheduled": func(r *capacity.Reservation) {
			r.Type, r.State, r.Start = capacity.CapacityBlock, "scheduled", awsfake.Now.Add(48*time.Hour)
		},
		"ending":  func(r *capacity.Reservation) { r.End = awsfake.Now.Add(48 * time.Hour) },
		"expired": func(r *capacity.Reservation) { r.State = "expired" },
	}
	template := func(name, more string) string {
		return accountBlock("keep", fmt.Sprintf("launch_template_name = %q; %s", name, more))
	}
	blocks := map[string]string{
		"listed_block": holdingNodeGroup("scheduled", ""), "listed_plain": holdingNodeGroup("plain", "switch_at_savings_percent = 5"),
		"unadopted_block": template("block", "adopt = false"),
		"asked_for":       `capacity_types = ["reserved", "on-demand"]` + template("expired", ""),
	}
	workspace, _ := accountWith(t, "c5.large c5.4xlarge "+big, func(r *awsfake.Region) {
		for name, change := range targets {
			reservation := reserveTwo(r, "cr-"+name, big)
			change(reservation)
			block := reservation.Type == capacity.CapacityBlock
			r.Templates = append(r.Templates, awsfake.LaunchTemplate{ID: "lt-" + name, Name: name, Versions: []capacity.TemplateVersion{
				{InstanceType: big, ReservationID: reservation.ID, MarketType: lo.Ternary(block, "capacity-block", "")},
			}})
			r.NodeGroups = append(r.NodeGroups, capacity.NodeGroup{
				Cluster: "main", Name: name, InstanceTypes: []string{big}, CapacityType: lo.Ternary(block, "CAPACITY_BLOCK", "ON_DEMAND"),
				Template: capacity.TemplateRef{Name: name, Version: "1"},
			})
			blocks[name] = template(name, "")
		}
	})
	blocks["ending"] = `min_reservation_life = "3d"` + blocks["ending"]
	run := workspace.Apply(offeringsByName(blocks)).Succeeded().Warned("cr-ending ends within min_reservation_life").
		Warned("offerings.unadopted_block", "on-demand instead of reserved", "capacity_types lacks reserved")
	want := lo.Assign(lo.MapValues(targets, func(_ func(*capacity.Reservation), name string) string { return "kept cr-" + name }), map[string]string{
		"expired": "repaired ", "asked_for": "repaired ", "unadopted_block": "repaired ", "listed_block": "kept cr-scheduled", "listed_plain": "kept cr-plain",
	})
	for name := range want {
		got := run.Offerings(name)
		acctest.Equal(t, name, got.KeepStatus+" "+got.Selected.ReservationID+" "+got.Selected.InstanceType, want[name]+" "+big)
	}
}

func TestAccKeepRunning_whereAGroupsReservationComesFrom(t *testing.T) {
	t.Parallel()
	const blocksARN = gpuGroupARN + "-blocks"
	m5 := []string{"m5.large"}
	ref := func(name string) capacity.TemplateRef { return capacity.TemplateRef{Name: name, Version: "1"} }
	groups := map[string]struct {
		awsfake.AutoScalingGroup
		want string
	}{
		"own_target":   {awsfake.AutoScalingGroup{Template: ref("first"), ReservationIDs: []string{"cr-second"}}, "reserved cr-second"},
		"own_template": {awsfake.AutoScalingGroup{Template: ref("first"), InstanceTypes: m5, OwnTemplates: map[string]capacity.TemplateRef{m5[0]: ref("second")}}, "reserved cr-second"},
		"spot":         {awsfake.AutoScalingGroup{Template: ref("group"), InstanceTypes: m5, SpotPercent: 100}, "spot "},
		"mixed":        {awsfake.AutoScalingGroup{Template: ref("group"), InstanceTypes: m5, SpotPercent: 50}, "reserved cr-first"},
		"next_block":   {awsfake.AutoScalingGroup{Template: ref("next")}, "reserved cr-next"},
	}
	workspace, _ := accountWith(t, "m5.large", func(r *awsfake.Region) {
		reserveTwo(r, "cr-first", m5[0]).Match = capacity.Targeted
		reserveTwo(r, "cr-second", m5[0]).Match = capacity.Targeted
		next := reserveTwo(r, "cr-next", m5[0])
		next.Type, next.State, next.Start = capacity.CapacityBlock, "scheduled", awsfake.Now.Add(48*time.Hour)
		ended := reserveTwo(r, "cr-ended", m5[0])
		ended.Type, ended.State = capacity.CapacityBlock, "expired"
		r.ReservationGroups = map[string][]string{gpuGroupARN: {"cr-first"}, blocksARN: {"cr-next"}}
		for name, version := range map[string]capacity.TemplateVersion{
			"first": {ReservationID: "cr-first"}, "second": {ReservationID: "cr-second"}, "group": {ReservationGroupARN: gpuGroupARN},
			"next": {ReservationGroupARN: blocksARN, MarketType: "capacity-block"}, "ended": {ReservationID: "cr-ended", MarketType: "capacity-block"},
		} {
			version.InstanceType = m5[0]
			r.Templates = append(r.Templates, awsfake.LaunchTemplate{ID: "lt-" + name, Name: name, Versions: []capacity.TemplateVersion{version}})
		}
		r.Groups = []awsfake.AutoScalingGroup{{Name: "ended", Template: ref("ended"), InstanceTypes: m5}}
		for name, g := range groups {
			g.Name = name
			r.Groups = append(r.Groups, g.AutoScalingGroup)
		}
	})
	run := workspace.Apply(offeringsByName(lo.SliceToMap(lo.Keys(groups), func(name string) (string, string) { return name, holdingGroup(name, "") }))).Quiet()
	for name, g := range groups {
		got := run.Offerings(name)
		acctest.Equal(t, name, got.KeepStatus+" "+got.Selected.CapacityType+" "+got.Selected.ReservationID, "kept "+g.want)
	}
	workspace.Plan(offeringsByName(map[string]string{"ended": holdingGroup("ended", "")})).FailedWith("No instance type matches")
}
