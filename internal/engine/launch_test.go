package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// launchRegion spares each case the listing of types, which the fake makes from the same records.
var launchRegion = sync.OnceValue(func() *snapshot.Region { return lo.Must(lo.Must(snapshot.BuiltIn()).Region(faultRegion)) })

const (
	ownImage   = "ami-00000000000000009"
	otherImage = "ami-00000000000000008"
	ownSubnet  = "subnet-00000000000000001"
)

var (
	ownTemplate = capacity.TemplateRef{ID: "lt-00000000000000001", Version: "1"}
	everyKind   = []capacity.ObjectKind{capacity.AutoScalingGroupKind, capacity.NodeGroupKind, capacity.LaunchTemplateKind, capacity.InstanceKind}
)

type (
	settings = capacity.LaunchSettings
	nic      = capacity.NetworkInterface
)

// estate is an object of each kind, all named web, that launch one type in the same way.
type estate struct {
	deployed string
	template capacity.TemplateVersion
	// image is by default one that boots on every type of the deployed architecture.
	image      *awsfake.Image
	ipv6Subnet bool
}

func plainImage(typeName string) *awsfake.Image {
	return &awsfake.Image{Architecture: launchRegion().Catalog.Type(typeName).Architecture(), BootMode: "uefi-preferred", ENA: true, Volumes: map[string]int64{"/dev/xvda": 200}}
}

func (e estate) version() capacity.TemplateVersion {
	version := e.template
	version.InstanceType, version.ImageID = e.deployed, ownImage
	return version
}

func (e estate) furnish(r *awsfake.Region) {
	image := *lo.CoalesceOrEmpty(e.image, plainImage(e.deployed))
	image.ID = ownImage
	r.Images, r.Subnet(ownSubnet).IPv6Only = []awsfake.Image{image}, e.ipv6Subnet
	r.PlacementGroups = []awsfake.PlacementGroup{
		{ID: "pg-1", Name: "close", Strategy: "cluster"}, {ID: "pg-2", Name: "apart", Strategy: "spread"}, {ID: "pg-3", Name: "timed", Strategy: "precision-time"},
	}
	version, subnets := e.version(), []string{ownSubnet}
	version.SubnetID = ownSubnet
	r.Templates = []awsfake.LaunchTemplate{{ID: ownTemplate.ID, Name: "web", Versions: []capacity.TemplateVersion{version}}}
	size := capacity.GroupSize{Desired: 1, Max: 1}
	r.Groups = []awsfake.AutoScalingGroup{{Name: "web", InstanceTypes: []string{e.deployed}, Template: ownTemplate, SubnetIDs: subnets, Size: size}}
	r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: "web", AMIType: "CUSTOM", Template: ownTemplate, SubnetIDs: subnets, Size: size}}
	launched := version.Launch
	launched.EBSDevices = lo.Without(lo.Union(lo.Keys(image.Volumes), launched.EBSDevices), launched.OmittedDevices...)
	r.Instances = []awsfake.Instance{{
		ID: "i-1", InstanceType: e.deployed, Zone: "use1-az1", SubnetID: ownSubnet, ImageID: ownImage, Launch: launched, Tags: map[string]string{"Name": "web"},
	}}
}

func keeping(kind capacity.ObjectKind) *query.Offerings {
	return &query.Offerings{
		Types: query.Types{Filters: map[string]query.Setting{}}, MinTypes: 1,
		Keep: &query.Keep{Kind: kind, Name: "web", Cluster: lo.Ternary(kind == capacity.NodeGroupKind, "main", ""), Adopt: true},
	}
}

// settled is a query, with everything read and filtered but not yet priced.
type settled struct {
	*resolve.Criteria
	shortlist *filter.Shortlist
	deployed  *capacity.Deployed
}

func settleOn(t *testing.T, fake *awsfake.Server, q *query.Offerings) (settled, error) {
	t.Helper()
	region := faultRun(t, fake, 0).Region(faultRegion)
	found, err := findDeployed(t.Context(), region, q)
	if err != nil {
		return settled{}, err
	}
	facts, err := readFacts(t.Context(), region, q, func(context.Context) (*capacity.Catalog, error) { return fake.Region(faultRegion).Catalog(), nil })
	if err != nil {
		return settled{}, err
	}
	criteria, err := resolve.Offerings(q, found.addTo(facts))
	if err != nil {
		return settled{}, err
	}
	shortlist, err := filter.Types(criteria)
	return settled{criteria, shortlist, found.deployed}, err
}

