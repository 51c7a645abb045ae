package awsfake_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// callEach makes one request of each protocol: EC2's, query, JSON and REST.
func callEach(ctx context.Context, cfg aws.Config) []error {
	return []error{
		describeZones(ctx, ec2.NewFromConfig(cfg)),
		second(autoscaling.NewFromConfig(cfg).DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{})),
		second(pricing.NewFromConfig(cfg).GetProducts(ctx, priceQuery(exactRow))),
		second(eks.NewFromConfig(cfg).ListNodegroups(ctx, &eks.ListNodegroupsInput{ClusterName: aws.String("prod")})),
	}
}

func withCluster(r *awsfake.Region) {
	r.KeepTypes("m5.large")
	r.Clusters = []string{"prod"}
}

func TestErrorsInEachProtocol(t *testing.T) {
	t.Parallel()
	fake := prepared(t, withCluster)
	for kind, want := range map[awsfake.FaultKind][]string{
		awsfake.Denied:             {"UnauthorizedOperation 403", "AccessDenied 403", "AccessDeniedException 400", "AccessDeniedException 403"},
		awsfake.Throttled:          {"RequestLimitExceeded 503", "Throttling 400", "ThrottlingException 400", "TooManyRequestsException 429"},
		awsfake.ServerError:        slices.Repeat([]string{"InternalFailure 500"}, 4),
		awsfake.ExpiredCredentials: {"RequestExpired 400", "ExpiredToken 403", "ExpiredTokenException 400", "ExpiredTokenException 403"},
		awsfake.ExpiredToken:       slices.Repeat([]string{"<nil> 200"}, 4),
	} {
		fake.ClearFaults()
		fake.ResetLog()
		fake.Inject(awsfake.Fault{Kind: kind})
		equal(t, string(kind), lo.Map(callEach(t.Context(), config(fake, home)), func(err error, i int) string {
			return fmt.Sprint(errorCode(err), " ", fake.Requests()[i].Status)
		}), want)
	}
}

func TestBrokenRepliesFailInTheSDK(t *testing.T) {
	t.Parallel()
	for _, kind := range []awsfake.FaultKind{awsfake.ConnectionReset, awsfake.CutConnection, awsfake.MalformedBody, awsfake.BadGateway} {
		fake := prepared(t, withCluster)
		fake.Inject(awsfake.Fault{Kind: kind})
		if errs := callEach(t.Context(), config(fake, home)); slices.Contains(errs, nil) {
			t.Errorf("%s: got %v, want four errors", kind, errs)
		}
	}
}

// TestQuietlyBrokenReplies reads the wire, since the SDK takes some of these for an empty answer.
func TestQuietlyBrokenReplies(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	body := func(kind awsfake.FaultKind) string {
		defer fake.Inject(awsfake.Fault{Kind: kind}).Remove()
		recorder := postEC2(fake, "DescribeSubnets")
		equal(t, string(kind), line(recorder.Code, recorder.Header().Get("Content-Length")), line(200, recorder.Body.Len()))
		return recorder.Body.String()
	}
	whole, truncated := body(awsfake.RepeatedToken), body(awsfake.TruncatedBody)
	if !strings.HasPrefix(whole, truncated) || !strings.HasSuffix(truncated, "</item>") {
		t.Errorf("a truncated body should be the start of the whole, up to a row's end: %s", truncated)
	}
	equal(t, "empty", body(awsfake.EmptyBody), "")
	equal(t, "HTML", strings.HasSuffix(body(awsfake.HTMLPage), "</html>"), true)
}

func TestPagingFaults(t *testing.T) {
	t.Parallel()
	for kind, want := range map[awsfake.FaultKind]struct {
		sizes  []int
		tokens int
	}{
		awsfake.RepeatedToken: {[]int{5, 5, 5, 5, 5, 5}, 1},
		awsfake.EndlessTokens: {[]int{5, 5, 2, 0, 0, 0}, 6},
		awsfake.RepeatedRow:   {[]int{6, 6, 3}, 3},
	} {
		fake := prepared(t, twelveTypes, awsfake.WithTidyPaging())
		fake.Inject(awsfake.Fault{Kind: kind})
		sizes, tokens := walk(t, fake, nil)
		equal(t, string(kind), sizes, want.sizes)
		equal(t, string(kind)+": distinct tokens", len(lo.UniqBy(tokens, aws.ToString)), want.tokens)
	}
}

