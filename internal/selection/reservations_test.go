package selection_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

var (
	stockNow   = time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)
	stockZones = []string{"az1", "az2", "az3"}
	// stockCents holds on-demand prices. Spot costs half.
	stockCents = map[string]int64{"c5.large": 8, "m5.large": 10, "r5.large": 12, "c5.xlarge": 15, "m5.xlarge": 20, "m5.2xlarge": 36}
	stockNames = slices.Sorted(slices.Values(lo.Keys(stockCents)))
	stockTypes = sync.OnceValue(func() []*capacity.InstanceType { return lo.Must(lo.Must(snapshot.BuiltIn()).InstanceTypes()) })
)

// stock is a region of six types in three zones, each with two subnets, and a request against it.
type stock struct {
	selection.Request
	site   selection.Site
	market selection.Market
}

func newStock(capacityTypes ...capacity.Type) *stock {
	s := &stock{Request: selection.Request{CapacityTypes: capacityTypes}}
	catalog := &capacity.Catalog{Region: "test-1", Offered: map[string][]string{}}
	s.site.Catalog = catalog
	s.market = selection.Market{Now: stockNow, Spot: capacity.SpotPrices{}, OnDemand: capacity.OnDemandPrices{ByType: map[string]decimal.Decimal{}}}
	catalog.Types = lo.Filter(stockTypes(), func(t *capacity.InstanceType, _ int) bool { return lo.HasKey(stockCents, t.Name) })
	for _, zone := range stockZones {
		catalog.Zones = append(catalog.Zones, capacity.Zone{ID: zone, Name: "name-" + zone, Type: capacity.OrdinaryZone})
		s.site.Subnets = append(s.site.Subnets, capacity.Subnet{ID: zone + "-a", ZoneID: zone, VPCID: "vpc"}, capacity.Subnet{ID: zone + "-b", ZoneID: zone, VPCID: "vpc"})
		for name, cents := range stockCents {
			catalog.Offered[name], s.market.OnDemand.ByType[name] = stockZones, decimal.New(cents, -2)
			s.market.Spot[capacity.Pool{InstanceType: name, ZoneID: zone}] = decimal.New(cents*5, -3)
		}
	}
	return s
}

// reserve adds an ordinary open reservation of ten, and returns it for changes.
func (s *stock) reserve(id, instanceType, zone string, free int64) *capacity.Reservation {
	r := &capacity.Reservation{
		ID: id, OwnerID: "us", InstanceType: instanceType, ZoneID: zone, Total: 10, Available: free, State: "active",
		Platform: capacity.Linux, Tenancy: capacity.DefaultTenancy, Type: capacity.DefaultReservation, Match: capacity.Open,
	}
	s.market.Reservations = append(s.market.Reservations, r)
	return r
}

func (s *stock) want(units int64, unit selection.Unit) {
	s.Target, s.Unit = decimal.NewNullDecimal(decimal.NewFromInt(units)), unit
}

func (s *stock) rank() (*selection.Result, error) {
	shortlist, err := s.Shortlist(s.site)
	if err != nil {
		return nil, err
	}
	return shortlist.Rank(&s.Request, &s.market)
}

type stockTester interface {
	Helper()
	Fatal(...any)
	Errorf(string, ...any)
}

func (s *stock) ranked(t stockTester) *selection.Result {
	t.Helper()
	result, err := s.rank()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func stockEqual[T any](t stockTester, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func stockPool(o capacity.Offering) string {
	return fmt.Sprintf("%s %s %s", o.InstanceType.Name, o.Zone.ID, cmp.Or(o.ReservationID(), string(o.CapacityType)))
}

func stockPools(result *selection.Result) []string {
	return lo.Map(result.Offerings, func(o selection.Offer, _ int) string { return stockPool(o.Offering) })
}

func stockChosen(result *selection.Result) string {
	return strings.Join(lo.Map(result.Types, func(t selection.ChosenType, _ int) string { return t.Name }), " ")
}

func stockWarning(result *selection.Result, summary string) string {
	return strings.Join(lo.FilterMap(result.Warnings, func(w selection.Warning, _ int) (string, bool) {
		return w.Detail, strings.Contains(w.Summary, summary)
	}), " ")
}

func TestReservationIsOfferedOnlyWhenEverythingAgrees(t *testing.T) {
	type reservation = *capacity.Reservation
	block := func(left time.Duration) func(reservation) {
		return func(r reservation) {
			r.Type, r.Match, r.End = capacity.CapacityBlock, capacity.Targeted, stockNow.Add(left)
		}
	}
	byID := []selection.ReservationSelector{{ID: "cr-1"}}
	byOwner := []selection.ReservationSelector{{OwnerID: "us"}}
	for name, c := range map[string]struct {
		change    func(reservation)
		selectors []selection.ReservationSelector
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
		"block by type":           {block(time.Hour * 9), []selection.ReservationSelector{{Type: capacity.CapacityBlock}}, ""},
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
	s.Selectors, s.Explain = []selection.ReservationSelector{{OwnerID: "us"}}, []string{"m5.large"}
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
	s.Filters = map[string]selection.Value{"max_vcpus": {Number: decimal.NewFromInt(4)}}
	s.Selectors = []selection.ReservationSelector{{ID: "cr-gone"}, {ID: "cr-big"}, {ID: "cr-far"}, {Tags: map[string]string{"Team": "*"}}}
	s.reserve("cr-big", "m5.2xlarge", "az1", 1).Tags = map[string]string{"team": "web"}
	s.reserve("cr-far", "m5.large", "az2", 1)
	const missed = "cr-big is for m5.2xlarge, which is rejected by max_vcpus: vcpus is not at most 4. cr-far is in az2, outside the place. " +
		"cr-gone does not exist in test-1, or is not shared with this account."

	result := s.ranked(t)
	stockEqual(t, "selected", stockPool(result.Selected.Offering), "c5.large az1 on-demand")
	stockEqual(t, "warnings", stockWarning(result, "cannot be used"), missed)
	if got := stockWarning(result, "matches nothing"); !strings.Contains(got, "case-sensitive") {
		t.Errorf("warning on the tags = %q", got)
	}

	s.CapacityTypes, s.MinTypes = []capacity.Type{capacity.Reserved}, 1
	_, err := s.rank()
	if tooFew, ok := errors.AsType[*selection.TooFewError](err); !ok || !strings.HasSuffix(tooFew.Message, missed) {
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
	list, err := selection.ReservationQuery{IncludeUnusable: true}.List(s.market.Reservations, s.site.Catalog, stockNow)
	if err != nil {
		t.Fatal(err)
	}
	stockEqual(t, "reasons", lo.Map(list.Reservations, func(r selection.ListedReservation, _ int) string { return r.Unusable }),
		[]string{"", "is in an impaired zone", "is in a zone that this account cannot use", ""})
	stockEqual(t, "available", list.Available, 1)
	stockEqual(t, "by zone", list.ByZone, map[string]int64{"name-az1": 1, "name-az2": 0})
}
