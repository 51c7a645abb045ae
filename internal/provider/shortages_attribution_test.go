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

const shortageNoSpot = "There is no Spot capacity available that matches your request."

// shortagesFromTheField has one group or fleet for each way in which AWS words a failure.
func shortagesFromTheField(r *awsfake.Region) {
	const inZoneA = `{"Availability Zone":"us-east-1a"}`
	template := capacity.TemplateRef{ID: "lt-1", Version: "$Latest"}
	r.Templates = []awsfake.LaunchTemplate{{ID: "lt-1", Name: "spot", Versions: []capacity.TemplateVersion{{InstanceType: "m5.large", MarketType: "spot"}}}}
	fails := func(name, types, details, message string) {
		r.Groups = append(r.Groups, awsfake.AutoScalingGroup{
			Name: name, InstanceTypes: strings.Fields(types), Template: template, SubnetIDs: []string{awsfake.SubnetID("use1-az6"), awsfake.SubnetID("use1-az1")},
		})
		r.Activities = append(r.Activities, awsfake.Activity{
			Group: name, Status: "Failed", Details: details, Message: message + " Launching EC2 instance failed.", Start: shortageAge(5),
		})
	}
	const noVolumes = "We currently do not have sufficient c5.large capacity in zones with support for 'gp3' volumes."
	fails("unoffered", "c5.large m5.large", "", "Could not launch Spot Instances. InvalidFleetConfiguration - "+
		"Your requested instance type (c5.large) is not supported in your requested Availability Zone (us-east-1a).")
	fails("volumes", "c5.large m5.large", "", noVolumes)
	fails("one-type", "", inZoneA, shortageNoSpot)
	fails("two-types", "c5.large m5.large", inZoneA, shortageNoSpot)
	fails("quota", "c5.large m5.large", inZoneA, "You have requested more vCPU capacity than your current vCPU limit of 32 allows.")
	fails("eks-workers-1ec5a2b3-77aa-4c1d", "r5.large", "", shortageMessage("r5.large"))
	r.Activities = append(r.Activities, awsfake.Activity{Group: "unlisted", Status: "Failed", Message: noVolumes, Start: shortageAge(5)})

	const firstID, secondID = "cr-0aaaaaaaaaaaaaaaa", "cr-0bbbbbbbbbbbbbbbb"
	r.Templates = append(r.Templates,
		awsfake.LaunchTemplate{ID: "lt-2", Name: "first", Versions: []capacity.TemplateVersion{{ReservationID: firstID}}},
		awsfake.LaunchTemplate{ID: "lt-3", Name: "second", Versions: []capacity.TemplateVersion{{ReservationID: secondID}}})
	reservationIsFull := func(name, types string) *awsfake.AutoScalingGroup {
		fails(name, types, "", "Could not launch On-Demand Instances. ReservationCapacityExceeded - The requested reservation does not have sufficient compatible and available capacity.")
		group := &r.Groups[len(r.Groups)-1]
		group.Template.ID = "lt-2"
		return group
	}
	ownTemplate := map[string]capacity.TemplateRef{"m5.large": {ID: "lt-3", Version: "$Latest"}}
	reservationIsFull("two-templates", "c5.large m5.large").OwnTemplates = ownTemplate
	reservationIsFull("own-template", "m5.large").OwnTemplates = ownTemplate
	reservationIsFull("own-target", "c5.large m5.large").ReservationIDs = []string{secondID}
	reservationIsFull("two-targets", "c5.large m5.large").ReservationIDs = []string{firstID, secondID}

	fails("never-started", "r5.large", inZoneA, shortageMessage("r5.large"))
	r.Instances = append(r.Instances, awsfake.Instance{
		ID: "i-0a", InstanceType: "r5.large", Zone: "us-east-1a", State: "terminated", StateReason: "Server.InsufficientInstanceCapacity",
		LaunchTime: shortageAge(4), Tags: map[string]string{capacity.AutoScalingGroupTag: "never-started"},
	})

	spotError := func(instanceType, code, message string) awsfake.FleetLaunch {
		return awsfake.FleetLaunch{InstanceType: instanceType, Zone: "us-east-1a", Lifecycle: "spot", Code: code, Message: message}
	}
	const filler = "Failed to fulfill capacity. Please review errors in the response."
	r.Fleets = []awsfake.Fleet{
		{ID: "fleet-1", Created: shortageAge(5), Errors: []awsfake.FleetLaunch{
			spotError("c5.large", "RequestLimitExceeded", "Request limit exceeded."),
			spotError("m5.large", "UnfulfillableCapacity", filler), spotError("r5.large", "UnfulfillableCapacity", filler),
		}},
		{ID: "fleet-2", Created: shortageAge(5), Errors: []awsfake.FleetLaunch{
			spotError("c5.large", "SpotMaxPriceTooLow", "Your Spot request price of 0.001 is lower than the minimum required."),
		}},
		{ID: "fleet-3", Type: "maintain", SpotTarget: 2, History: []awsfake.FleetEvent{{
			Time: shortageAge(5), Type: "information", SubType: "launchSpecTemporarilyBlacklisted",
			Description: `Repeated errors have occurred processing the launch specification "r5.large, ami-0a, Linux/UNIX, us-east-1b while launching spot instance". ` +
				"It will not be retried for at least 13 minutes. Error message: " + shortageNoSpot,
		}}},
	}
}