// causes returns every rule's objection to a type, so that a need shows even where the type is too small as well.
func (s settled) causes(name string) string {
	return strings.Join(lo.FilterMap(s.Rules, func(r resolve.Rule, _ int) (string, bool) {
		reason := r.WhyNot(s.Catalog.Type(name))
		return r.Argument + ": " + reason, reason != ""
	}), "\n")
}

// expect checks that one type is refused for a cause, and that another, if any, is not.
func (s settled) expect(t *testing.T, cause, refused, accepted string) {
	t.Helper()
	if refused != "" && !strings.Contains(s.causes(refused), cause) {
		t.Errorf("%s should be refused for %q, and has: %q", refused, cause, s.causes(refused))
	}
	if accepted != "" && strings.Contains(s.causes(accepted), cause) {
		t.Errorf("%s is refused: %s", accepted, s.causes(accepted))
	}
}

func interfaces(n int, each func(i int64) nic) []nic {
	return lo.Times(n, func(i int) nic { return each(int64(i)) })
}

func devices(n int) []string {
	return lo.Times(n, func(i int) string { return fmt.Sprint("/dev/xvd", i) })
}

func launchingWith(deployed string, s settings) estate {
	return estate{deployed: deployed, template: capacity.TemplateVersion{Launch: s}}
}

func booting(deployed string, change func(*awsfake.Image)) estate {
	image := plainImage(deployed)
	change(image)
	return estate{deployed: deployed, image: image}
}

func gone(i *awsfake.Image) { i.State = "deregistered" }

func TestLaunchNeeds_ofEveryKindOfObject(t *testing.T) {
	t.Parallel()
	plain := func(i int64) nic { return nic{Device: i} }
	for _, c := range []struct {
		estate
		cause, refused, accepted string
	}{
		{launchingWith("c5n.9xlarge", settings{Interfaces: []nic{{Type: "efa"}}}), "has 1 EFA interface", "c6a.8xlarge", "c6in.32xlarge"},
		{launchingWith("p5.48xlarge", settings{Interfaces: interfaces(32, func(i int64) nic { return nic{Card: i, Type: "efa"} })}), "has interfaces on 32 network cards", "g6.48xlarge", ""},
		{launchingWith("c5.large", settings{Interfaces: interfaces(3, plain)}), "has 3 network interfaces", "m7a.medium", "c6a.large"},
		{launchingWith("m7i.16xlarge", settings{EBSDevices: devices(39)}), "has 40 EBS volumes", "m5a.16xlarge", "m7a.16xlarge"},
		{launchingWith("m7i.large", settings{EBSDevices: devices(26), Interfaces: interfaces(2, plain)}), "has 27 EBS volumes beside 2 network interfaces", "m6a.large", "m7a.large"},
		{launchingWith("m8i.xlarge", settings{NestedVirtualization: true}), "has nested virtualization", "m5a.xlarge", "r8i.xlarge"},
		{launchingWith("m5.4xlarge", settings{CoreCount: 4, ThreadsPerCore: 2}), "has 2 threads per core", "c8a.4xlarge", "m6i.4xlarge"},
		{launchingWith("r5.xlarge", settings{Enclaves: true}), "has Nitro Enclaves", "r5a.large", "r6a.xlarge"},
		{launchingWith("c5.xlarge", settings{Hibernation: true}), "has hibernation", "c5a.xlarge", "c6i.xlarge"},
		{launchingWith("t3.medium", settings{EBSOptimized: true}), "has EBS optimization", "t2.medium", "t3a.medium"},
		{launchingWith("m7i.large", settings{PlacementGroup: "close"}), "has a cluster placement group", "m7i-flex.large", "m7a.large"},
		{launchingWith("m7i.large", settings{PlacementGroup: "pg-2"}), "placement group", "", "m7i-flex.large"},
		{launchingWith("m7i.large", settings{PlacementGroup: "timed"}), "has a precision-time placement group", "m7a.large", "m7i.xlarge"},
		{launchingWith("m7i.large", settings{Tenancy: capacity.HostTenancy}), "has a Dedicated Host", "m7i.xlarge", ""},
		{launchingWith("m7i.large", settings{SecondaryInterfaces: 1}), "has 1 secondary interface", "m7a.large", ""},
		{booting("m4.large", func(i *awsfake.Image) { i.ENA = false }), "has an image without ENA", "m5a.large", "r4.large"},
		{booting("m5.large", func(i *awsfake.Image) { i.Marketplace = true }), "has a Marketplace image", "m6a.large", ""},
		{booting("m5.large", func(*awsfake.Image) {}), "has an image for x86_64", "m7g.large", "m4.large"},
		{booting("m4.large", gone), "cannot be read, and may lack ENA", "m5a.large", "r4.large"},
		{booting("m5.large", gone), "cannot be read", "m4.large", "m6a.large"},
		{estate{deployed: "r5.large", ipv6Subnet: true}, "it runs in an IPv6-only subnet", "r4.large", "r6a.large"},
		{estate{deployed: "m5.metal"}, "bare_metal: is not bare metal", "m6a.24xlarge", "m6a.metal"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			fake := awsfake.New(t)
			fake.Update(faultRegion, func(r *awsfake.Region) {
				r.KeepTypes(c.deployed, c.refused, c.accepted)
				c.furnish(r)
			})
			for _, kind := range everyKind {
				s := lo.Must(settleOn(t, fake, keeping(kind)))
				s.expect(t, c.cause, c.refused, c.accepted)
				if causes := s.causes(c.deployed); causes != "" {
					t.Errorf("the %s's own type is refused: %s", kind.Noun(), causes)
				}
			}
		})
	}
}

