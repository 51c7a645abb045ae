package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// faultTarget is an action, and a read whose answer rests on it.
type faultTarget struct {
	action string
	paged  bool
	read   faultRead
}

// faultTargets covers EC2's XML, Auto Scaling's XML, and the JSON and REST services.
func faultTargets() []faultTarget {
	nodeGroup := query.Keep{Kind: capacity.NodeGroupKind, Cluster: "main", Name: "web-*"}
	return []faultTarget{
		{"DescribeInstanceTypes", true, listingRead(wholeCatalog)},
		{"DescribeInstanceTypeOfferings", true, listingRead(wholeCatalog)},
		{"DescribeAvailabilityZones", false, listingRead(zonesOf)},
		{"DescribeSubnets", true, listingRead(func(ctx context.Context, r *inventory.Region) ([]capacity.Subnet, error) { return r.Subnets(ctx, "") })},
		{"DescribeImages", false, listingRead(func(ctx context.Context, r *inventory.Region) (*capacity.Image, error) {
			return r.Image(ctx, awsfake.ARMImageID)
		})},
		{"DescribeSpotPriceHistory", true, offeringsRead(faultQuery(capacity.Spot))},
		{"DescribeCapacityReservations", true, listingRead(func(ctx context.Context, r *inventory.Region) ([]*capacity.Reservation, error) {
			return r.Reservations(ctx, "")
		})},
		{"DescribeAutoScalingGroups", true, listingRead(func(ctx context.Context, r *inventory.Region) ([]capacity.AutoScalingGroup, error) {
			return r.AutoScalingGroups(ctx, "")
		})},
		{"GetProducts", true, offeringsRead(faultQuery(capacity.OnDemand))},
		{"ListNodegroups", true, keepRead(nodeGroup)},
		{"DescribeNodegroup", false, keepRead(nodeGroup)},
		{"GetServiceQuota", false, listingRead(func(ctx context.Context, r *inventory.Region) (int64, error) {
			quota := capacity.Quota{Class: "standard", Market: capacity.Spot}
			quotas, err := r.VCPUQuotas(ctx, []capacity.Quota{quota})
			return quotas[quota], err
		})},
	}
}

// passingFaults are those that a retry cures.
var passingFaults = []awsfake.FaultKind{
	awsfake.Throttled, awsfake.ServerError, awsfake.BadGateway, awsfake.ConnectionReset,
	awsfake.CutConnection, awsfake.TruncatedBody, awsfake.EmptyBody, awsfake.HTMLPage, awsfake.ForeignReply, awsfake.NoResult, awsfake.ErrorInSuccess,
}

// underFault makes a read in a run of its own.
func underFault(t *testing.T, fake *awsfake.Server, fault awsfake.Fault, retries int64, read faultRead) (string, error) {
	t.Helper()
	injection := fake.Inject(fault)
	defer injection.Remove()
	answer, err := read(t.Context(), faultRun(t, fake, retries))
	if injection.Hits() == 0 {
		t.Errorf("%+v struck no request", fault)
	}
	return answer, err
}

func expectFailedCall(t *testing.T, err error, action, cause string) {
	t.Helper()
	call, ok := errors.AsType[*awsapi.Error](err)
	if !ok || !strings.HasSuffix(call.Action, ":"+action) || call.Region != faultRegion || !strings.Contains(strings.ToLower(call.Message), cause) {
		t.Errorf("want a failure of %s that says %q, got: %v", action, cause, err)
	}
}

func TestFaults_onAThirdOfRequests(t *testing.T) {
	t.Parallel()
	fake, read := faultAccount(t, awsfake.WithoutThrottling()), offeringsRead(wideQuery())
	want := cleanAnswer(t, fake, read)
	for _, kind := range passingFaults {
		for seed := range uint64(2) {
			t.Run(fmt.Sprint(kind, seed), func(t *testing.T) {
				got, err := underFault(t, fake, awsfake.Fault{Kind: kind, Probability: 1.0 / 3, Seed: seed}, query.DefaultMaxRetries, read)
				expectAnswer(t, got, err, want)
			})
		}
	}
}

