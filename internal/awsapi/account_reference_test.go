//go:build reference

package awsapi

import (
	"encoding/json"
	"io"
	"regexp"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

// recordedTime is how the recorder writes a time: as an object of its parts.
var recordedTime = regexp.MustCompile(`\{\s*"__class__": "datetime"[^}]*\}`)

func recordedReply[Output any](t *testing.T, name string) Output {
	t.Helper()
	text, err := io.ReadAll(reference.Open(t, name))
	if err != nil {
		t.Fatal(err)
	}
	text = recordedTime.ReplaceAllFunc(text, func(object []byte) []byte {
		var at struct{ Year, Month, Day, Hour, Minute, Second int }
		if err := json.Unmarshal(object, &at); err != nil {
			t.Fatal(err)
		}
		return lo.Must(time.Date(at.Year, time.Month(at.Month), at.Day, at.Hour, at.Minute, at.Second, 0, time.UTC).MarshalJSON())
	})
	var reply struct{ Data Output }
	if err := json.Unmarshal(text, &reply); err != nil {
		t.Fatal(err)
	}
	return reply.Data
}

// The recording is older than reservation types, and both reservations are full.
func TestReferenceRecordedReservations(t *testing.T) {
	recorded := recordedReply[ec2.DescribeCapacityReservationsOutput](t, "DescribeCapacityReservations.json").CapacityReservations
	if len(recorded) != 2 {
		t.Fatalf("read %d reservations, want 2", len(recorded))
	}
	for _, r := range recorded {
		want := &capacity.Reservation{
			ID: *r.CapacityReservationId, ARN: *r.CapacityReservationArn, OwnerID: *r.OwnerId, InstanceType: *r.InstanceType, ZoneID: *r.AvailabilityZoneId,
			Platform: capacity.Linux, Tenancy: capacity.DefaultTenancy, Type: capacity.DefaultReservation, Match: capacity.Open,
			State: "active", Total: 1, Available: 0, Start: *r.StartDate, Tags: map[string]string{*r.Tags[0].Key: *r.Tags[0].Value},
		}
		if diff := cmp.Diff(want, convertReservation(r)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

// The recorded group has no launch template, labels, taints or health issues.
func TestReferenceRecordedNodeGroup(t *testing.T) {
	g := *recordedReply[eks.DescribeNodegroupOutput](t, "DescribeNodegroup.json").Nodegroup
	want := capacity.NodeGroup{
		Cluster: *g.ClusterName, Name: *g.NodegroupName, Created: *g.CreatedAt, ReleaseVersion: *g.ReleaseVersion,
		Status: "ACTIVE", InstanceTypes: []string{"t3.medium"}, CapacityType: "ON_DEMAND", AMIType: "AL2_x86_64", DiskSizeGiB: 20,
		SubnetIDs: []string{g.Subnets[0], g.Subnets[1]}, AutoScalingGroups: []string{*g.Resources.AutoScalingGroups[0].Name}, Labels: map[string]string{},
		Size: capacity.GroupSize{Desired: 1, Min: 1, Max: 1}, Tags: g.Tags,
	}
	if diff := cmp.Diff(want, convertNodeGroup(g)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
