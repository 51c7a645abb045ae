package inventory

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const noSpotText = "There is no Spot capacity available that matches your request."

var (
	webGroupOnly = query.ShortageSources{AutoScalingGroupNames: []string{"web"}, Lookback: time.Hour}
	spotTemplate = capacity.TemplateRef{ID: "lt-1", Version: "1"}
	spotInZoneA  = capacity.Scope{InstanceType: "m5.large", Zone: "us-east-1a", CapacityType: capacity.Spot}
)

// spotGroupFails makes a group whose type and market only its template knows.
func spotGroupFails(messages ...string) func(*awsfake.Region) {
	return func(r *awsfake.Region) {
		r.Templates = []awsfake.LaunchTemplate{{ID: "lt-1", Name: "web", Versions: []capacity.TemplateVersion{
			{InstanceType: "m5.large", MarketType: "spot"}, {InstanceType: "m5.large", ReservationID: "cr-1"},
		}}}
		r.Groups = []awsfake.AutoScalingGroup{{Name: "web", Template: spotTemplate}}
		r.Activities = lo.Map(messages, func(message string, _ int) awsfake.Activity {
			return awsfake.Activity{Group: "web", Status: "Failed", Message: message, Details: `{"Availability Zone":"us-east-1a"}`, Start: minutesAgo(5)}
		})
	}
}

func expectScopes(t *testing.T, region *Region, sources query.ShortageSources, want ...capacity.Scope) shortage.Report {
	t.Helper()
	report, err := region.Shortages(t.Context(), sources, "")
	if err != nil {
		t.Fatal(err)
	}
	if got := lo.Map(report.Shortages, func(s shortage.Shortage, _ int) capacity.Scope { return s.Scope }); !slices.Equal(got, want) {
		t.Errorf("scopes = %+v, want %+v", got, want)
	}
	return report
}

func TestShortages_definitionIsReadOnlyWhenNeeded(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		message           string
		ownTypes          []string
		groups, templates int
	}{
		"the message is enough": {"Could not launch Spot Instances. " + outOfStockText("m5.large"), nil, 0, 0},
		"the group is enough":   {noSpotText, []string{"m5.large"}, 1, 0},
		"the template too":      {noSpotText, nil, 1, 1},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			region, fake := shortageRegion(t, func(r *awsfake.Region) {
				spotGroupFails(test.message)(r)
				r.Groups[0].InstanceTypes = test.ownTypes
			}, awsfake.WithTidyPaging())
			expectScopes(t, region, webGroupOnly, spotInZoneA)
			expectScopes(t, region, webGroupOnly, spotInZoneA)
			if groups, templates := fake.Count("DescribeAutoScalingGroups"), fake.Count("DescribeLaunchTemplateVersions"); groups != test.groups || templates != test.templates {
				t.Errorf("%d requests for groups and %d for templates, want %d and %d", groups, templates, test.groups, test.templates)
			}
		})
	}
}

func TestShortages_unreadableDefinition(t *testing.T) {
	t.Parallel()
	fails := spotGroupFails(noSpotText, outOfStockText("c5.large"))
	fromMessage := capacity.Scope{InstanceType: "c5.large", Zone: "us-east-1a"}
	for _, action := range []string{"autoscaling:DescribeAutoScalingGroups", "ec2:DescribeLaunchTemplateVersions"} {
		_, operation, _ := strings.Cut(action, ":")
		t.Run("denied "+action, func(t *testing.T) {
			region, fake := shortageRegion(t, fails)
			fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: operation})
			if rows := expectScopes(t, region, webGroupOnly, fromMessage).Unattributed; len(rows) != 1 || !strings.HasPrefix(rows[0].Message, noSpotText+" (AWS denied "+action) {
				t.Errorf("unattributed = %+v, want one row that names the action", rows)
			}
		})
		t.Run("outage of "+action, func(t *testing.T) {
			region, fake := shortageRegion(t, fails)
			fake.Inject(awsfake.Fault{Kind: awsfake.ServerError, Action: operation})
			_, err := region.Shortages(t.Context(), webGroupOnly, "")
			if call, _ := errors.AsType[*awsapi.Error](err); call == nil || call.Action != action {
				t.Errorf("got %v, want a failure of %s", err, action)
			}
		})
	}
	for name, remove := range map[string]func(*awsfake.Region){
		"deleted group":        func(r *awsfake.Region) { r.Groups = nil },
		"deleted template":     func(r *awsfake.Region) { r.Templates = nil },
		"deleted version":      func(r *awsfake.Region) { r.Groups[0].Template.Version = "7" },
		"launch configuration": func(r *awsfake.Region) { r.Groups[0].Template = capacity.TemplateRef{} },
	} {
		t.Run(name, func(t *testing.T) {
			region, fake := shortageRegion(t, fails)
			fake.Update("us-east-1", remove)
			if rows := expectScopes(t, region, webGroupOnly, fromMessage).Unattributed; len(rows) != 1 || rows[0].Message != noSpotText {
				t.Errorf("unattributed = %+v, want the message as it is", rows)
			}
		})
	}
}