func TestLaunchNeeds_whereTheyComeFrom(t *testing.T) {
	t.Parallel()
	const group, nodeGroup, instance = capacity.AutoScalingGroupKind, capacity.NodeGroupKind, capacity.InstanceKind
	type (
		region = *awsfake.Region
		asked  = *query.Offerings
	)
	version := func(r region) *capacity.TemplateVersion { return &r.Templates[0].Versions[0] }
	armImage := func(r region) {
		r.Images = append(r.Images, awsfake.Image{ID: otherImage, Architecture: capacity.ARM64, ENA: true})
	}
	twoArchitectures := func(r region, _ asked) {
		armImage(r)
		r.Templates[0].Versions = append(r.Templates[0].Versions, capacity.TemplateVersion{ImageID: otherImage, Launch: settings{Interfaces: []nic{{}, {Device: 1}, {Device: 2}}}})
		r.Groups[0].InstanceTypes = []string{"m5.large", "m6g.large"}
		r.Groups[0].OwnTemplates = map[string]capacity.TemplateRef{"m6g.large": {ID: ownTemplate.ID, Version: "2"}}
	}
	const closeARN = "arn:aws:ec2:us-east-1:123456789012:placement-group/close"
	for name, c := range map[string]struct {
		kind                     capacity.ObjectKind
		change                   func(region, asked)
		cause, refused, accepted string
	}{
		"an override's template binds its own architecture": {group, twoArchitectures, "3 network interfaces", "m7g.medium", "m7a.medium"},
		"each architecture has its image":                   {group, twoArchitectures, "an image for", "", "m7g.large"},
		"an override's image": {group, func(r region, _ asked) {
			r.Images = append(r.Images, awsfake.Image{ID: otherImage, Architecture: capacity.X8664, ENA: true, BootMode: "uefi"})
			r.Groups[0].OwnImages = map[string]string{"m5.large": otherImage}
		}, "boots in uefi mode", "r4.large", "m7a.medium"},
		"the group's placement group": {group, func(r region, _ asked) { r.Groups[0].PlacementGroup = "close" }, "cluster placement", "m7i-flex.large", "r4.large"},
		"a warm pool":                 {group, func(r region, _ asked) { r.Groups[0].WarmPoolState = "Hibernated" }, "hibernation", "c5a.xlarge", "r4.large"},
		"the cluster":                 {nodeGroup, func(r region, _ asked) { r.IPv6Clusters = []string{"main"} }, "IP family is IPv6", "r4.large", "m7a.medium"},
		"EKS chooses the image":       {nodeGroup, func(r region, _ asked) { version(r).ImageID = "" }, "image", "", "m7g.large"},
		"an SSM reference":            {group, func(r region, _ asked) { version(r).ImageID = "resolve:ssm:/web" }, "cannot be read", "r4.large", "m7g.large"},
		"an instance's default cores": {instance, func(region, asked) {}, "core", "", "m7a.medium"},
		"an instance's own ENA":       {instance, func(r region, _ asked) { r.Images[0].ENA = false }, "ENA", "", "m7a.medium"},
		"credits that a fixed-performance type is deployed with": {group, func(r region, _ asked) { version(r).Launch.CPUCredits = true }, "credit", "", "m7a.medium"},
		"adopt = false": {group, func(_ region, q asked) { q.Keep.Adopt = false }, "the launch template", "", "m7g.large"},
		"image_id replaces the image": {instance, func(r region, q asked) {
			armImage(r)
			q.ImageID = otherImage
		}, "an image for", "m7a.medium", "m7g.large"},
		"a whole name is the user's own choice": {group, func(r region, q asked) {
			r.Images[0].Marketplace, q.Filters[query.FilterAllowed] = true, query.Setting{Words: []string{"r4.large", "m7a.*"}}
		}, "Marketplace", "m7a.medium", "r4.large"},
		"a group that lists no types": {group, func(r region, q asked) {
			armImage(r)
			version(r).ImageID, r.Groups[0].InstanceTypes, r.Groups[0].AttributeBased, q.Keep.Reselect = otherImage, nil, true, true
		}, ": ", "m5.large", "m7g.large"},
		"subnet_ids": {group, func(r region, q asked) {
			r.Subnet(ownSubnet).IPv6Only, q.Keep, q.Place.SubnetIDs = true, nil, []string{ownSubnet}
		}, "subnet_ids: cannot launch in the IPv6-only " + ownSubnet, "r4.large", "m5.large"},
		"placement_group_arn": {group, func(_ region, q asked) { q.Keep, q.PlacementGroupARN = nil, closeARN }, "cannot launch in a cluster placement", "m7i-flex.large", "m5.large"},
		"placement_group_arn of a spread group": {group, func(_ region, q asked) {
			q.Keep, q.PlacementGroupARN = nil, strings.Replace(closeARN, "close", "apart", 1)
		}, "placement", "", "m7i-flex.large"},
		"an Apple silicon image": {group, func(r region, q asked) {
			r.Images[0].Architecture, r.Images[0].BootMode, q.Keep, q.ImageID = capacity.ARM64Mac, "uefi", nil, ownImage
		}, ": ", "m7g.large", "mac2.metal"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake, q := awsfake.New(t), keeping(c.kind)
			fake.Update(faultRegion, func(r *awsfake.Region) {
				r.KeepTypes("m5.large", "m6g.large", c.refused, c.accepted)
				estate{deployed: "m5.large"}.furnish(r)
				c.change(r, q)
			})
			lo.Must(settleOn(t, fake, q)).expect(t, c.cause, c.refused, c.accepted)
		})
	}
}

