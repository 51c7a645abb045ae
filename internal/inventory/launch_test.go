package inventory

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// launchAccount returns a run against a fake, whose us-east-1 it changes.
func launchAccount(t *testing.T, change func(*awsfake.Region)) (*Region, *awsfake.Server) {
	t.Helper()
	fake := awsfake.New(t)
	fake.Update("us-east-1", change)
	client, err := awsapi.New(t.Context(), query.Connection{
		Region: "us-east-1", AccessKey: "made-up-key", SecretKey: "made-up-secret", Now: awsfake.Now,
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull},
		Endpoints: query.Endpoints{EC2: fake.URL, AutoScaling: fake.URL, EKS: fake.URL, SavingsPlans: fake.URL},
	})
	if err != nil {
		t.Fatal(err)
	}
	return New(Options{Client: client}).Region("us-east-1"), fake
}

func expectFact[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestLaunchSettings_ofTemplatesAndInstances(t *testing.T) {
	t.Parallel()
	every := capacity.LaunchSettings{
		CoreCount: 4, ThreadsPerCore: 1, SecondaryInterfaces: 2, EBSDevices: []string{"/dev/sdf", "/dev/xvda"}, LastEBSCard: 1,
		Tenancy: capacity.DedicatedTenancy, PlacementGroup: "pg-1", BandwidthWeighting: "ebs-1",
		EBSOptimized: true, Hibernation: true, Enclaves: true, NestedVirtualization: true, AMDSEVSNP: true, MetadataOverIPv6: true,
		Interfaces: []capacity.NetworkInterface{
			{IPv4Addresses: 3, IPv6Addresses: 4, IPv4Prefixes: 5, IPv6Prefixes: 6, ENAQueues: 8, ENAExpress: true, TrackingTimeouts: true},
			{Device: 1, IPv4Addresses: 2}, {Card: 1, Device: 1, Type: "efa-only", IPv4Addresses: 2},
		},
	}
	ofTemplate := every
	ofTemplate.CPUCredits, ofTemplate.OmittedDevices, ofTemplate.PlacementGroup = true, []string{"/dev/sdb"}, "close"
	region, _ := launchAccount(t, func(r *awsfake.Region) {
		r.Images = []awsfake.Image{{ID: "ami-1", Architecture: capacity.X8664, Platform: capacity.Windows, BootMode: "uefi", TPM: true, Marketplace: true, State: "deregistered"}}
		r.Templates = []awsfake.LaunchTemplate{{ID: "lt-1", Name: "web", Versions: []capacity.TemplateVersion{{}, {Launch: ofTemplate}}}}
		r.Instances = []awsfake.Instance{{ID: "i-1", InstanceType: "m5.2xlarge", Launch: every, ImageID: "ami-1"}, {ID: "i-2", InstanceType: "m6g.large", Managed: true}}
	})
	version := func(number string) capacity.LaunchSettings {
		return lo.Must(region.TemplateVersion(t.Context(), capacity.TemplateRef{ID: "lt-1", Version: number}, "")).Launch
	}
	expectFact(t, "a plain template", version("1"), capacity.LaunchSettings{})
	expectFact(t, "a full template", version("2"), ofTemplate)

	instances := lo.Must(region.Instances(t.Context(), ""))
	expectFact(t, "which are managed", []bool{instances[0].Managed, instances[1].Managed}, []bool{false, true})
	expectFact(t, "a full instance", instances[0].Launch, every)
	expectFact(t, "its image, which is gone", instances[0].Image, capacity.Image{
		ID: "ami-1", Architecture: capacity.X8664, BootMode: "uefi", RootDeviceType: "ebs", Platform: capacity.Windows, TPM: true, Marketplace: true,
	})
	expectFact(t, "a plain instance", instances[1].Launch, capacity.LaunchSettings{
		CoreCount: 2, ThreadsPerCore: 1, Tenancy: capacity.DefaultTenancy, EBSDevices: []string{"/dev/xvda"}, Interfaces: []capacity.NetworkInterface{{IPv4Addresses: 1}},
	})
}

func TestWhatATemplateRefersTo(t *testing.T) {
	t.Parallel()
	volumes := map[string]int64{"/dev/xvda": 30, "/dev/sdb": 100}
	region, fake := launchAccount(t, func(r *awsfake.Region) {
		r.Images = []awsfake.Image{
			{ID: "ami-1", Architecture: capacity.ARM64, ENA: true, TPM: true, Marketplace: true, Volumes: volumes}, {ID: "ami-2", State: "deregistered"},
		}
		r.PlacementGroups = []awsfake.PlacementGroup{{ID: "pg-1", Name: "close", Strategy: "cluster"}, {ID: "pg-2", Name: "apart", Strategy: "spread"}}
		r.Clusters, r.IPv6Clusters = []string{"four", "six"}, []string{"six"}
		r.Subnets = []awsfake.Subnet{{ID: "subnet-1", ZoneID: "use1-az1", AvailableIPs: 3}, {ID: "subnet-2", ZoneID: "use1-az1", IPv6Only: true}}
	})
	ctx := t.Context()
	expectFact(t, "the image", lo.Must(region.FindImage(ctx, "ami-1", "")), &capacity.Image{
		ID: "ami-1", Architecture: capacity.ARM64, BootMode: "uefi", ENA: true, RootDeviceType: "ebs", Platform: capacity.Linux,
		TPM: true, Marketplace: true, RootDevice: "/dev/xvda", Volumes: volumes,
	})
	for _, gone := range []string{"ami-2", "ami-3", "resolve:ssm:/web/image", ""} {
		expectFact(t, gone, lo.Must(region.FindImage(ctx, gone, "")), nil)
	}
	for name, want := range map[string]string{"close": "cluster", "pg-2": "spread", "arn:aws:ec2:us-east-1:123456789012:placement-group/apart": "spread", "gone": ""} {
		expectFact(t, name, lo.FromPtr(lo.Must(region.PlacementGroup(ctx, name, ""))).Strategy, want)
	}
	expectFact(t, "listings of placement groups", fake.Count("DescribePlacementGroups"), 1)
	for name, want := range map[string]*capacity.Cluster{"four": {Name: "four"}, "six": {Name: "six", IPv6: true}, "gone": nil} {
		expectFact(t, name, lo.Must(region.Cluster(ctx, name, "")), want)
	}
	subnets := lo.Must(region.Subnets(ctx, ""))
	expectFact(t, "subnets", []any{subnets[0].FreeAddresses, subnets[0].IPv6Only, subnets[1].IPv6Only}, []any{int64(3), false, true})
}

func TestAutoScalingGroups_howTheyBuyAndLaunch(t *testing.T) {
	t.Parallel()
	types := []string{"m5.large"}
	region, _ := launchAccount(t, func(r *awsfake.Region) {
		r.Groups = []awsfake.AutoScalingGroup{
			{Name: "a", DesiredCapacityType: "units"},
			{Name: "b", InstanceTypes: types, SpotPercent: 80, OnDemandBase: 3, PlacementGroup: "close", WarmPoolState: "Hibernated", OwnImages: map[string]string{"m5.large": "ami-1"}},
			{Name: "c", InstanceTypes: types, Segments: []string{"on-demand-capacity-reservation", "capacity-block", "on-demand"}},
			{Name: "d", AttributeBased: true, DesiredCapacityType: "vcpu", Segments: []string{"interruptible-capacity-reservation"}},
		}
	})
	want := []capacity.AutoScalingGroup{
		{OnDemandPercent: 100},
		{
			Markets: []capacity.Type{capacity.OnDemand, capacity.Spot}, OnDemandBase: 3, OnDemandPercent: 20,
			PlacementGroup: "close", Hibernates: true, OwnImages: map[string]string{"m5.large": "ami-1"},
		},
		{
			Markets: []capacity.Type{capacity.OnDemand, capacity.Reserved}, OnDemandPercent: 100,
			ReservationTypes: []capacity.ReservationType{capacity.CapacityBlock, capacity.DefaultReservation},
		},
		{
			Markets: []capacity.Type{capacity.Reserved}, OnDemandPercent: 100, DesiredCapacityType: "vcpu",
			ReservationTypes: []capacity.ReservationType{capacity.InterruptibleReservation},
		},
	}
	others := cmpopts.IgnoreFields(capacity.AutoScalingGroup{}, "Name", "Created", "InstanceTypes", "AttributeBased")
	if diff := cmp.Diff(want, lo.Must(region.AutoScalingGroups(t.Context(), "")), others, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDescribeRetired(t *testing.T) {
	t.Parallel()
	region, fake := launchAccount(t, func(r *awsfake.Region) {
		r.RemoveType("a1.xlarge", "g4ad.xlarge")
		r.Forgotten = []string{"g4ad.xlarge"}
	})
	names := []string{"zz9.large", "g4ad.xlarge", "a1.xlarge", "a1.xlarge"}
	live := lo.Must(region.DescribeRetired(t.Context(), names))
	expectFact(t, "types", capacity.Names(live), []string{"a1.xlarge", "g4ad.xlarge"})
	expectFact(t, "offline", lo.Must(New(Options{}).Region("us-east-1").DescribeRetired(t.Context(), names)), live)

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeInstanceTypes"})
	_, err := region.DescribeRetired(t.Context(), []string{"m1.small"})
	expectFact(t, "the denied action", DeniedAction(err), "ec2:DescribeInstanceTypes")
}

func TestCommitments(t *testing.T) {
	t.Parallel()
	year := func(n int) time.Time { return awsfake.Now.AddDate(n, 0, 0) }
	region, fake := launchAccount(t, func(r *awsfake.Region) {
		r.ReservedInstances = []awsfake.ReservedInstance{
			{InstanceType: "m5.xlarge", End: year(2)}, {InstanceType: "r5.large", End: year(1), State: "queued"}, {InstanceType: "t3.large", End: year(-1)},
		}
		r.SavingsPlans = []awsfake.SavingsPlan{{End: year(1)}, {Family: "m5", End: year(1)}, {Family: "c5", End: year(3)}, {Family: "r6i", End: year(1), State: "returned"}}
	})
	fake.Update("eu-west-1", func(r *awsfake.Region) { r.SavingsPlans = []awsfake.SavingsPlan{{Family: "c7g", End: year(1)}} })
	fake.Update("us-gov-west-1", func(r *awsfake.Region) {
		r.ReservedInstances = []awsfake.ReservedInstance{{InstanceType: "m6i.large", End: year(1)}}
	})
	const plan, reserved = capacity.EC2InstanceSavingsPlan, capacity.ReservedInstance
	for name, want := range map[string][]capacity.Commitment{
		"us-east-1":     {{Family: "c5", Kind: plan, End: year(3)}, {Family: "m5", Kind: plan, End: year(1)}, {Family: "m5", Kind: reserved, End: year(2)}},
		"eu-west-1":     {{Family: "c7g", Kind: plan, End: year(1)}},
		"us-gov-west-1": {{Family: "m6i", Kind: reserved, End: year(1)}},
	} {
		expectFact(t, name, lo.Must(region.inventory.Region(name).Commitments(t.Context(), "")), want)
	}
	firstPages := lo.CountBy(fake.Requests(), func(r awsfake.Request) bool { return r.Action == "DescribeSavingsPlans" && r.Page == 1 })
	expectFact(t, "listings of Savings Plans", firstPages, 1)

	for _, action := range []string{"DescribeReservedInstances", "DescribeSavingsPlans"} {
		region, fake := launchAccount(t, func(*awsfake.Region) {})
		fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: action})
		_, err := region.Commitments(t.Context(), "")
		expectFact(t, "the denied action", DeniedAction(err), lo.Ternary(action == "DescribeSavingsPlans", "savingsplans:", "ec2:")+action)
	}
}
