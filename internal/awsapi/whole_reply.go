package awsapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxReplyBytes is some fifty times the largest real page.
const maxReplyBytes = 64 << 20

// xmlResults and jsonResults name the part of each operation's reply that holds its result. An empty list is still there.
var (
	xmlResults = map[string]string{
		"AssumeRole":                      "Credentials",
		"AssumeRoleWithWebIdentity":       "Credentials",
		"DescribeAutoScalingGroups":       "AutoScalingGroups",
		"DescribeAvailabilityZones":       "availabilityZoneInfo",
		"DescribeCapacityBlockOfferings":  "capacityBlockOfferingSet",
		"DescribeCapacityReservations":    "capacityReservationSet",
		"DescribeFleetHistory":            "historyRecordSet",
		"DescribeFleets":                  "fleetSet",
		"DescribeImages":                  "imagesSet",
		"DescribeInstanceTypeOfferings":   "instanceTypeOfferingSet",
		"DescribeInstanceTypes":           "instanceTypeSet",
		"DescribeInstances":               "reservationSet",
		"DescribeLaunchTemplateVersions":  "launchTemplateVersionSet",
		"DescribeLaunchTemplates":         "launchTemplates",
		"DescribePlacementGroups":         "placementGroupSet",
		"DescribeRegions":                 "regionInfo",
		"DescribeReservedInstances":       "reservedInstancesSet",
		"DescribeScalingActivities":       "Activities",
		"DescribeSpotInstanceRequests":    "spotInstanceRequestSet",
		"DescribeSpotPriceHistory":        "spotPriceHistorySet",
		"DescribeSubnets":                 "subnetSet",
		"GetCallerIdentity":               "Account",
		"GetGroupsForCapacityReservation": "capacityReservationGroupSet",
		"GetSpotPlacementScores":          "spotPlacementScoreSet",
	}
	jsonResults = map[string]string{
		"CreateToken":               "accessToken",
		"DescribeCluster":           "cluster",
		"DescribeNodegroup":         "nodegroup",
		"DescribeSavingsPlans":      "savingsPlans",
		"GetAWSDefaultServiceQuota": "Quota",
		"GetProducts":               "PriceList",
		"GetRoleCredentials":        "roleCredentials",
		"GetServiceQuota":           "Quota",
		"ListClusters":              "clusters",
		"ListNodegroups":            "nodegroups",
		"LookupEvents":              "Events",
	}
)

// addWholeReplyCheck refuses a successful reply that is not the whole of the
// operation's own document. The SDK reads an empty body, a proxy's page or a
// reply without its list as a last page with no rows, and that would shorten a listing without a word.
func addWholeReplyCheck(stack *middleware.Stack) error {
	check := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		reply, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok {
			return out, metadata, err
		}
		defer reply.Body.Close()
		body := bytes.NewBuffer(make([]byte, 0, min(max(reply.ContentLength, 0), maxReplyBytes)+bytes.MinRead))
		// An error's body is read here too, since it can stall like any other.
		_, err = body.ReadFrom(io.LimitReader(reply.Body, maxReplyBytes))
		if err != nil || (reply.StatusCode < http.StatusMultipleChoices && !isReplyOf(stack.ID(), body.Bytes())) {
			return out, metadata, brokenReplyError{}
		}
		reply.Body = io.NopCloser(body)
		return out, metadata, nil
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("WholeReply", check), middleware.After)
}

func isReplyOf(operation string, body []byte) bool {
	if member, inJSON := jsonResults[operation]; inJSON {
		var members map[string]kindOnly
		err := json.Unmarshal(body, &members, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		return err == nil && members[member].present
	}
	// The SDK checks that the XML is well-formed. In its text a < is always escaped, so a search finds only elements.
	return opens(body, xmlResults[operation]) && !opens(body, "Errors") && !opens(body, "Error") &&
		bytes.HasSuffix(bytes.TrimSpace(body), []byte("</"+operation+"Response>"))
}

func opens(xml []byte, element string) bool {
	return slices.ContainsFunc([]string{">", "/", " "}, func(after string) bool { return bytes.Contains(xml, []byte("<"+element+after)) })
}

// kindOnly notes that a member is not null, without keeping a copy of it.
type kindOnly struct{ present bool }

func (k *kindOnly) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	k.present = decoder.PeekKind() != 'n'
	return decoder.SkipValue()
}

type brokenReplyError struct{}

func (brokenReplyError) Error() string {
	return "the reply was cut short, or came from something other than AWS, such as a proxy"
}

func (brokenReplyError) RetryableError() bool { return true }
