package inventory

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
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

const outOfStock = "InsufficientInstanceCapacity"

var everyShortageSource = query.ShortageSources{
	AutoScalingGroupNames: []string{"web"}, FleetIDs: []string{"fleet-1", "fleet-2"}, SpotRequests: true, CloudTrail: true, Lookback: time.Hour,
}

func minutesAgo(minutes int) time.Time { return awsfake.Now.Add(-time.Duration(minutes) * time.Minute) }

func outOfStockText(instanceType string) string {
	return "We do not have sufficient " + instanceType + " capacity in the Availability Zone you requested (us-east-1a)."
}

func failedActivity(instanceType string, minutes int) awsfake.Activity {
	return awsfake.Activity{Group: "web", Status: "Failed", Message: outOfStockText(instanceType), Start: minutesAgo(minutes)}
}

func refusedLaunchEvent(instanceType string, minutes int) awsfake.Event {
	record := fmt.Sprintf(`{"errorCode":"Server.%s","errorMessage":%q}`, outOfStock, outOfStockText(instanceType))
	return awsfake.Event{Name: "RunInstances", Time: minutesAgo(minutes), Record: record}
}

// failEverywhere gives each source one failure, of a type of its own.
func failEverywhere(r *awsfake.Region) {
	r.Activities = []awsfake.Activity{failedActivity("c5.large", 10)}
	r.Fleets = []awsfake.Fleet{
		{ID: "fleet-1", Created: minutesAgo(20), Errors: []awsfake.FleetLaunch{
			{InstanceType: "c6i.large", SubnetID: "subnet-1", Lifecycle: "spot", Code: outOfStock, Message: "None left."},
		}},
		{ID: "fleet-2", Type: "maintain", History: []awsfake.FleetEvent{
			{Time: minutesAgo(30), Type: "information", SubType: "launchSpecUnusable", Description: outOfStockText("m5.large")},
		}},
	}
	r.SpotRequests = []awsfake.SpotRequest{
		{ID: "sir-1", InstanceType: "m6i.large", Zone: "use1-az2", Code: "capacity-not-available", Message: "None left.", Updated: minutesAgo(40)},
	}
	r.Events = []awsfake.Event{refusedLaunchEvent("r5.large", 50)}
}

func shortageRegion(t *testing.T, change func(*awsfake.Region), options ...awsfake.Option) (*Region, *awsfake.Server) {
	t.Helper()
	fake := awsfake.New(t, options...)
	fake.Update("us-east-1", change)
	client, err := awsapi.New(t.Context(), query.Connection{
		Region: "us-east-1", AccessKey: "made-up-key", SecretKey: "made-up-secret", Now: awsfake.Now, MaxRetries: new(int64(3)), MaxBackoff: time.Millisecond,
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull},
		Endpoints: query.Endpoints{EC2: fake.URL, AutoScaling: fake.URL, CloudTrail: fake.URL, STS: fake.URL},
	})
	if err != nil {
		t.Fatal(err)
	}
	return New(Options{Client: client}).Region("us-east-1"), fake
}

// expectShortTypes reads the shortages, and checks which types they name.
func expectShortTypes(t *testing.T, region *Region, sources query.ShortageSources, want ...capacity.Pattern) shortage.Report {
	t.Helper()
	report, err := region.Shortages(t.Context(), sources, "")
	if err != nil {
		t.Fatal(err)
	}
	if got := lo.Map(report.Shortages, func(s shortage.Shortage, _ int) capacity.Pattern { return s.InstanceType }); !slices.Equal(got, want) {
		t.Errorf("lookback %v: short types = %v, want %v", sources.Lookback, got, want)
	}
	return report
}

