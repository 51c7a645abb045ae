package inventory

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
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
	nodeGroup := selection.Keep{Kind: selection.KeepNodeGroup, Cluster: "main", Name: "web-*"}
	return []faultTarget{
		{"DescribeInstanceTypes", true, listingRead((*Region).listTypes)},
		{"DescribeInstanceTypeOfferings", true, listingRead((*Region).listOfferings)},
		{"DescribeAvailabilityZones", false, listingRead((*Region).listZones)},
		{"DescribeSubnets", true, listingRead(func(r *Region, ctx context.Context) ([]capacity.Subnet, error) { return r.listSubnets(ctx, "") })},
		{"DescribeImages", false, listingRead(func(r *Region, ctx context.Context) (*capacity.Image, error) { return r.image(ctx, awsfake.ARMImageID) })},
		{"DescribeSpotPriceHistory", true, offeringsRead(faultQuery(capacity.Spot))},
		{"DescribeCapacityReservations", true, listingRead(func(r *Region, ctx context.Context) (*selection.ReservationList, error) {
			return r.Reservations(ctx, selection.ReservationQuery{})
		})},
		{"DescribeAutoScalingGroups", true, listingRead(func(r *Region, ctx context.Context) ([]capacity.AutoScalingGroup, error) {
			return r.client.AutoScalingGroups(ctx, r.name)
		})},
		{"GetProducts", true, offeringsRead(faultQuery(capacity.OnDemand))},
		{"ListNodegroups", true, keepRead(nodeGroup)},
		{"DescribeNodegroup", false, keepRead(nodeGroup)},
		{"GetServiceQuota", false, listingRead(func(r *Region, ctx context.Context) (int64, error) {
			quota := capacity.Quota{Class: "standard", Market: capacity.Spot}
			quotas, err := r.vcpuQuotas(ctx, []capacity.Quota{quota})
			return quotas[quota], err
		})},
	}
}

// passingFaults are those that a retry cures.
var passingFaults = []awsfake.FaultKind{
	awsfake.Throttled, awsfake.ServerError, awsfake.BadGateway, awsfake.ConnectionReset,
	awsfake.CutConnection, awsfake.TruncatedBody, awsfake.EmptyBody, awsfake.HTMLPage,
}

// underFault makes a read in a run of its own.
func underFault(t *testing.T, fake *awsfake.Server, fault awsfake.Fault, retries int64, read faultRead) (string, error) {
	t.Helper()
	injection := fake.Inject(fault)
	defer injection.Remove()
	answer, err := read(t.Context(), faultRun(t, fake, retries).Region(faultRegion))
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
	fake, read := faultAccount(t), offeringsRead(wideQuery())
	want := cleanAnswer(t, fake, read)
	for _, kind := range passingFaults {
		for seed := range uint64(2) {
			t.Run(fmt.Sprint(kind, seed), func(t *testing.T) {
				got, err := underFault(t, fake, awsfake.Fault{Kind: kind, Probability: 1.0 / 3, Seed: seed}, awsapi.DefaultMaxRetries, read)
				expectAnswer(t, got, err, want)
			})
		}
	}
}

func TestFaults_allAtOnce(t *testing.T) {
	t.Parallel()
	fake, read := faultAccount(t), offeringsRead(wideQuery())
	want := cleanAnswer(t, fake, read)
	for seed := range uint64(3) {
		fake.Shuffle(seed)
		for _, kind := range append([]awsfake.FaultKind{awsfake.RepeatedRow}, passingFaults...) {
			fake.Inject(awsfake.Fault{Kind: kind, Probability: 0.08, Seed: seed})
		}
		got, err := read(t.Context(), faultRun(t, fake, awsapi.DefaultMaxRetries).Region(faultRegion))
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
		awsfake.CutConnection: broken, awsfake.TruncatedBody: broken, awsfake.EmptyBody: broken, awsfake.HTMLPage: broken,
		awsfake.MalformedBody: "unreadable reply", awsfake.ExpiredCredentials: "expired", awsfake.Denied: "not authorized",
	}
	for _, target := range faultTargets() {
		t.Run(target.action, func(t *testing.T) {
			t.Parallel()
			fake := faultAccount(t)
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
			fake := faultAccount(t)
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
	fake, spot := faultAccount(t), offeringsRead(faultQuery(capacity.Spot))
	region := faultRun(t, fake, awsapi.DefaultMaxRetries).Region(faultRegion)
	want, err := spot(t.Context(), region)
	if err != nil {
		t.Fatal(err)
	}

	fake.Inject(awsfake.Fault{Kind: awsfake.ExpiredCredentials})
	_, err = region.Offerings(t.Context(), faultQuery(capacity.Spot, capacity.OnDemand))
	if call, ok := errors.AsType[*awsapi.Error](err); !ok || call.Failure != awsapi.BadCredentials {
		t.Errorf("want refused credentials, got: %v", err)
	}
	got, err := spot(t.Context(), region)
	expectAnswer(t, got, err, want)
}

func TestFaults_inFieldsThatNoChoiceNeeds(t *testing.T) {
	t.Parallel()
	fake, read := faultAccount(t), offeringsRead(wideQuery())
	want := cleanAnswer(t, fake, read)
	for _, fault := range []awsfake.Fault{
		{Kind: awsfake.MissingFields},
		{Kind: awsfake.UnknownEnums},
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
	fake := faultAccount(t)
	names := listingRead(func(r *Region, ctx context.Context) (names []string, err error) {
		offerings, err := r.Offerings(ctx, faultQuery(capacity.Spot))
		if err != nil {
			return nil, err
		}
		for _, chosen := range offerings.Types {
			names = append(names, chosen.Name)
		}
		return names, nil
	})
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
	fake := faultAccount(t)
	fields := map[string][]string{
		"DescribeInstanceTypes": {"instanceType"}, "DescribeInstanceTypeOfferings": {"instanceType", "location"},
		"DescribeAvailabilityZones": {"zoneId"}, "DescribeSubnets": {"subnetId", "availabilityZoneId"}, "DescribeImages": {"architecture"},
		"DescribeSpotPriceHistory": {"instanceType", "spotPrice", "availabilityZoneId"}, "DescribeCapacityReservations": {"capacityReservationId"},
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
	fake := faultAccount(t)
	read := func(ctx context.Context, r *Region) (string, error) {
		return describeAnswer(r.Shortages(ctx, ShortageSources{CloudTrail: true, Lookback: time.Hour}, ""))
	}
	for _, kind := range []awsfake.FaultKind{awsfake.HTMLPage, awsfake.EmptyBody} {
		_, err := underFault(t, fake, awsfake.Fault{Kind: kind, Action: "LookupEvents"}, 1, read)
		expectFailedCall(t, err, "LookupEvents", "cut short")
	}
}

func TestFaults_ofTheSpotAdvisor(t *testing.T) {
	t.Parallel()
	fake := faultAccount(t)
	cleanAnswer(t, fake, advisorRead())
	for _, kind := range append([]awsfake.FaultKind{awsfake.MalformedBody}, passingFaults...) {
		_, err := underFault(t, fake, awsfake.Fault{Kind: kind, Action: awsfake.SpotAdvisorAction}, 1, advisorRead())
		if failed, ok := errors.AsType[*FetchError](err); !ok || failed.Argument != "max_spot_interruption_percent" {
			t.Errorf("%s: want a failure on max_spot_interruption_percent, got: %v", kind, err)
		}
	}
}
