package awsapi

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestReservations_sizeBeforeTheyBegin(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	fake := awsfake.New(t)
	fake.Update("us-east-1", func(r *awsfake.Region) {
		r.Reservations = []capacity.Reservation{
			{ID: "cr-active"},
			{ID: "cr-block", State: "scheduled", Type: capacity.CapacityBlock},
			{ID: "cr-future", State: "assessing", Requested: 32},
			{ID: "cr-shared", State: "scheduled", OwnerID: "210987654321"},
			{ID: "cr-garbled", State: "scheduled", Tags: map[string]string{requestedSizeTag: "many"}},
			{ID: "cr-negative", State: "scheduled", Tags: map[string]string{requestedSizeTag: "-2"}},
		}
		for i := range r.Reservations {
			r.Reservations[i].InstanceType, r.Reservations[i].Total, r.Reservations[i].Available = "p5.48xlarge", 4, 3
		}
	})
	client, err := New(t.Context(), query.Connection{
		Region: "us-east-1", AccessKey: "made-up-key", SecretKey: "made-up-secret", Now: awsfake.Now,
		SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull}, Endpoints: query.Endpoints{EC2: fake.URL, STS: fake.URL},
	})
	if err != nil {
		t.Fatal(err)
	}
	reservations, err := client.Reservations(t.Context(), "us-east-1")
	if err != nil {
		t.Fatal(err)
	}
	type counts struct{ Total, Available, Requested int64 }
	got := lo.SliceToMap(reservations, func(r *capacity.Reservation) (string, counts) { return r.ID, counts{r.Total, r.Available, r.Requested} })
	want := map[string]counts{
		"cr-active": {Total: 4, Available: 3}, "cr-block": {Requested: 4}, "cr-future": {Requested: 32}, "cr-shared": {}, "cr-garbled": {}, "cr-negative": {},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("counts (-want +got):\n%s", diff)
	}
}