func TestFaults_allAtOnce(t *testing.T) {
	t.Parallel()
	fake, read := faultAccount(t, awsfake.WithoutThrottling()), offeringsRead(wideQuery())
	want := cleanAnswer(t, fake, read)
	for seed := range uint64(3) {
		fake.Shuffle(seed)
		for _, kind := range append([]awsfake.FaultKind{awsfake.RepeatedRow}, passingFaults...) {
			fake.Inject(awsfake.Fault{Kind: kind, Probability: 0.08, Seed: seed})
		}
		got, err := read(t.Context(), faultRun(t, fake, query.DefaultMaxRetries))
		expectAnswer(t, got, err, want)
		fake.ClearFaults()
	}
}

// A fault on a later page is the dangerous one: rows have come, and could pass for the whole.
func TestFaults_thatLast(t *testing.T) {
	t.Parallel()
	const broken = "cut short, or came from something other than aws"
	causes := map[awsfake.FaultKind]string{
		awsfake.Throttled: "", awsfake.ServerError: "internal", awsfake.BadGateway: "502", awsfake.ConnectionReset: "",
		awsfake.CutConnection: broken, awsfake.TruncatedBody: broken, awsfake.EmptyBody: broken, awsfake.HTMLPage: broken, awsfake.ForeignReply: broken,
		awsfake.NoResult: broken, awsfake.ErrorInSuccess: broken, awsfake.MalformedBody: "unreadable reply", awsfake.ExpiredCredentials: "expired", awsfake.Denied: "not authorized",
	}
	for _, target := range faultTargets() {
		t.Run(target.action, func(t *testing.T) {
			t.Parallel()
			fake := faultAccount(t, awsfake.WithoutThrottling())
			cleanAnswer(t, fake, target.read)
			last := 1
			for _, request := range fake.Requests(target.action) {
				last = max(last, request.Page)
			}
			for kind, cause := range causes {
				t.Run(string(kind), func(t *testing.T) {
					_, err := underFault(t, fake, awsfake.Fault{Kind: kind, Action: target.action, Page: last}, 1, target.read)
					expectFailedCall(t, err, target.action, cause)
				})
			}
		})
	}
}

func TestFaults_ofPaging(t *testing.T) {
	t.Parallel()
	for _, target := range faultTargets() {
		if !target.paged {
			continue
		}
		t.Run(target.action, func(t *testing.T) {
			t.Parallel()
			fake := faultAccount(t, awsfake.WithoutThrottling())
			want := cleanAnswer(t, fake, target.read)
			got, err := underFault(t, fake, awsfake.Fault{Kind: awsfake.RepeatedRow, Action: target.action}, 0, target.read)
			expectAnswer(t, got, err, want)

			_, err = underFault(t, fake, awsfake.Fault{Kind: awsfake.RepeatedToken, Action: target.action}, 0, target.read)
			expectFailedCall(t, err, target.action, "repeated a page token")

			// One more page, so that every listing has a token to expire.
			fake.Inject(awsfake.Fault{Kind: awsfake.EndlessTokens, Action: target.action, Page: 1})
			_, err = underFault(t, fake, awsfake.Fault{Kind: awsfake.ExpiredToken, Action: target.action}, 1, target.read)
			expectFailedCall(t, err, target.action, "token has expired")
		})
	}
}

func TestFaults_credentialsExpireMidRun(t *testing.T) {
	t.Parallel()
	fake, spot := faultAccount(t, awsfake.WithoutThrottling()), offeringsRead(faultQuery(capacity.Spot))
	run := faultRun(t, fake, query.DefaultMaxRetries)
	want, err := spot(t.Context(), run)
	if err != nil {
		t.Fatal(err)
	}

	fake.Inject(awsfake.Fault{Kind: awsfake.ExpiredCredentials})
	_, err = Offerings(t.Context(), run, faultRegion, faultQuery(capacity.Spot, capacity.OnDemand))
	if call, ok := errors.AsType[*awsapi.Error](err); !ok || call.Failure != awsapi.BadCredentials {
		t.Errorf("want refused credentials, got: %v", err)
	}
	got, err := spot(t.Context(), run)
	expectAnswer(t, got, err, want)
}

func TestFaults_inFieldsThatNoChoiceNeeds(t *testing.T) {
	t.Parallel()
	fake, read := faultAccount(t, awsfake.WithoutThrottling()), offeringsRead(wideQuery())
	want := cleanAnswer(t, fake, read)
	for _, fault := range []awsfake.Fault{
		{Kind: awsfake.MissingFields},
		{Kind: awsfake.UnknownEnums},
		{Kind: awsfake.MissingFields, Action: "DescribeSpotPriceHistory", Fields: []string{"availabilityZoneId"}},
		{Kind: awsfake.MissingFields, Fields: []string{"zoneState", "zoneType", "availableIpAddressCount", "tagSet", "reservationType"}},
		{Kind: awsfake.UnknownEnums, Fields: []string{"zoneState", "optInStatus", "supportedVirtualizationTypes"}},
	} {
		got, err := underFault(t, fake, fault, 0, read)
		expectAnswer(t, got, err, want)
	}
}