func TestLaunchNeeds_aDeniedReadIsNoted(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.Update(faultRegion, func(r *awsfake.Region) {
		r.KeepTypes("m5.large")
		launchingWith("m5.large", settings{PlacementGroup: "close"}).furnish(r)
		r.NodeGroups[0].InstanceTypes = []string{"m5.large"}
	})
	for _, action := range []string{"ec2:DescribeImages", "ec2:DescribePlacementGroups", "ec2:DescribeSubnets", "ec2:DescribeLaunchTemplateVersions", "eks:DescribeCluster"} {
		denial := fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: strings.Split(action, ":")[1]})
		q := keeping(capacity.NodeGroupKind)
		if s, err := settleOn(t, fake, q); err != nil || !slices.Equal(s.deployed.Unchecked, []string{action}) {
			t.Errorf("with %s denied: %+v, %v", action, s.deployed, err)
		}
		// Its subnets are also where it runs, which counts either way.
		q.Keep.Adopt = false
		if s, err := settleOn(t, fake, q); err != nil || len(lo.Without(s.deployed.Unchecked, "ec2:DescribeSubnets")) > 0 {
			t.Errorf("with %s denied and adopt = false: %+v, %v", action, s.deployed, err)
		}
		denial.Remove()
	}
	fake.Inject(awsfake.Fault{Kind: awsfake.ServerError, Action: "DescribeImages"})
	if _, err := settleOn(t, fake, keeping(capacity.NodeGroupKind)); err == nil {
		t.Error("a failed read was taken for an image that is gone")
	}
}