func TestShortages_everySource(t *testing.T) {
	t.Parallel()
	region, _ := shortageRegion(t, failEverywhere)
	got, err := region.Shortages(t.Context(), everyShortageSource, "")
	if err != nil {
		t.Fatal(err)
	}
	fromText := func(instanceType, source string, minutes int) shortage.Shortage {
		scope := capacity.Scope{InstanceType: capacity.Pattern(instanceType), Zone: "us-east-1a"}
		return shortage.Shortage{Scope: scope, Code: outOfStock, Message: outOfStockText(instanceType), Source: source, LastSeen: minutesAgo(minutes)}
	}
	want := shortage.Report{Shortages: []shortage.Shortage{
		fromText("c5.large", "autoscaling_group:web", 10),
		{
			Scope: capacity.Scope{InstanceType: "c6i.large", SubnetID: "subnet-1", CapacityType: capacity.Spot},
			Code:  outOfStock, Message: "None left.", Source: "fleet:fleet-1", LastSeen: minutesAgo(20),
		},
		fromText("m5.large", "fleet:fleet-2", 30),
		{
			Scope: capacity.Scope{InstanceType: "m6i.large", Zone: "use1-az2", CapacityType: capacity.Spot},
			Code:  "capacity-not-available", Message: "None left.", Source: "spot_requests", LastSeen: minutesAgo(40),
		},
		fromText("r5.large", "cloudtrail", 50),
	}}
	if diff := cmp.Diff(want.Shortages, got.Shortages); diff != "" || len(got.Unattributed) > 0 {
		t.Errorf("unattributed %v, shortages (-want +got):\n%s", got.Unattributed, diff)
	}
}

func TestShortages_laterSuccessesClear(t *testing.T) {
	t.Parallel()
	region, _ := shortageRegion(t, func(r *awsfake.Region) {
		failEverywhere(r)
		r.Activities = append(r.Activities, failedActivity("t3.large", 10))
		web := map[string]string{capacity.AutoScalingGroupTag: "web"}
		r.Instances = []awsfake.Instance{
			{ID: "i-1", InstanceType: "c5.large", Zone: "us-east-1a", LaunchTime: minutesAgo(5), Tags: web},
			{ID: "i-2", InstanceType: "t3.large", Zone: "us-east-1a", LaunchTime: minutesAgo(15), Tags: web},
			{ID: "i-3", InstanceType: "m5.large", Zone: "us-east-1a", LaunchTime: minutesAgo(5), Tags: map[string]string{capacity.FleetTag: "fleet-2"}},
		}
		r.Fleets = append(r.Fleets, awsfake.Fleet{ID: "fleet-3", Created: minutesAgo(5), Instances: []awsfake.FleetLaunch{
			{InstanceType: "c6i.large", SubnetID: "subnet-1", Lifecycle: "spot", InstanceIDs: []string{"i-4"}},
		}})
		r.SpotRequests = append(r.SpotRequests, awsfake.SpotRequest{
			ID: "sir-2", InstanceType: "m6i.large", Zone: "use1-az2", State: "active", Code: "fulfilled", InstanceID: "i-5", Updated: minutesAgo(5),
		})
		r.Events = append(r.Events, awsfake.Event{Name: "CreateFleet", Time: minutesAgo(5), Record: `{"responseElements":{"CreateFleetResponse":{"errorSet":"",
			"fleetInstanceSet":{"item":{"instanceType":"r5.large","launchTemplateAndOverrides":{"overrides":{"availabilityZone":"us-east-1a"}}}}}}}`})
	})
	sources := everyShortageSource
	sources.FleetIDs = []string{"fleet-1", "fleet-2", "fleet-3"}
	expectShortTypes(t, region, sources, "t3.large")
}