func TestExpiredTokenOnALatePage(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	fake.Inject(awsfake.Fault{Kind: awsfake.ExpiredToken, Page: 3})
	input := priceQuery(exactRowBut("instanceType", ""))
	input.MaxResults = aws.Int32(1)
	pages := pricing.NewGetProductsPaginator(pricing.NewFromConfig(config(fake, home)), input)
	got := lo.Times(3, func(int) string { return errorCode(second(pages.NextPage(t.Context()))) })
	equal(t, "pages", got, []string{"<nil>", "<nil>", "ExpiredNextTokenException"})
}

func TestFieldFaults(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	clean, _ := awsapi.ConvertInstanceType(describeType(t, fake, "m5.large"))
	under := func(kind awsfake.FaultKind, fields ...string) ec2types.InstanceTypeInfo {
		fake.Inject(awsfake.Fault{Kind: kind, Fields: fields, Times: 1})
		return describeType(t, fake, "m5.large")
	}
	missing, unknown := under(awsfake.MissingFields), under(awsfake.UnknownEnums)
	equal(t, "a missing field", missing.PhcSupport, "")
	equal(t, "an unknown member", unknown.SupportedBootModes[0], awsfake.FutureWord)
	for _, info := range []ec2types.InstanceTypeInfo{missing, unknown} {
		got, _ := awsapi.ConvertInstanceType(info)
		equal(t, "the facts, under the default fields", got, clean)
	}
	equal(t, "a named field", under(awsfake.MissingFields, "memoryInfo").MemoryInfo == nil, true)
	equal(t, "a named enum", under(awsfake.UnknownEnums, "hypervisor").Hypervisor, awsfake.FutureWord)

	fake.Inject(awsfake.Fault{Kind: awsfake.MissingFields})
	items := listItems(t, fake, home, exactRow)
	equal(t, "inside a price item", line(strings.Contains(items[0], `"Reserved"`), amounts(items)[0]), "false 0.096 USD")
}

func TestWhichRequestsAFaultStrikes(t *testing.T) {
	t.Parallel()
	struck := func(fault awsfake.Fault, requests int) string {
		fake := awsfake.New(t)
		fault.Kind = awsfake.Denied
		injection := fake.Inject(fault)
		marks := strings.Join(lo.Times(requests, func(int) string { return lo.Ternary(describeZones(t.Context(), ec2Client(fake)) == nil, ".", "x") }), "")
		equal(t, "hits", injection.Hits(), strings.Count(marks, "x"))
		return marks
	}
	equal(t, "by number", struck(awsfake.Fault{After: 1, Times: 2}, 4), ".xx.")
	equal(t, "all matching", struck(awsfake.Fault{Action: "DescribeAvailabilityZones", Region: home, AccessKey: "AKIATEST", Page: 1}, 2), "xx")
	for _, other := range []awsfake.Fault{{Action: "GetProducts"}, {Region: "eu-west-1"}, {AccessKey: "AKIAOTHER"}, {Page: 2}} {
		equal(t, fmt.Sprint(other), struck(other, 1), ".")
	}
	seeded := struck(awsfake.Fault{Probability: 0.3, Seed: 1}, 60)
	equal(t, "the same seed", struck(awsfake.Fault{Probability: 0.3, Seed: 1}, 60), seeded)
	if hits := strings.Count(seeded, "x"); hits < 9 || hits > 27 || seeded == struck(awsfake.Fault{Probability: 0.3, Seed: 2}, 60) {
		t.Errorf("got %s, want about 18 hits that depend on the seed", seeded)
	}
}

func TestHeldRequestSeesLaterChanges(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	hold := fake.Inject(awsfake.Fault{Kind: awsfake.Held})
	subnets := lo.Async(func() []ec2types.Subnet {
		return must(ec2Client(fake).DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{})).Subnets
	})
	<-hold.Struck()
	equal(t, "the status while held", fake.Requests()[0].Status, 0)
	fake.Update(home, func(r *awsfake.Region) { r.Subnets = r.Subnets[:1] })
	hold.Remove()
	equal(t, "subnets", len(<-subnets), 1)
}

func TestSilenceEndsWhenTheClientLeaves(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	silence := fake.Inject(awsfake.Fault{Kind: awsfake.Silent})
	ctx, cancel := context.WithCancel(t.Context())
	result := lo.Async(func() error { return describeZones(ctx, ec2Client(fake)) })
	<-silence.Struck()
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}
