package awsapi

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// The SDK by itself reads most of these as a listing with no rows.
func TestWholeReply_refusesForeignBodies(t *testing.T) {
	bodies := map[string]string{
		"nothing":           "",
		"text":              "OK",
		"a page":            "<html><body>Sign in</body></html>",
		"a script":          "window.onload = function() {}",
		"an EC2 error":      "<Response><Errors><Error><Code>InternalError</Code></Error></Errors></Response>",
		"a query error":     "<ErrorResponse><Error><Code>InternalFailure</Code></Error></ErrorResponse>",
		"a gateway's JSON":  `{"message":"blocked"}`,
		"an empty object":   `{}`,
		"a null list":       `{"PriceList":null,"nodegroups":null,"Events":null}`,
		"another operation": "<DescribeVpcsResponse><vpcSet/></DescribeVpcsResponse>",
		"half of a JSON":    `{"PriceList":[],"Other":{}`,
	}
	for name, body := range bodies {
		t.Run(name, func(t *testing.T) {
			client := fixedReplyClient(t, http.StatusOK, body)
			for name, call := range everyService(t.Context(), client) {
				t.Run(name, func(t *testing.T) { expectBrokenReply(t, call()) })
			}
		})
	}
}

func everyService(ctx context.Context, c *Client) map[string]func() error {
	const region = "us-east-1"
	return map[string]func() error{
		"EC2":          func() error { return lo.T2(c.Subnets(ctx, region)).B },
		"Auto Scaling": func() error { return lo.T2(c.AutoScalingGroups(ctx, region)).B },
		"STS":          func() error { return lo.T2(c.AccountID(ctx, region)).B },
		"Pricing": func() error {
			return lo.T2(c.OnDemandPrices(ctx, region, capacity.Linux, capacity.DefaultTenancy)).B
		},
		"EKS listing": func() error { return lo.T2(c.NodeGroupNames(ctx, region, "main")).B },
		"EKS group":   func() error { return lo.T2(c.NodeGroup(ctx, region, "main", "web")).B },
		"Service Quotas": func() error {
			return lo.T2(c.VCPUQuota(ctx, region, capacity.Quota{Class: "p", Market: capacity.Spot})).B
		},
		"CloudTrail": func() error { return lo.T2(c.TrailEvents(ctx, region, "RunInstances", 0, time.Hour)).B },
	}
}

func TestWholeReply_takesAnEmptyListing(t *testing.T) {
	client := fixedReplyClient(t, http.StatusOK, "<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>\n")
	if subnets, err := client.Subnets(t.Context(), "us-east-1"); len(subnets) != 0 || err != nil {
		t.Errorf("got %v and %v", subnets, err)
	}
}

func TestWholeReply_refusesTheRightRootWithoutItsResult(t *testing.T) {
	const failure = "<Errors><Error><Code>InternalError</Code></Error></Errors>"
	for _, content := range []string{"", "<requestId>x</requestId>", "<nextToken/>", "<vpcSet/>", "<subnetSets/>", failure, "<subnetSet/>" + failure} {
		client := fixedReplyClient(t, http.StatusOK, "<DescribeSubnetsResponse>"+content+"</DescribeSubnetsResponse>")
		expectBrokenReply(t, lo.T2(client.Subnets(t.Context(), "us-east-1")).B)
	}
}

func expectBrokenReply(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "something other than AWS") {
		t.Errorf("want a broken reply, got: %v", err)
	}
}
