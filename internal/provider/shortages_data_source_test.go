package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const (
	shortageCode  = "InsufficientInstanceCapacity"
	shortageGroup = "web-20260901120000000000000001"
	shortageTypes = "c5.large c6i.large m5.large m6i.large r5.large r6i.large"
)

func shortageAge(minutes int) time.Time {
	return awsfake.Now.Add(-time.Duration(minutes) * time.Minute)
}

func shortageMessage(instanceType string) string {
	return "We do not have sufficient " + instanceType + " capacity in the Availability Zone you requested (us-east-1a). Try choosing us-east-1b, us-east-1c."
}

// shortagesEverywhere gives each source a failure in us-east-1a, of a type of its own.
func shortagesEverywhere(r *awsfake.Region) {
	failed := func(group, message string, minutes int) awsfake.Activity {
		return awsfake.Activity{Group: group, Status: "Failed", Message: message, Start: shortageAge(minutes)}
	}
	r.Groups = []awsfake.AutoScalingGroup{{Name: shortageGroup}, {Name: "api"}}
	r.Activities = []awsfake.Activity{
		failed(shortageGroup, shortageMessage("c5.large"), 10),
		failed(shortageGroup, shortageMessage("c5.large"), 90),
		failed(shortageGroup, shortageMessage("m5.large"), 90),
		failed(shortageGroup, shortageMessage("r6i.large"), 15),
		failed(shortageGroup, "There is no Spot capacity available that matches your request.", 5),
		failed("api", shortageMessage("m5.large"), 10),
	}
	r.Instances = []awsfake.Instance{{
		ID: "i-1", InstanceType: "r6i.large", Zone: "us-east-1a", LaunchTime: shortageAge(12), Tags: map[string]string{"aws:autoscaling:groupName": shortageGroup},
	}}
	r.Fleets = []awsfake.Fleet{
		{ID: "fleet-1", Created: shortageAge(20), Errors: []awsfake.FleetLaunch{
			{InstanceType: "c6i.large", SubnetID: awsfake.SubnetID("use1-az6"), Lifecycle: "spot", Code: shortageCode, Message: "None left."},
		}},
		{ID: "fleet-2", Created: shortageAge(20), Errors: []awsfake.FleetLaunch{
			{InstanceType: "c6i.large", Zone: "us-east-1a", Lifecycle: "spot", Code: "MaxSpotInstanceCountExceeded", Message: "Too many."},
		}},
	}
	r.SpotRequests = []awsfake.SpotRequest{
		{ID: "sir-1", InstanceType: "m6i.large", Zone: "us-east-1a", Code: "capacity-not-available", Message: "None left.", Updated: shortageAge(40)},
	}
	r.Events = []awsfake.Event{
		{Name: "RunInstances", Time: shortageAge(50), Record: fmt.Sprintf(`{"errorCode":"Server.%s","errorMessage":%q}`, shortageCode, shortageMessage("r5.large"))},
		{Name: "CreateFleet", Time: shortageAge(55), Record: "{"},
	}
}

type shortageRow struct {
	Type         string `json:"instance_type"`
	Zone         string `json:"availability_zone"`
	Market       string `json:"capacity_type"`
	Subnet       string `json:"subnet_id"`
	Quota        string `json:"quota_class"`
	Reservation  string `json:"capacity_reservation_id"`
	LastSeen     string `json:"last_seen"`
	Code, Source string
}