// Each of these changes the facts of a type, and none may drop one that no filter asks about.
func TestFaults_inOptionalFacts(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t, awsfake.WithoutThrottling())
	names := func(ctx context.Context, run *inventory.Inventory) (string, error) {
		offerings, err := Offerings(ctx, run, faultRegion, faultQuery(capacity.Spot))
		if err != nil {
			return "", err
		}
		return describeAnswer(offerings.Names(), nil)
	}
	want := cleanAnswer(t, fake, names)
	for _, fault := range []awsfake.Fault{
		{Kind: awsfake.MissingFields, Fields: []string{"vCpuInfo", "memoryInfo", "ebsInfo", "placementGroupInfo", "hypervisor", "supportedVirtualizationTypes"}},
		{Kind: awsfake.MissingFields, Fields: []string{"sustainedClockSpeedInGhz", "manufacturer", "networkCards", "ebsOptimizedInfo", "bareMetal"}},
		{Kind: awsfake.UnknownEnums, Fields: []string{"hypervisor", "manufacturer", "nvmeSupport", "supportedUsageClasses", "supportedRootDeviceTypes", "supportedArchitectures"}},
	} {
		got, err := underFault(t, fake, fault, 0, names)
		expectAnswer(t, got, err, want)
	}
}

func TestFaults_rowWithoutItsIdentity(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t, awsfake.WithoutThrottling())
	fields := map[string][]string{
		"DescribeInstanceTypes": {"instanceType"}, "DescribeInstanceTypeOfferings": {"instanceType", "location"},
		"DescribeAvailabilityZones": {"zoneId"}, "DescribeSubnets": {"subnetId", "availabilityZoneId"}, "DescribeImages": {"architecture"},
		"DescribeSpotPriceHistory": {"instanceType", "spotPrice"}, "DescribeCapacityReservations": {"capacityReservationId"},
		"DescribeAutoScalingGroups": {"AutoScalingGroupName"},
	}
	for _, target := range faultTargets() {
		for _, field := range fields[target.action] {
			_, err := underFault(t, fake, awsfake.Fault{Kind: awsfake.MissingFields, Action: target.action, Fields: []string{field}}, 0, target.read)
			expectFailedCall(t, err, target.action, "lacks a required field")
		}
	}
}

func TestFaults_ofCloudTrail(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t, awsfake.WithoutThrottling())
	read := func(ctx context.Context, r *inventory.Inventory) (string, error) {
		return describeAnswer(r.Region(faultRegion).Shortages(ctx, query.ShortageSources{CloudTrail: true, Lookback: time.Hour}, ""))
	}
	for _, kind := range []awsfake.FaultKind{awsfake.HTMLPage, awsfake.EmptyBody} {
		_, err := underFault(t, fake, awsfake.Fault{Kind: kind, Action: "LookupEvents"}, 1, read)
		expectFailedCall(t, err, "LookupEvents", "cut short")
	}
}

func TestFaults_ofTheSpotAdvisor(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t, awsfake.WithoutThrottling())
	cleanAnswer(t, fake, advisorRead())
	for _, kind := range append([]awsfake.FaultKind{awsfake.MalformedBody}, passingFaults...) {
		_, err := underFault(t, fake, awsfake.Fault{Kind: kind, Action: awsfake.SpotAdvisorAction}, 1, advisorRead())
		if failed, ok := errors.AsType[*inventory.FetchError](err); !ok || failed.Argument != "max_spot_interruption_percent" {
			t.Errorf("%s: want a failure on max_spot_interruption_percent, got: %v", kind, err)
		}
	}
}

// The fake's own limit is off, so that only the fault throttles.
func TestFaults_throttlingOutlastsTheRetries(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t, awsfake.WithoutThrottling())
	fake.Inject(awsfake.Fault{Kind: awsfake.Throttled, Times: 2 * query.DefaultMaxRetries})
	config := faultConfig(fake)
	client, err := awsapi.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	if zones, err := client.Zones(t.Context(), faultRegion); len(zones) == 0 || err != nil {
		t.Errorf("got %v, %v", zones, err)
	}
}
