package awsapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// fixedReplyClient gets one reply to everything, for answers that awsfake never gives.
func fixedReplyClient(t *testing.T, status int, body string) *Client {
	t.Helper()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	client, err := New(t.Context(), query.Connection{
		Region: "us-east-1", AccessKey: "made-up-key", SecretKey: "made-up-secret", MaxRetries: new(int64(0)),
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull},
		Endpoints: query.Endpoints{EC2: server.URL, AutoScaling: server.URL, CloudTrail: server.URL, STS: server.URL, EKS: server.URL, SavingsPlans: server.URL, Pricing: server.URL, ServiceQuotas: server.URL},
	})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestScalingActivities_unknownGroup(t *testing.T) {
	const (
		invalid = `<ErrorResponse><Error><Code>ValidationError</Code><Message>%s</Message></Error></ErrorResponse>`
		empty   = `<DescribeScalingActivitiesResponse><DescribeScalingActivitiesResult><Activities/></DescribeScalingActivitiesResult></DescribeScalingActivitiesResponse>`
	)
	tests := []struct {
		status int
		body   string
		fails  bool
	}{
		{http.StatusOK, empty, false},
		{http.StatusBadRequest, fmt.Sprintf(invalid, "Group web not found"), false},
		{http.StatusBadRequest, fmt.Sprintf(invalid, "The filter is not valid"), true},
	}
	for _, test := range tests {
		evidence, err := fixedReplyClient(t, test.status, test.body).ScalingActivities(t.Context(), "us-east-1", "web", "")
		if (err != nil) != test.fails || len(evidence.Failures) > 0 {
			t.Errorf("%s: got %+v, %v", test.body, evidence, err)
		}
	}
}

func TestTrailEvents_otherServices(t *testing.T) {
	client := fixedReplyClient(t, http.StatusOK, `{"Events":[
		{"EventSource":"gamelift.amazonaws.com","CloudTrailEvent":"{\"errorCode\":\"Theirs\"}"},
		{"EventSource":"ec2.amazonaws.com","CloudTrailEvent":"{\"errorCode\":\"Ours\"}"}]}`)
	evidence, err := client.TrailEvents(t.Context(), "us-east-1", shortage.CreateFleetEvent, 0, time.Hour)
	if err != nil || len(evidence.Failures) != 1 || evidence.Failures[0].Code != "Ours" {
		t.Errorf("got %+v, %v", evidence, err)
	}
}

func TestConvertSpotRequest_isolated(t *testing.T) {
	client := &Client{secrets: &secrets{}}
	for placement, want := range map[*ec2types.SpotPlacement]bool{
		nil:                                  false,
		{Tenancy: ec2types.TenancyDefault}:   false,
		{Tenancy: ec2types.TenancyDedicated}: true,
		{GroupName: new("hpc")}:              true,
	} {
		request := ec2types.SpotInstanceRequest{LaunchSpecification: &ec2types.LaunchSpecification{Placement: placement}}
		if got := client.convertSpotRequest(request).Isolated; got != want {
			t.Errorf("%+v: isolated = %t", placement, got)
		}
	}
}

func TestConvertFleet_marketOfAnErrorWithoutLifecycle(t *testing.T) {
	client := &Client{secrets: &secrets{}}
	for onDemand, want := range map[int32]capacity.Type{0: capacity.Spot, 2: ""} {
		fleet := client.convertFleet(ec2types.FleetData{
			TargetCapacitySpecification: &ec2types.TargetCapacitySpecification{DefaultTargetCapacityType: "spot", OnDemandTargetCapacity: &onDemand},
			Errors:                      []ec2types.DescribeFleetError{{}},
		})
		if got := fleet.Evidence.Failures[0].CapacityType; got != want {
			t.Errorf("with %d on-demand: market = %q, want %q", onDemand, got, want)
		}
	}
}