func TestAccShortages_eachSource(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, shortageTypes, shortagesEverywhere)
	run := workspace.Apply(accountExample("data-sources/ec2capacity_shortages/data-source.tf") + accountBlocks("shortages", map[string]string{
		"prefix":  "autoscaling_group_names = [\"web-*\"]\nlookback = \"30m\"",
		"longer":  fmt.Sprintf("autoscaling_group_names = [%q]\nlookback = \"2 H\"", shortageGroup),
		"not_yet": `autoscaling_group_names = ["next"]`,
		"fleets":  `fleet_ids = ["fleet-1", " FLEET-2"]`,
		"spot":    "spot_requests = true",
		"trail":   "cloudtrail = true",
	})).Quiet()

	const group = "autoscaling_group:" + shortageGroup
	type report struct{ Shortages, Unattributed []shortageRow }
	none := []shortageRow{}
	renewed := shortageRow{Type: "c5.large", Zone: "us-east-1a", Code: shortageCode, Source: group, LastSeen: "2026-10-01T11:50:00Z"}
	vague := []shortageRow{{Code: shortageCode, Source: group, LastSeen: "2026-10-01T11:55:00Z"}}
	for name, want := range map[string]report{
		"web":     {none, none},
		"prefix":  {[]shortageRow{renewed}, vague},
		"longer":  {[]shortageRow{renewed, {Type: "m5.large", Zone: "us-east-1a", Code: shortageCode, Source: group, LastSeen: "2026-10-01T10:30:00Z"}}, vague},
		"not_yet": {none, none},
		"fleets": {[]shortageRow{
			{Type: "c6i.large", Market: "spot", Quota: "standard", Code: "MaxSpotInstanceCountExceeded", Source: "fleet:fleet-2", LastSeen: "2026-10-01T11:40:00Z"},
			{Type: "c6i.large", Market: "spot", Subnet: awsfake.SubnetID("use1-az6"), Code: shortageCode, Source: "fleet:fleet-1", LastSeen: "2026-10-01T11:40:00Z"},
		}, none},
		"spot": {[]shortageRow{{Type: "m6i.large", Zone: "us-east-1a", Market: "spot", Code: "capacity-not-available", Source: "spot_requests", LastSeen: "2026-10-01T11:20:00Z"}}, none},
		"trail": {
			[]shortageRow{{Type: "r5.large", Zone: "us-east-1a", Code: shortageCode, Source: "cloudtrail", LastSeen: "2026-10-01T11:10:00Z"}},
			[]shortageRow{{Code: "UnreadableRecord", Source: "cloudtrail", LastSeen: "2026-10-01T11:05:00Z"}},
		},
	} {
		acctest.Equal(t, name, acctest.Data[report](run, "ec2capacity_shortages."+name), want)
	}
	acctest.Equal(t, "output", acctest.Output[[]shortageRow](run, "shortages"), none)
}

func TestAccShortages_deniedIsNeverNoShortages(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, shortageTypes, shortagesEverywhere)
	sources := []struct{ argument, value, service, action string }{
		{"autoscaling_group_names", `["api"]`, "autoscaling", "DescribeScalingActivities"},
		{"autoscaling_group_names", `["web-*"]`, "autoscaling", "DescribeAutoScalingGroups"},
		{"fleet_ids", `["fleet-1"]`, "ec2", "DescribeFleets"},
		{"spot_requests", "true", "ec2", "DescribeSpotInstanceRequests"},
		{"cloudtrail", "true", "cloudtrail", "LookupEvents"},
	}
	var config string
	for _, s := range sources {
		fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: s.action})
		line := s.argument + " = " + s.value
		config += accountBlocks("shortages", map[string]string{s.action: line}) + accountBlocks("offerings", map[string]string{s.action: accountBlock("avoid_shortages", line)})
	}
	run := workspace.Plan(config)
	for _, s := range sources {
		line, denied := s.argument+" = "+s.value, "AWS denied "+s.service+":"+s.action+" in us-east-1"
		run.FailedWith("ec2capacity_shortages."+s.action, line, denied, "The argument "+s.argument+" needs it")
		run.FailedWith("ec2capacity_offerings."+s.action, line, denied, "The argument avoid_shortages."+s.argument+" needs it")
	}
}

func TestAccShortages_badInputFailsValidate(t *testing.T) {
	t.Parallel()
	bad := map[string][2]string{
		"shortages":    {`lookback = "43d"`, "longer than the limit"},
		"offerings":    {accountBlock("unavailable", `capacity_type = "spot"; until = "tomorrow"`), `"tomorrow" is not a time`},
		"reservations": {accountBlock("reservation_selector", "owner_id = 12345678901"), "12 digits"},
	}
	config := accountBlocks("shortages", map[string]string{"long": fmt.Sprintf("autoscaling_group_names = [%q]", strings.Repeat("*", 256)), "fleet": `fleet_ids = ["sfr-1"]`})
	for kind, c := range bad {
		config += accountBlocks(kind, map[string]string{"bad": c[0]})
	}
	run := acctest.New(t, acctest.Offline).Validate(config).FailedWith("at most 255 characters").FailedWith(`"sfr-1" is not an EC2 Fleet ID`)
	for _, c := range bad {
		run.FailedWith(c[1])
	}
}
