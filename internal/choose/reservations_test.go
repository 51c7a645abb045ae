package choose_test

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

func TestReservationIsOfferedOnlyWhenEverythingAgrees(t *testing.T) {
	type reservation = *capacity.Reservation
	block := func(left time.Duration) func(reservation) {
		return func(r reservation) {
			r.Type, r.Match, r.End = capacity.CapacityBlock, capacity.Targeted, stockNow.Add(left)
		}
	}
	byID := []query.ReservationSelector{{ID: "cr-1"}}
	byOwner := []query.ReservationSelector{{OwnerID: "us"}}
	for name, c := range map[string]struct {
		change    func(reservation)
		selectors []query.ReservationSelector
		why       string
	}{
		"open":                    {func(reservation) {}, nil, ""},
		"targeted":                {func(r reservation) { r.Match = capacity.Targeted }, nil, "is targeted, and must be selected"},
		"targeted and selected":   {func(r reservation) { r.Match = capacity.Targeted }, byOwner, ""},
		"targeted and expired":    {func(r reservation) { r.Match, r.State = capacity.Targeted, "expired" }, nil, "is expired, not active"},
		"another owner":           {func(r reservation) { r.OwnerID = "them" }, byOwner, "matches no selector"},
		"at its end":              {func(r reservation) { r.End = stockNow }, nil, "is past its end date"},
		"just before its end":     {func(r reservation) { r.End = stockNow.Add(time.Second) }, nil, ""},
		"platform":                {func(r reservation) { r.Platform = capacity.Windows }, byID, "is for platform windows, not linux"},
		"tenancy":                 {func(r reservation) { r.Tenancy = capacity.DedicatedTenancy }, byID, "is for tenancy dedicated, not default"},
		"our placement group":     {func(r reservation) { r.PlacementGroupARN = "arn:ours" }, nil, ""},
		"another placement group": {func(r reservation) { r.PlacementGroupARN = "arn:other" }, nil, "confined to a placement group"},
		"outpost":                 {func(r reservation) { r.OutpostARN = "arn:outpost" }, byID, "confined to an Outpost"},
		"unlaunchable":            {func(r reservation) { r.Unlaunchable = true }, byID, "is not launchable"},
		"full":                    {func(r reservation) { r.Available = 0 }, byID, "the reservation is full"},
		"block by ID":             {block(71 * time.Minute), byID, ""},
		"block by type":           {block(time.Hour * 9), []query.ReservationSelector{{Type: capacity.CapacityBlock}}, ""},
		"block by owner":          {block(time.Hour * 9), byOwner, "must be selected by id or reservation_type"},
		"draining block":          {block(70 * time.Minute), byID, "in its last 70 minutes"},
		"interruptible":           {func(r reservation) { r.Type = capacity.InterruptibleReservation }, nil, "must be selected by id or reservation_type"},
		"interruptible by ID":     {func(r reservation) { r.Type = capacity.InterruptibleReservation }, byID, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStock(capacity.Reserved)
			s.Selectors, s.PlacementGroupARN, s.Explain = c.selectors, "arn:ours", []string{"m5.large"}
			c.change(s.reserve("cr-1", "m5.large", "az2", 1))
			result := s.ranked(t)
			stockEqual(t, "offerings", stockPools(result), lo.Ternary(c.why == "", []string{"m5.large az2 cr-1"}, []string{}))
			if got := result.Explanations["m5.large"]; !strings.Contains(got, cmp.Or(c.why, "chosen")) {
				t.Errorf("explanation = %q, want %q", got, c.why)
			}
		})
	}
}

func TestReservationThatMattersGivesThePoolsReason(t *testing.T) {
	s := newStock(capacity.Reserved)
	s.Selectors, s.Explain = []query.ReservationSelector{{OwnerID: "us"}}, []string{"m5.large"}
	s.reserve("cr-1", "m5.large", "az1", 1).OwnerID = "them"
	s.reserve("cr-2", "m5.large", "az1", 1).Platform = capacity.Windows
	s.reserve("cr-3", "m5.large", "az1", 1).State = "pending"
	for range 2 {
		if got := s.ranked(t).Explanations["m5.large"]; !strings.Contains(got, "is for platform windows") {
			t.Errorf("explanation = %q, want the platform", got)
		}
		slices.Reverse(s.market.Reservations)
	}
}

func TestReservationThatIsMissedIsNamed(t *testing.T) {
	s := newStock(capacity.Reserved, capacity.OnDemand)
	s.Place.Zones = []string{"az1"}
	s.Filters = map[string]query.Setting{"max_vcpus": {Number: decimal.NewFromInt(4)}}
	s.Selectors = []query.ReservationSelector{{ID: "cr-gone"}, {ID: "cr-big"}, {ID: "cr-far"}, {Tags: map[string]string{"Team": "*"}}}
	s.reserve("cr-big", "m5.2xlarge", "az1", 1).Tags = map[string]string{"team": "web"}
	s.reserve("cr-far", "m5.large", "az2", 1)
	const missed = "cr-big is for m5.2xlarge, which is rejected by max_vcpus: vcpus is not at most 4. cr-far is in az2, which is not among the given zones. " +
		"cr-gone does not exist in test-1, or is not shared with this account."

	result := s.ranked(t)
	stockEqual(t, "selected", stockPool(result.Selected.Offering), "c5.large az1 on-demand")
	stockEqual(t, "warnings", stockWarning(result, choose.ReservationUnusable), missed)
	if got := stockWarning(result, choose.SelectorMatchesNothing); !strings.Contains(got, "case-sensitive") {
		t.Errorf("warning on the tags = %q", got)
	}

	s.CapacityTypes, s.MinTypes = []capacity.Type{capacity.Reserved}, 1
	_, err := s.rank()
	if tooFew, ok := errors.AsType[*choose.TooFewError](err); !ok || !strings.HasSuffix(tooFew.Message, missed) {
		t.Errorf("error = %v, want one that ends in %q", err, missed)
	}
}

func TestReservationListCountsOnlyTheUsable(t *testing.T) {
	s := newStock()
	s.site.Catalog.Zones[2].Impaired = true
	s.reserve("cr-1", "m5.large", "az1", 1)
	s.reserve("cr-2", "m5.large", "az3", 2)
	s.reserve("cr-3", "m5.large", "az9", 4)
	s.reserve("cr-4", "c5.large", "az2", 0)
	list, err := filter.Reservations(&query.Reservations{IncludeUnusable: true}, s.market.Reservations, s.site.Catalog, stockNow)
	if err != nil {
		t.Fatal(err)
	}
	stockEqual(t, "reasons", lo.Map(list.Reservations, func(r filter.ListedReservation, _ int) string { return r.Unusable }),
		[]string{"", "is in an impaired zone", "is in a zone that this account cannot use", ""})
	stockEqual(t, "available", list.Available, 1)
	stockEqual(t, "by zone", list.ByZone, map[string]int64{"name-az1": 1, "name-az2": 0})
}