func TestLaunch_settlesHowCapacityIsBought(t *testing.T) {
	t.Parallel()
	onDemand, dime := []capacity.Type{capacity.OnDemand}, decimal.NewNullDecimal(decimal.RequireFromString("0.1"))
	selecting := func(types ...capacity.ReservationType) query.ReservationRules {
		return query.ReservationRules{Selectors: lo.Map(types, func(t capacity.ReservationType, _ int) query.ReservationSelector {
			return query.ReservationSelector{Type: t}
		})}
	}
	for name, c := range map[string]struct {
		change func(*awsfake.Region)
		want   resolve.Purchase
	}{
		"Windows":    {func(r *awsfake.Region) { r.Images[0].Platform = capacity.Windows }, resolve.Purchase{Platform: capacity.Windows}},
		"Ubuntu Pro": {func(r *awsfake.Region) { r.Images[0].Platform = "Ubuntu Pro" }, resolve.Purchase{Platform: "Ubuntu Pro", Unpriced: true}},
		"AWS's parameter for Windows": {func(r *awsfake.Region) {
			r.Templates[0].Versions[0].ImageID = "resolve:ssm:/aws/service/ami-windows-latest/Windows_Server-2022-English-Full-Base"
		}, resolve.Purchase{Platform: capacity.Windows}},
		"dedicated": {func(r *awsfake.Region) { r.Templates[0].Versions[0].Launch.Tenancy = capacity.DedicatedTenancy }, resolve.Purchase{Tenancy: capacity.DedicatedTenancy}},
		"a host":    {func(r *awsfake.Region) { r.Templates[0].Versions[0].Launch.Tenancy = capacity.HostTenancy }, resolve.Purchase{Tenancy: capacity.HostTenancy, Unpriced: true}},
		"the group's maximum price": {
			func(r *awsfake.Region) { r.Groups[0].SpotPercent, r.Groups[0].MaxSpotPrice = 100, "0.1" }, resolve.Purchase{CapacityTypes: []capacity.Type{capacity.Spot}, MaxSpotPrice: dime},
		},
		"the template's maximum price": {func(r *awsfake.Region) {
			r.Groups[0].InstanceTypes, r.Templates[0].Versions[0].MarketType, r.Templates[0].Versions[0].MaxSpotPrice = nil, "spot", dime
		}, resolve.Purchase{CapacityTypes: []capacity.Type{capacity.Spot}, MaxSpotPrice: dime}},
		"segments that fall back": {
			func(r *awsfake.Region) {
				r.Groups[0].Segments = []string{"on-demand-capacity-reservation", "capacity-block", "on-demand"}
			},
			resolve.Purchase{CapacityTypes: []capacity.Type{capacity.OnDemand, capacity.Reserved}, Reservations: selecting(capacity.CapacityBlock, capacity.DefaultReservation)},
		},
		"segments that do not": {
			func(r *awsfake.Region) { r.Groups[0].Segments = []string{"on-demand-capacity-reservation"} },
			resolve.Purchase{CapacityTypes: []capacity.Type{capacity.Reserved}, Reservations: selecting(capacity.DefaultReservation), ReservationsComeFirst: true},
		},
	} {
		fake := awsfake.New(t)
		fake.Update(faultRegion, func(r *awsfake.Region) {
			r.KeepTypes("m5.large")
			estate{deployed: "m5.large"}.furnish(r)
			c.change(r)
		})
		want := c.want
		want.CapacityTypes = lo.CoalesceSliceOrEmpty(want.CapacityTypes, onDemand)
		want.Platform, want.Tenancy = lo.CoalesceOrEmpty(want.Platform, capacity.Linux), lo.CoalesceOrEmpty(want.Tenancy, capacity.DefaultTenancy)
		if diff := cmp.Diff(want, lo.Must(settleOn(t, fake, keeping(capacity.AutoScalingGroupKind))).Purchase, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
