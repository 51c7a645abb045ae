package awsfake_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	autoscalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestEC2Refusals(t *testing.T) {
	t.Parallel()
	client, ctx := ec2Client(awsfake.New(t)), t.Context()
	types := func(input ec2.DescribeInstanceTypesInput) error {
		return second(client.DescribeInstanceTypes(ctx, &input))
	}
	subnets := func(input ec2.DescribeSubnetsInput) error { return second(client.DescribeSubnets(ctx, &input)) }
	filtered := func(times, values int, value string) error {
		return subnets(ec2.DescribeSubnetsInput{Filters: slices.Repeat(filters("vpc-id", slices.Repeat([]string{value}, values)...), times)})
	}
	token := must(client.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{})).NextToken
	subnet := awsfake.SubnetID("use1-az1")
	for name, test := range map[string]struct {
		err  error
		want string
	}{
		"a small page":          {types(ec2.DescribeInstanceTypesInput{MaxResults: aws.Int32(4)}), "InvalidParameterValue"},
		"a large page":          {types(ec2.DescribeInstanceTypesInput{MaxResults: aws.Int32(101)}), "InvalidParameterValue"},
		"an unknown type":       {types(ec2.DescribeInstanceTypesInput{InstanceTypes: []ec2types.InstanceType{"m5.large", "m5.huge"}}), "InvalidInstanceType"},
		"101 types":             {types(ec2.DescribeInstanceTypesInput{InstanceTypes: slices.Repeat([]ec2types.InstanceType{"m5.large"}, 101)}), "InvalidParameterValue"},
		"an unknown filter":     {types(ec2.DescribeInstanceTypesInput{Filters: filters("tag-key", "a")}), "InvalidParameterValue"},
		"another query's token": {types(ec2.DescribeInstanceTypesInput{Filters: filters("bare-metal", "true"), NextToken: token}), "InvalidPaginationToken"},
		"an invented token":     {types(ec2.DescribeInstanceTypesInput{NextToken: aws.String("x")}), "InvalidPaginationToken"},
		"IDs and a size":        {subnets(ec2.DescribeSubnetsInput{SubnetIds: []string{subnet}, MaxResults: aws.Int32(5)}), "InvalidParameterCombination"},
		"one missing ID":        {subnets(ec2.DescribeSubnetsInput{SubnetIds: []string{subnet, "subnet-0f"}}), "InvalidSubnetID.NotFound"},
		"a malformed ID":        {subnets(ec2.DescribeSubnetsInput{SubnetIds: []string{"web"}}), "InvalidSubnetID.Malformed"},
		"filters at the limits": {filtered(50, 4, strings.Repeat("x", 255)), "<nil>"},
		"51 filters":            {filtered(51, 1, "x"), "FilterLimitExceeded"},
		"201 values in all":     {filtered(3, 67, "x"), "FilterLimitExceeded"},
		"256 characters":        {filtered(1, 1, strings.Repeat("x", 256)), "FilterLimitExceeded"},
		"a zone named twice": {second(client.DescribeSpotPriceHistory(ctx, &ec2.DescribeSpotPriceHistoryInput{
			AvailabilityZone: aws.String("us-east-1a"), AvailabilityZoneId: aws.String("use1-az6"),
		})), "InvalidParameterCombination"},
		"an unknown action": {second(client.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{})), "InvalidAction"},
	} {
		equal(t, name, errorCode(test.err), test.want)
	}
}

func TestFilterValues(t *testing.T) {
	t.Parallel()
	client := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.Subnets = lo.Map([]string{"web", "web1", "web12", "web*", "Web", `a\b`, "<é&>", "a.b"}, func(name string, i int) awsfake.Subnet {
			return awsfake.Subnet{ID: fmt.Sprint("subnet-", i), ZoneID: "use1-az1", Tags: map[string]string{"Name": name}}
		})
	}))
	for _, test := range []struct {
		filters []ec2types.Filter
		want    []string
	}{
		{filters("tag:Name", "web"), []string{"web"}},
		{filters("tag:Name", "web*"), []string{"web", "web*", "web1", "web12"}},
		{filters("tag:Name", "web?"), []string{"web", "web*", "web1"}},
		{filters("tag:Name", `web\*`), []string{"web*"}},
		{filters("tag:Name", `a\\b`, "<é&>"), []string{"<é&>", `a\b`}},
		{filters("tag:Name", "a.b"), []string{"a.b"}},
		{filters("tag:name", "*"), nil},
		{slices.Concat(filters("tag:Name", "web*"), filters("tag:Name", "*2"), filters("tag-key", "Name")), []string{"web12"}},
	} {
		out := must(client.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{Filters: test.filters}))
		got := lo.Map(out.Subnets, func(s ec2types.Subnet, _ int) string { return *s.Tags[0].Value })
		equal(t, fmt.Sprint(test.filters[0].Values), sorted(got), test.want)
	}
}

