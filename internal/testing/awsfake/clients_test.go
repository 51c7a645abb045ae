package awsfake_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const home = "us-east-1"

// config makes one attempt at each request, so that every fault shows.
func config(fake *awsfake.Server, region string) aws.Config {
	return aws.Config{
		Region:       region,
		BaseEndpoint: &fake.URL,
		Credentials:  credentials.NewStaticCredentialsProvider("AKIATEST", "secret", ""),
		Retryer:      func() aws.Retryer { return aws.NopRetryer{} },
		HTTPClient:   &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}
}

func ec2Client(fake *awsfake.Server) *ec2.Client { return ec2.NewFromConfig(config(fake, home)) }

// prepared starts a server whose home region has been changed.
func prepared(t *testing.T, change func(*awsfake.Region), options ...awsfake.Option) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t, options...)
	fake.Update(home, change)
	return fake
}

// must panics rather than take a *testing.T, so that it can wrap a call.
func must[T any](value T, err error) T { return lo.Must(value, err) }

func second[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func errorCode(err error) string {
	var refused smithy.APIError
	if errors.As(err, &refused) {
		return refused.ErrorCode()
	}
	return fmt.Sprint(err)
}

func filters(name string, values ...string) []ec2types.Filter {
	return []ec2types.Filter{{Name: &name, Values: values}}
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

type pager[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(Options)) (Page, error)
}

func allRows[Page, Options, Row any](t *testing.T, pages pager[Page, Options], rows func(Page) []Row) []Row {
	t.Helper()
	var all []Row
	for pages.HasMorePages() {
		page, err := pages.NextPage(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, rows(page)...)
	}
	return all
}

func listTypes(t *testing.T, client *ec2.Client, input ec2.DescribeInstanceTypesInput) []ec2types.InstanceTypeInfo {
	t.Helper()
	return allRows(t, ec2.NewDescribeInstanceTypesPaginator(client, &input),
		func(page *ec2.DescribeInstanceTypesOutput) []ec2types.InstanceTypeInfo { return page.InstanceTypes })
}

func typeNames(types []ec2types.InstanceTypeInfo) []string {
	return lo.Map(types, func(info ec2types.InstanceTypeInfo, _ int) string { return string(info.InstanceType) })
}

func describeType(t *testing.T, fake *awsfake.Server, name ec2types.InstanceType) ec2types.InstanceTypeInfo {
	t.Helper()
	return listTypes(t, ec2Client(fake), ec2.DescribeInstanceTypesInput{InstanceTypes: []ec2types.InstanceType{name}})[0]
}

func describeZones(ctx context.Context, client *ec2.Client) error {
	return second(client.DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{}))
}
