package awsapi

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// The SDK by itself reads most of these as a listing with no rows.
func TestWholeReply_refusesForeignBodies(t *testing.T) {
	bodies := map[string]string{
		"nothing":        "",
		"text":           "OK",
		"a page":         "<html><body>Sign in</body></html>",
		"a script":       "window.onload = function() {}",
		"an EC2 error":   "<Response><Errors><Error><Code>InternalError</Code></Error></Errors></Response>",
		"a query error":  "<ErrorResponse><Error><Code>InternalFailure</Code></Error></ErrorResponse>",
		"half of a JSON": `{"PriceList":[],"Other":{}`,
	}
	for name, body := range bodies {
		t.Run(name, func(t *testing.T) {
			client := fixedReplyClient(t, http.StatusOK, body)
			_, err := client.Subnets(t.Context(), "us-east-1")
			expectBrokenReply(t, err)
			_, err = client.AutoScalingGroups(t.Context(), "us-east-1")
			expectBrokenReply(t, err)
			client.endpoints.Pricing = client.endpoints.EC2
			_, err = client.OnDemandPrices(t.Context(), "us-east-1", capacity.Linux, capacity.DefaultTenancy)
			expectBrokenReply(t, err)
		})
	}
}

func TestWholeReply_refusesJSONInPlaceOfXML(t *testing.T) {
	_, err := fixedReplyClient(t, http.StatusOK, `{"message":"blocked by policy"}`).Subnets(t.Context(), "us-east-1")
	expectBrokenReply(t, err)
}

func TestWholeReply_takesAnEmptyListing(t *testing.T) {
	client := fixedReplyClient(t, http.StatusOK, "<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>\n")
	if subnets, err := client.Subnets(t.Context(), "us-east-1"); len(subnets) != 0 || err != nil {
		t.Errorf("got %v and %v", subnets, err)
	}
}

func expectBrokenReply(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "something other than AWS") {
		t.Errorf("want a broken reply, got: %v", err)
	}
}
