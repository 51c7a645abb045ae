package filter_test

import (
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

func TestWordsWithoutX86ImplyTheirArchitecture(t *testing.T) {
	for filters, expected := range map[string]string{
		"cpu_manufacturers=aws":     "m7g.large !m7i.large !t4g.small !m7g.metal",
		"cpu_manufacturers=apple":   "mac2.metal !mac1.metal",
		"cpu_manufacturers=aws,amd": "m7a.large !m7g.large",
		"accelerator_names=t4g":     "g5g.xlarge",
		"categories=im,is":          "im4gn.large is4gen.large",
	} {
		expectListed(t, query.Types{Filters: filtersOf(filters)}, virginiaSite(t), expected)
	}
}

func TestReservationIDBringsItsTypeIn(t *testing.T) {
	reserved, either := []capacity.Type{capacity.Reserved}, []capacity.Type{capacity.Reserved, capacity.OnDemand}
	for _, test := range []struct {
		name          string
		capacityTypes []capacity.Type
		selector      query.ReservationSelector
		comesIn       bool
	}{
		{"p5.48xlarge", either, query.ReservationSelector{ID: "cr-1"}, true},
		{"g6f.large", either, query.ReservationSelector{ID: "cr-1"}, true},
		{"m5.metal", either, query.ReservationSelector{ID: "cr-1"}, true},
		{"t3.large", either, query.ReservationSelector{ID: "cr-1"}, true},
		{"c4.large", either, query.ReservationSelector{ID: "cr-1"}, true},
		{"g5g.xlarge", reserved, query.ReservationSelector{ID: "cr-1"}, true},
		{"g5g.xlarge", either, query.ReservationSelector{ID: "cr-1"}, false},
		{"p5.48xlarge", either, query.ReservationSelector{Tags: map[string]string{"team": "ml"}}, false},
	} {
		facts := virginiaSite(t)
		facts.Reservations = []*capacity.Reservation{{ID: "cr-1", InstanceType: test.name, Tags: test.selector.Tags}}
		q := &query.Offerings{CapacityTypes: test.capacityTypes}
		q.Selectors = []query.ReservationSelector{test.selector}
		names := capacity.Names(lo.Must(filter.Types(lo.Must(resolve.Offerings(q, facts)))).Types)
		if slices.Contains(names, test.name) != test.comesIn || slices.Contains(names, "g5.xlarge") {
			t.Errorf("%+v: got %d types", test, len(names))
		}
	}
}