// twelveTypes makes a listing of three pages of five.
func twelveTypes(r *awsfake.Region) {
	r.KeepTypes("m5.large")
	r.Multiply(12)
}

// walk follows tokens by hand for at most six pages, and returns their sizes and tokens.
func walk(t *testing.T, fake *awsfake.Server, by []ec2types.Filter) (sizes []int, tokens []*string) {
	t.Helper()
	input := ec2.DescribeInstanceTypesInput{MaxResults: aws.Int32(5), Filters: by}
	for range 6 {
		out := must(ec2Client(fake).DescribeInstanceTypes(t.Context(), &input))
		sizes, tokens, input.NextToken = append(sizes, len(out.InstanceTypes)), append(tokens, out.NextToken), out.NextToken
		if aws.ToString(out.NextToken) == "" {
			break
		}
	}
	return sizes, tokens
}

func TestEmptyPagesAndTokens(t *testing.T) {
	t.Parallel()
	fake := prepared(t, twelveTypes)
	sizes, tokens := walk(t, fake, nil)
	equal(t, "pages", sizes, []int{5, 0, 5, 2})
	equal(t, "the last token", tokens[3], aws.String(""))
	again := must(ec2Client(fake).DescribeInstanceTypes(t.Context(), &ec2.DescribeInstanceTypesInput{MaxResults: aws.Int32(5), NextToken: tokens[3]}))
	equal(t, "the token after resending the last", again.NextToken, tokens[0])

	sizes, tokens = walk(t, prepared(t, twelveTypes, awsfake.WithTidyPaging()), filters("instance-type", "m5*"))
	equal(t, "tidy pages", sizes, []int{5, 5, 2})
	equal(t, "the tidy last token", tokens[2], nil)
}

func TestFiltersSaveNoPages(t *testing.T) {
	t.Parallel()
	fake := prepared(t, func(r *awsfake.Region) {
		twelveTypes(r)
		r.Activities = slices.Repeat([]awsfake.Activity{{Group: "web", Status: "Successful"}}, 250)
	}, awsfake.WithTidyPaging())
	sizes, _ := walk(t, fake, filters("instance-type", "m5.large"))
	equal(t, "pages of types, and rows in them", []int{len(sizes), lo.Sum(sizes)}, []int{3, 1})

	activities := autoscaling.NewDescribeScalingActivitiesPaginator(autoscaling.NewFromConfig(config(fake, home)), &autoscaling.DescribeScalingActivitiesInput{
		AutoScalingGroupName: new("web"), Filters: []autoscalingtypes.Filter{{Name: new("Status"), Values: []string{"Failed"}}},
	})
	rows := allRows(t, activities, func(page *autoscaling.DescribeScalingActivitiesOutput) []autoscalingtypes.Activity {
		return page.Activities
	})
	equal(t, "pages of activities, and rows in them", []int{fake.Count("DescribeScalingActivities"), len(rows)}, []int{3, 0})
}

func TestNamedSpotTypesSavePagesOnlyByOption(t *testing.T) {
	t.Parallel()
	for want, options := range map[int][]awsfake.Option{12: nil, 1: {awsfake.WithDirectSpotLookups()}} {
		fake := prepared(t, twelveTypes, append(options, awsfake.WithTidyPaging())...)
		rows := listSpot(t, fake, ec2.DescribeSpotPriceHistoryInput{
			StartTime: &awsfake.Now, ProductDescriptions: []string{"Linux/UNIX"}, InstanceTypes: []ec2types.InstanceType{"m5.large"}, MaxResults: aws.Int32(5),
		})
		equal(t, "pages and rows", []int{fake.Count(), len(rows)}, []int{want, 5})
	}
}

func TestShuffleChangesOnlyTheOrder(t *testing.T) {
	t.Parallel()
	fake := prepared(t, twelveTypes)
	list := func(seed uint64) (names []string, nested map[string]string) {
		fake.Shuffle(seed)
		types := listTypes(t, ec2Client(fake), ec2.DescribeInstanceTypesInput{})
		return typeNames(types), lo.SliceToMap(types, func(info ec2types.InstanceTypeInfo) (string, string) {
			return string(info.InstanceType), fmt.Sprint(info.PlacementGroupInfo.SupportedStrategies)
		})
	}
	first, firstNested := list(1)
	other, otherNested := list(2)
	again, _ := list(1)
	equal(t, "the same seed", again, first)
	equal(t, "the rows", sorted(other), sorted(first))
	if slices.Equal(first, other) || maps.Equal(firstNested, otherNested) {
		t.Errorf("two seeds gave one order: %v %v", first, firstNested)
	}
}