// shortageFieldCases gives the rows that each source reports, and the offerings that avoiding them removes.
var shortageFieldCases = map[string]struct {
	source     string
	rows, lost []string
}{
	"throttled_fleet": {`fleet_ids = ["fleet-1"]`, []string{"unattributed UnfulfillableCapacity"}, nil},
	"price_cap":       {`fleet_ids = ["fleet-2"]`, []string{"unattributed SpotMaxPriceTooLow"}, nil},
	"wrapped":         {`fleet_ids = ["fleet-3"]`, []string{"r5.large us-east-1b spot"}, []string{"r5.large us-east-1b spot"}},
	"unoffered":       {`autoscaling_group_names = ["unoffered"]`, []string{"c5.large us-east-1a spot"}, []string{"c5.large us-east-1a spot"}},
	"one_type":        {`autoscaling_group_names = ["one-type"]`, []string{"m5.large us-east-1a spot"}, []string{"m5.large us-east-1a spot"}},
	"two_types":       {`autoscaling_group_names = ["two-types"]`, []string{"unattributed " + shortageCode}, nil},
	"generated_name":  {`autoscaling_group_names = ["eks-workers-*"]`, []string{"r5.large us-east-1a on-demand"}, []string{"r5.large us-east-1a on-demand"}},
	"inner_star":      {`autoscaling_group_names = ["*-workers-*-4c1d"]`, []string{"r5.large us-east-1a on-demand"}, []string{"r5.large us-east-1a on-demand"}},
	"never_started":   {`autoscaling_group_names = ["never-started"]`, []string{"r5.large us-east-1a on-demand"}, []string{"r5.large us-east-1a on-demand"}},
	"two_templates":   {`autoscaling_group_names = ["two-templates"]`, []string{"unattributed ReservationCapacityExceeded"}, nil},
	"two_targets":     {`autoscaling_group_names = ["two-targets"]`, []string{"unattributed ReservationCapacityExceeded"}, nil},
	"own_template":    {`autoscaling_group_names = ["own-template"]`, []string{"cr-0bbbbbbbbbbbbbbbb"}, nil},
	"own_target":      {`autoscaling_group_names = ["own-target"]`, []string{"cr-0bbbbbbbbbbbbbbbb"}, nil},
	"group_zones": {
		`autoscaling_group_names = ["volumes"]`,
		[]string{"c5.large us-east-1a on-demand", "c5.large us-east-1b on-demand"}, []string{"c5.large us-east-1a on-demand", "c5.large us-east-1b on-demand"},
	},
	"unknown_zones": {
		`autoscaling_group_names = ["unlisted"]`, []string{"c5.large"},
		[]string{"c5.large us-east-1a on-demand", "c5.large us-east-1b on-demand", "c5.large us-east-1a spot", "c5.large us-east-1b spot"},
	},
	"quota_class": {
		`autoscaling_group_names = ["quota"]`, []string{"on-demand standard"},
		lo.CrossJoinBy2([]string{"c5.large", "m5.large", "r5.large"}, []string{"us-east-1a", "us-east-1b"}, func(instanceType, zone string) string {
			return instanceType + " " + zone + " on-demand"
		}),
	},
}

func TestAccShortages_wordingsFromTheField(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "c5.large m5.large r5.large", shortagesFromTheField)
	sources := map[string]string{}
	for name, test := range shortageFieldCases {
		sources[name] = test.source
	}
	run := workspace.Apply(accountBlocks("shortages", sources)).Quiet()
	for name, test := range shortageFieldCases {
		report := acctest.Data[struct{ Shortages, Unattributed []shortageRow }](run, "ec2capacity_shortages."+name)
		var rows []string
		for _, row := range report.Shortages {
			rows = append(rows, strings.Join(lo.Compact([]string{row.Type, row.Zone, row.Market, row.Subnet, row.Quota, row.Reservation}), " "))
		}
		for _, row := range report.Unattributed {
			rows = append(rows, "unattributed "+row.Code)
		}
		acctest.Equal(t, name, rows, test.rows)
	}

	base := shortagePlace + "capacity_types = [\"spot\", \"on-demand\"]\nzone_match = \"any\"\n"
	lost, _ := offeringsLost(t, workspace, base, lo.MapValues(sources, func(source, _ string) string { return accountBlock("avoid_shortages", source) }))
	for name, test := range shortageFieldCases {
		acctest.Equal(t, "lost to "+name, lo.Keyify(lost[name]), lo.Keyify(test.lost))
	}
}

func TestAccShortages_deniedTemplateIsNamedInTheRow(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large", shortagesFromTheField)
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeLaunchTemplateVersions"})
	run := workspace.Apply(accountBlocks("shortages", map[string]string{"it": `autoscaling_group_names = ["one-type"]`})).Quiet()
	report := acctest.Data[struct{ Shortages, Unattributed []struct{ Message string } }](run, "ec2capacity_shortages.it")
	if len(report.Shortages) > 0 || !strings.Contains(fmt.Sprint(report.Unattributed), "AWS denied ec2:DescribeLaunchTemplateVersions") {
		t.Errorf("got %+v, want no shortage and a row that names the action", report)
	}
}