func TestShortages_callsOnlyWhatIsAskedFor(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		sources query.ShortageSources
		want    map[string]int
	}{
		"nothing":       {query.ShortageSources{}, map[string]int{}},
		"failing group": {query.ShortageSources{AutoScalingGroupNames: []string{"web", "web"}}, map[string]int{"DescribeScalingActivities": 1, "DescribeAutoScalingGroups": 1, "DescribeInstances": 1}},
		"missing group": {query.ShortageSources{AutoScalingGroupNames: []string{"later"}}, map[string]int{"DescribeScalingActivities": 1}},
		"instant fleet": {query.ShortageSources{FleetIDs: []string{"fleet-1", "fleet-1"}}, map[string]int{"DescribeFleets": 1}},
		"kept fleet":    {query.ShortageSources{FleetIDs: []string{"fleet-2"}}, map[string]int{"DescribeFleets": 1, "DescribeFleetHistory": 1, "DescribeInstances": 1}},
		"spot requests": {query.ShortageSources{SpotRequests: true}, map[string]int{"DescribeSpotInstanceRequests": 1}},
		"cloudtrail":    {query.ShortageSources{CloudTrail: true}, map[string]int{"LookupEvents": 2}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			region, fake := shortageRegion(t, failEverywhere, awsfake.WithTidyPaging())
			_, err := Each(t.Context(), lo.RangeFrom(11, 50), func(ctx context.Context, minutes int) (shortage.Report, error) {
				sources := test.sources
				sources.Lookback = time.Duration(minutes) * time.Minute
				return region.Shortages(ctx, sources, "")
			})
			if diff := cmp.Diff(test.want, fake.Counts()); err != nil || diff != "" {
				t.Errorf("50 reads: error %v, requests (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestShortages_lookbacksShareOneView(t *testing.T) {
	t.Parallel()
	region, fake := shortageRegion(t, func(r *awsfake.Region) {
		r.Activities = []awsfake.Activity{failedActivity("c5.large", 10), failedActivity("m5.large", 60), failedActivity("r5.large", 61), failedActivity("t3.large", 3000)}
	}, awsfake.WithTidyPaging())
	over := func(lookback time.Duration) query.ShortageSources {
		return query.ShortageSources{AutoScalingGroupNames: []string{"web"}, Lookback: lookback}
	}
	if expectShortTypes(t, region, over(5*time.Minute)); fake.Count("DescribeInstances") != 0 {
		t.Error("instances were read with nothing to clear")
	}
	fake.Update("us-east-1", func(r *awsfake.Region) { r.Activities = append(r.Activities, failedActivity("x1.16xlarge", 1)) })
	expectShortTypes(t, region, over(100*24*time.Hour), "c5.large", "m5.large", "r5.large", "t3.large")
	expectShortTypes(t, region, over(2*time.Hour), "c5.large", "m5.large", "r5.large")
	expectShortTypes(t, region, over(time.Hour), "c5.large", "m5.large")
	if got := fake.Count("DescribeScalingActivities"); got != 1 {
		t.Errorf("%d requests for one page", got)
	}
}

func TestShortages_failedCallIsAnError(t *testing.T) {
	t.Parallel()
	tests := []struct {
		action, argument string
		sources          query.ShortageSources
	}{
		{"autoscaling:DescribeScalingActivities", "autoscaling_group_names", everyShortageSource},
		{"ec2:DescribeInstances", "autoscaling_group_names", query.ShortageSources{AutoScalingGroupNames: []string{"web"}, Lookback: time.Hour}},
		{"ec2:DescribeInstances", "fleet_ids", query.ShortageSources{FleetIDs: []string{"fleet-2"}, Lookback: time.Hour}},
		{"ec2:DescribeFleets", "fleet_ids", everyShortageSource},
		{"ec2:DescribeFleetHistory", "fleet_ids", everyShortageSource},
		{"ec2:DescribeSpotInstanceRequests", "spot_requests", everyShortageSource},
		{"cloudtrail:LookupEvents", "cloudtrail", everyShortageSource},
	}
	for _, test := range tests {
		for _, kind := range []awsfake.FaultKind{awsfake.Denied, awsfake.ServerError, awsfake.TruncatedBody, awsfake.EmptyBody, awsfake.HTMLPage} {
			t.Run(test.action+" "+string(kind), func(t *testing.T) {
				t.Parallel()
				region, fake := shortageRegion(t, failEverywhere)
				_, operation, _ := strings.Cut(test.action, ":")
				fake.Inject(awsfake.Fault{Kind: kind, Action: operation})
				for block, argument := range map[string]string{"": test.argument, "avoid_shortages": "avoid_shortages." + test.argument} {
					_, err := region.Shortages(t.Context(), test.sources, block)
					fetch, _ := errors.AsType[*FetchError](err)
					call, _ := errors.AsType[*awsapi.Error](err)
					if fetch == nil || call == nil || fetch.Argument != argument || call.Action != test.action || (call.Failure == awsapi.Denied) != (kind == awsfake.Denied) {
						t.Errorf("got %#v, want a failure of %s for %s", err, test.action, argument)
					}
				}
			})
		}
	}
}

func TestShortages_badNames(t *testing.T) {
	t.Parallel()
	region, _ := shortageRegion(t, failEverywhere)
	for want, sources := range map[string]query.ShortageSources{
		`no fleet "fleet-9" in us-east-1`: {FleetIDs: []string{"fleet-9"}, Lookback: time.Hour},
	} {
		if _, err := region.Shortages(t.Context(), sources, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestShortages_offline(t *testing.T) {
	t.Parallel()
	_, err := New(Options{Now: awsfake.Now}).Region("us-east-1").Shortages(t.Context(), everyShortageSource, "")
	if !errors.Is(err, ErrOffline) {
		t.Errorf("got %v, want %v", err, ErrOffline)
	}
}

func TestShortages_cloudTrailPageBound(t *testing.T) {
	t.Parallel()
	const room = awsapi.MaxTrailPages * 50
	busy := func(events int) (*Region, *awsfake.Server) {
		return shortageRegion(t, func(r *awsfake.Region) {
			r.Events = append(slices.Repeat([]awsfake.Event{refusedLaunchEvent("c5.large", 10)}, events), refusedLaunchEvent("m5.large", 30), refusedLaunchEvent("r5.large", 90))
		}, awsfake.WithTidyPaging())
	}
	sources := query.ShortageSources{CloudTrail: true, Lookback: 2 * time.Hour}

	region, _ := busy(room - 1)
	if rows := expectShortTypes(t, region, sources, "c5.large", "m5.large", "r5.large").Unattributed; len(rows) != 0 {
		t.Errorf("a look-up that just fits gave %v", rows)
	}

	region, fake := busy(room)
	rows := expectShortTypes(t, region, sources, "c5.large").Unattributed
	if len(rows) != 1 || rows[0].Code != shortage.CodeTruncated || !rows[0].LastSeen.Equal(minutesAgo(10)) {
		t.Errorf("unattributed = %v, want where the look-up stopped", rows)
	}
	answered := lo.CountBy(fake.Requests(), func(r awsfake.Request) bool { return r.Status == http.StatusOK })
	if got, want := answered, awsapi.MaxTrailPages+2; got != want {
		t.Errorf("%d requests, want %d: the bound, and two slices of CreateFleet", got, want)
	}
	sources.Lookback = 5 * time.Minute
	if rows := expectShortTypes(t, region, sources).Unattributed; len(rows) != 0 {
		t.Errorf("a lookback that was read whole gave %v", rows)
	}
}

func TestShortages_busyGroupOverSixWeeks(t *testing.T) {
	t.Parallel()
	const perDay = 200
	region, fake := shortageRegion(t, func(r *awsfake.Region) {
		r.Activities = lo.Times(42*perDay, func(i int) awsfake.Activity { return failedActivity("c5.large", i*24*60/perDay) })
	}, awsfake.WithTidyPaging())
	rows := expectShortTypes(t, region, query.ShortageSources{AutoScalingGroupNames: []string{"web"}, Lookback: 42 * 24 * time.Hour}, "c5.large").Unattributed
	if len(rows) != 1 || rows[0].Code != shortage.CodeTruncated {
		t.Errorf("unattributed = %v, want where reading stopped", rows)
	}
	if got := fake.Count("DescribeScalingActivities"); got != MaxActivityPages {
		t.Errorf("%d requests, want %d", got, MaxActivityPages)
	}
}

func TestShortages_cloudTrailWindowBound(t *testing.T) {
	t.Parallel()
	region, _ := shortageRegion(t, func(r *awsfake.Region) {
		r.Events = []awsfake.Event{refusedLaunchEvent("c5.large", 23*60), refusedLaunchEvent("m5.large", 25*60), {Name: "CreateFleet", Record: "{"}}
	})
	for lookback, want := range map[time.Duration][]string{
		24 * time.Hour: {shortage.CodeUnreadable},
		48 * time.Hour: {shortage.CodeTruncated, shortage.CodeUnreadable},
	} {
		rows := expectShortTypes(t, region, query.ShortageSources{CloudTrail: true, Lookback: lookback}, "c5.large").Unattributed
		if got := lo.Map(rows, func(row shortage.Unattributed, _ int) string { return row.Code }); !slices.Equal(got, want) {
			t.Errorf("lookback %v: unattributed = %v, want codes %v", lookback, rows, want)
		}
	}
}

func TestShortages_messagesHoldNoKeys(t *testing.T) {
	t.Parallel()
	region, _ := shortageRegion(t, func(r *awsfake.Region) {
		r.Activities = []awsfake.Activity{failedActivity("c5.large", 1)}
		r.Activities[0].Message += " made-up-secret"
	})
	report := expectShortTypes(t, region, query.ShortageSources{AutoScalingGroupNames: []string{"web"}, Lookback: time.Hour}, "c5.large")
	if text := fmt.Sprint(report); strings.Contains(text, "made-up-secret") {
		t.Errorf("report = %s", text)
	}
}