func TestShortages_groupThatChangedItsType(t *testing.T) {
	t.Parallel()
	region, _ := shortageRegion(t, func(r *awsfake.Region) {
		spotGroupFails(noSpotText)(r)
		r.Instances = []awsfake.Instance{{
			ID: "i-1", InstanceType: "c5.large", Zone: "us-east-1b", LaunchTime: minutesAgo(30), Tags: map[string]string{capacity.AutoScalingGroupTag: "web"},
		}}
	})
	if rows := expectScopes(t, region, webGroupOnly).Unattributed; len(rows) != 1 {
		t.Errorf("unattributed = %+v, want the failure, which may have been c5.large's", rows)
	}
}

func TestShortages_fleetDefinition(t *testing.T) {
	t.Parallel()
	maintained := func(overrides ...awsfake.FleetOverride) awsfake.Fleet {
		return awsfake.Fleet{
			Type: "maintain", SpotTarget: 1, Configs: []awsfake.FleetConfig{{Template: spotTemplate, Overrides: overrides}},
			History: []awsfake.FleetEvent{{Time: minutesAgo(5), Type: "information", SubType: "launchSpecUnusable", Description: noSpotText}},
		}
	}
	reserved := capacity.TemplateRef{Name: "web", Version: "2"}
	tests := map[string]struct {
		fleet awsfake.Fleet
		want  []capacity.Scope
	}{
		"one override":         {maintained(awsfake.FleetOverride{InstanceType: "m5.large", Zone: "us-east-1a"}), []capacity.Scope{spotInZoneA}},
		"type in the template": {maintained(awsfake.FleetOverride{Zone: "us-east-1a"}), []capacity.Scope{spotInZoneA}},
		"two types":            {maintained(awsfake.FleetOverride{Zone: "us-east-1a"}, awsfake.FleetOverride{InstanceType: "c5.large", Zone: "us-east-1a"}), nil},
		"requirements":         {maintained(awsfake.FleetOverride{Zone: "us-east-1a", AttributeBased: true}), nil},
		"placement group":      {maintained(awsfake.FleetOverride{Zone: "us-east-1a", PlacementGroup: "hpc"}), nil},
		"the error's own template": {awsfake.Fleet{
			OnDemandTarget: 1, Configs: []awsfake.FleetConfig{{Template: spotTemplate}, {Template: reserved}},
			Errors: []awsfake.FleetLaunch{{Template: reserved, Zone: "us-east-1a", Code: "ReservationCapacityExceeded"}},
		}, []capacity.Scope{{ReservationID: "cr-1"}}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			region, _ := shortageRegion(t, func(r *awsfake.Region) {
				spotGroupFails()(r)
				test.fleet.ID = "fleet-1"
				r.Fleets = []awsfake.Fleet{test.fleet}
			})
			report := expectScopes(t, region, query.ShortageSources{FleetIDs: []string{"fleet-1"}, Lookback: time.Hour}, test.want...)
			if len(report.Shortages)+len(report.Unattributed) != 1 {
				t.Errorf("report = %+v, want the failure once", report)
			}
		})
	}
}

func TestShortages_starIsAnyText(t *testing.T) {
	t.Parallel()
	region, _ := shortageRegion(t, func(r *awsfake.Region) {
		for name, instanceType := range map[string]string{
			"eks-workers-1ec5a2b3-77aa": "c5.large", "stack-Workers-1QX9Z": "m5.large", "eks-system-2f": "r5.large", "eks-workers-old": "t3.large",
			"web-20261001000000000000000001": "m6i.large", "web-api": "c6i.large", "web-api-20261001000000000000000001": "r6i.large",
		} {
			activity := failedActivity(instanceType, 5)
			activity.Group = name
			r.Activities = append(r.Activities, activity)
			r.Groups = append(r.Groups, awsfake.AutoScalingGroup{Name: name, Status: lo.Ternary(name == "eks-workers-old", "Delete in progress", "")})
		}
	})
	names := []string{"next-*", "eks-workers-*", "*-Workers-*", "EKS-*", "next-*", "later", "web-*"}
	report := expectShortTypes(t, region, query.ShortageSources{AutoScalingGroupNames: names, Lookback: time.Hour}, "c5.large", "m5.large", "m6i.large")
	if diff := cmp.Diff([]string{"EKS-*", "next-*"}, report.UnmatchedGroupPatterns); diff != "" {
		t.Errorf("unmatched (-want +got):\n%s", diff)
	}
}
