package choose_test

import (
	"cmp"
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
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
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
	query.Offerings
	site   resolve.Facts
	market rank.Market
}

func newStock(capacityTypes ...capacity.Type) *stock {
	s := &stock{Offerings: query.Offerings{CapacityTypes: capacityTypes}}
	catalog := &capacity.Catalog{Region: "test-1", Offered: map[string][]string{}}
	s.site.Catalog = catalog
	s.market = rank.Market{Now: stockNow, Spot: capacity.SpotPrices{}, OnDemand: capacity.OnDemandPrices{ByType: map[string]decimal.Decimal{}}}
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

func (s *stock) want(units int64, unit query.Unit) {
	s.Target, s.Unit = decimal.NewNullDecimal(decimal.NewFromInt(units)), unit
}

func (s *stock) rank() (*choose.Result, error) { return answer(&s.Offerings, s.site, s.market) }

// answer takes a query through the stages, as the engine does.
func answer(q *query.Offerings, facts resolve.Facts, market rank.Market) (*choose.Result, error) {
	market.Replaced = facts.Deployed.RunningByReservation()
	criteria, err := resolve.Offerings(q, facts)
	if err != nil {
		return nil, err
	}
	shortlist, err := filter.Types(criteria)
	if err != nil {
		return nil, err
	}
	return choose.Offerings(choose.NewInput(criteria, shortlist, &market, q.Keep, facts.Deployed))
}

type stockTester interface {
	Helper()
	Fatal(...any)
	Errorf(string, ...any)
}

func (s *stock) ranked(t stockTester) *choose.Result {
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

func stockPools(result *choose.Result) []string {
	return lo.Map(result.Offerings, func(o *rank.Offering, _ int) string { return stockPool(o.Offering) })
}

func stockChosen(result *choose.Result) string {
	return strings.Join(lo.Map(result.Types, func(t choose.ChosenType, _ int) string { return t.Name }), " ")
}

func stockWarning(result *choose.Result, kind capacity.WarningKind) string {
	return strings.Join(lo.FilterMap(result.Warnings, func(w capacity.Warning, _ int) (string, bool) {
		return w.Detail, w.Kind == kind
	}), " ")
}

func virginiaSite(t *testing.T) resolve.Facts {
	t.Helper()
	return resolve.Facts{Catalog: lo.Must(lo.Must(snapshot.BuiltIn()).Region("us-east-1")).Catalog}
}
