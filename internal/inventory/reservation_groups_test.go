package inventory

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const (
	reservationGroupsAction   = "GetGroupsForCapacityReservation"
	reservationGroupsArgument = "reservation_selector.resource_group_arn"
)

func resourceGroupARN(name string) string {
	return "arn:aws:resource-groups:us-east-1:123456789012:group/" + name
}

// groupReservations puts cr-1 in two of the account's groups, the shared cr-2 in one, and cr-3 in none.
func groupReservations(r *awsfake.Region) {
	r.Reservations = []capacity.Reservation{{ID: "cr-1"}, {ID: "cr-2", OwnerID: "210987654321"}, {ID: "cr-3"}}
	r.ReservationGroups = map[string][]string{
		resourceGroupARN("web"): {"cr-1", "cr-2"},
		resourceGroupARN("api"): {"cr-1", "cr-vanished"},
		"arn:aws:resource-groups:us-east-1:210987654321:group/owners": {"cr-2"},
	}
}

func TestReservationGroups_eachIDIsReadOnce(t *testing.T) {
	t.Parallel()
	region, fake := shortageRegion(t, groupReservations, awsfake.WithTidyPaging())
	want := map[string][]string{
		"cr-1": {resourceGroupARN("api"), resourceGroupARN("web")}, "cr-2": {resourceGroupARN("web")}, "cr-3": nil, "cr-vanished": nil,
	}
	reads, err := Each(t.Context(), lo.Range(20), func(ctx context.Context, _ int) (map[string][]string, error) {
		return region.ReservationGroups(ctx, append(lo.Keys(want), "cr-1"), reservationGroupsArgument)
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range reads {
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("groups (-want +got):\n%s", diff)
		}
	}
	if got := fake.Count(reservationGroupsAction); got != len(want) {
		t.Errorf("%d requests for %d reservations", got, len(want))
	}
}

func TestReservationGroups_wholeOrAnError(t *testing.T) {
	t.Parallel()
	arns := lo.Times(1001, func(i int) string { return resourceGroupARN(fmt.Sprintf("%04d", i)) })
	read := func(faults ...awsfake.Fault) (map[string][]string, error) {
		region, fake := shortageRegion(t, func(r *awsfake.Region) {
			r.Reservations = []capacity.Reservation{{ID: "cr-1"}}
			r.ReservationGroups = lo.SliceToMap(arns, func(arn string) (string, []string) { return arn, []string{"cr-1"} })
		})
		for _, fault := range faults {
			fake.Inject(fault)
		}
		return region.ReservationGroups(t.Context(), []string{"cr-1"}, reservationGroupsArgument)
	}
	if got, err := read(); err != nil || !cmp.Equal(got["cr-1"], arns) {
		t.Errorf("got %d groups and error %v, want all %d in order", len(got["cr-1"]), err, len(arns))
	}
	for _, kind := range []awsfake.FaultKind{awsfake.Denied, awsfake.ServerError, awsfake.TruncatedBody, awsfake.RepeatedToken, awsfake.MissingFields} {
		got, err := read(awsfake.Fault{Kind: kind, Action: reservationGroupsAction, Page: 3, Fields: []string{"groupArn"}})
		fetch, _ := errors.AsType[*FetchError](err)
		call, _ := errors.AsType[*awsapi.Error](err)
		if got != nil || fetch == nil || call == nil || fetch.Argument != reservationGroupsArgument || call.Action != "ec2:"+reservationGroupsAction {
			t.Errorf("%s on the last page: got %d groups and error %v", kind, len(got["cr-1"]), err)
		}
	}
}
