package awsfake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestEveryCatalogTypeSurvivesTheWire(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.Shuffle(3)
	var got []*capacity.InstanceType
	for _, info := range listTypes(t, ec2Client(fake), ec2.DescribeInstanceTypesInput{IncludeUnsupportedInRegion: aws.Bool(true)}) {
		converted, _ := awsapi.ConvertInstanceType(info)
		got = append(got, converted)
	}
	slices.SortFunc(got, func(a, b *capacity.InstanceType) int { return strings.Compare(a.Name, b.Name) })
	want := must(must(snapshot.BuiltIn()).InstanceTypes())
	if len(got) != len(want) {
		t.Fatalf("got %d types, want %d", len(got), len(want))
	}
	for i := range want {
		equal(t, want[i].Name, got[i], want[i])
	}
}

func TestTypesKeepTheirQuirks(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	slice := describeType(t, fake, "g6f.large").GpuInfo.Gpus[0]
	equal(t, "a slice of a GPU", fmt.Sprint(*slice.Count, *slice.LogicalGpuCount, *slice.GpuPartitionSize), "0 1 0.125")
	inf2 := describeType(t, fake, "inf2.xlarge")
	equal(t, "Inferentia's two lists", []int{len(inf2.NeuronInfo.NeuronDevices), len(inf2.InferenceAcceleratorInfo.Accelerators)}, []int{1, 1})
	cards := describeType(t, fake, "g6e.48xlarge").NetworkInfo.NetworkCards
	equal(t, "the sum of the cards", lo.SumBy(cards, func(c ec2types.NetworkCardInfo) float64 { return *c.BaselineBandwidthInGbps }), 1600)
	equal(t, "metal's hypervisor", describeType(t, fake, "m5.metal").Hypervisor, "")
	equal(t, "valid cores", slices.Sorted(slices.Values(describeType(t, fake, "m6i.4xlarge").VCpuInfo.ValidCores)), []int32{2, 4, 6, 8})
}

func listOfferings(t *testing.T, client *ec2.Client, input ec2.DescribeInstanceTypeOfferingsInput) []string {
	t.Helper()
	return sorted(allRows(t, ec2.NewDescribeInstanceTypeOfferingsPaginator(client, &input), func(page *ec2.DescribeInstanceTypeOfferingsOutput) []string {
		return lo.Map(page.InstanceTypeOfferings, func(o ec2types.InstanceTypeOffering, _ int) string {
			return string(o.InstanceType) + " " + *o.Location
		})
	}))
}

func TestOfferingsEqualTheCatalog(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	var want []string
	for name, zones := range must(must(snapshot.BuiltIn()).Region("eu-west-1")).Catalog.Offered {
		want = append(want, lo.Map(zones, func(id string, _ int) string { return name + " " + id })...)
	}
	got := listOfferings(t, ec2.NewFromConfig(config(fake, "eu-west-1")), ec2.DescribeInstanceTypeOfferingsInput{LocationType: "availability-zone-id"})
	equal(t, "offerings", got, sorted(want))
}

func TestOfferingsByLocationType(t *testing.T) {
	t.Parallel()
	client := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.KeepTypes("m5.large")
		r.Withdraw("m5.large", "use1-az1", "use1-az2", "use1-az4", "use1-az5")
		r.Offer("m5.large", "us-east-1e")
	}))
	for kind, want := range map[ec2types.LocationType][]string{
		"":                     {"m5.large us-east-1"},
		"availability-zone":    {"m5.large us-east-1a", "m5.large us-east-1e"},
		"availability-zone-id": {"m5.large use1-az3", "m5.large use1-az6"},
		"outpost":              nil,
	} {
		equal(t, string(kind), listOfferings(t, client, ec2.DescribeInstanceTypeOfferingsInput{LocationType: kind}), want)
	}
}

func TestZonesNeedOptingIn(t *testing.T) {
	t.Parallel()
	client := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.AddLocalZone("use1-bos1-az1", "us-east-1-bos-1a", "c5.large")
		r.AddLocalZone("use1-mia1-az1", "us-east-1-mia-1a")
		r.Zone("use1-bos1-az1").State = "impaired"
		r.Zone("use1-mia1-az1").OptIn = "not-opted-in"
	}))
	local := func(all bool) []string {
		out := must(client.DescribeAvailabilityZones(t.Context(), &ec2.DescribeAvailabilityZonesInput{AllAvailabilityZones: &all, Filters: filters("zone-type", "local-zone")}))
		return sorted(lo.Map(out.AvailabilityZones, func(z ec2types.AvailabilityZone, _ int) string { return *z.GroupName + " " + string(z.State) }))
	}
	equal(t, "opted in", local(false), []string{"us-east-1-bos-1 impaired"})
	equal(t, "all", local(true), []string{"us-east-1-bos-1 impaired", "us-east-1-mia-1 available"})
}

func TestRegionsWithoutACatalogBorrowOne(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	zones := func(region string) error { return describeZones(t.Context(), ec2.NewFromConfig(config(fake, region))) }
	equal(t, "an unknown region", errorCode(zones("eusc-de-east-1")), "AuthFailure")
	fake.Update("eusc-de-east-1", func(*awsfake.Region) {})
	for _, region := range []string{"us-gov-west-1", "cn-north-1", "cn-northwest-1", "eusc-de-east-1"} {
		equal(t, region, zones(region), nil)
		equal(t, region+" zones that offer m5.large", len(fake.Region(region).Catalog().Offered["m5.large"]), 3)
	}
}

func TestChangesStayInTheirServer(t *testing.T) {
	t.Parallel()
	changed, other := awsfake.New(t), awsfake.New(t)
	equal(t, "before", *describeType(t, changed, "m5.large").VCpuInfo.DefaultVCpus, 2)
	changed.Update(home, func(r *awsfake.Region) {
		r.RemoveType("c5.large")
		r.SetOnDemandPrice("m5.large", "1")
		r.AddType("m99.large", "m5.large", "0.01")
	})
	other.Region(home).RemoveType("m5.large")
	equal(t, "after", *describeType(t, changed, "m99.large").VCpuInfo.DefaultVCpus, 2)
	equal(t, "elsewhere", *describeType(t, other, "c5.large").VCpuInfo.DefaultVCpus, 2)
	equal(t, "the price elsewhere", other.Region(home).OnDemand[capacity.Linux]["m5.large"].String(), "0.096")
}

func TestMultiplyKeepsNamesReadable(t *testing.T) {
	t.Parallel()
	r := awsfake.New(t).Region("ca-west-1")
	types, pools := len(r.Types), len(r.Spot[capacity.Linux])
	r.Multiply(10)
	equal(t, "types and pools", []int{len(r.Types), len(r.Spot[capacity.Linux])}, []int{10 * types, 10 * pools})
	equal(t, "a copy", r.Type("m5zi.large").NameParts, capacity.NameParts{Family: "m5zi", Size: "large", Category: "m", Generation: 5})
}
