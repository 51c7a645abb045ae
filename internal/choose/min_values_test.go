package choose_test

import (
	"strings"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

func varietyOf(key string, least int) node.Requirement {
	return node.Requirement{Key: key, Operator: node.Exists, MinValues: least}
}

func TestMinValuesIsMetWheneverItCanBe(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := newStock()
		allowed := rapid.SliceOfNDistinct(rapid.SampledFrom(stockNames), 1, 6, rapid.ID).Draw(t, "allowed")
		least := rapid.IntRange(1, 4).Draw(t, "min_values")
		s.Filters = map[string]query.Setting{"allowed_instance_types": {Words: allowed}}
		s.Limit, s.Requirements = rapid.IntRange(1, 6).Draw(t, "limit"), []node.Requirement{varietyOf(node.LabelFamily, least)}
		families := func(names []string) int {
			return len(lo.UniqBy(names, func(name string) string { return strings.Split(name, ".")[0] }))
		}
		result, err := s.rank()
		if possible := least <= min(s.Limit, families(allowed)); possible != (err == nil) {
			t.Fatalf("possible = %v, error = %v", possible, err)
		}
		if err != nil {
			return
		}
		chosen := strings.Fields(stockChosen(result))
		cheapest := lo.MinBy(allowed, func(a, b string) bool { return stockCents[a] < stockCents[b] })
		if families(chosen) < least || len(chosen) != min(s.Limit, len(allowed)) || chosen[0] != cheapest {
			t.Fatalf("chose %v", chosen)
		}
	})
}

func TestMinValuesOfTwoKeysShareTheLimit(t *testing.T) {
	s := newStock()
	s.Limit, s.Requirements = 2, []node.Requirement{varietyOf(node.LabelFamily, 2), varietyOf(node.LabelSize, 2)}
	stockEqual(t, "types", stockChosen(s.ranked(t)), "c5.large m5.xlarge")
}

func TestMinValuesOfAnOfferingLabelCountsAvailableOfferings(t *testing.T) {
	s := newStock()
	s.Limit, s.Requirements = 2, []node.Requirement{varietyOf(node.LabelZoneID, 3)}
	s.Unavailable = []query.Unavailable{{Scope: capacity.Scope{InstanceType: "*.large", Zone: "az3"}}}
	stockEqual(t, "types", stockChosen(s.ranked(t)), "c5.large c5.xlarge")
}

func TestMinValuesIsMetUnderALimitOfOneByAWiderType(t *testing.T) {
	s := newStock()
	s.Limit, s.Requirements = 1, []node.Requirement{varietyOf(node.LabelZoneID, 3)}
	s.site.Catalog.Offered["c5.large"] = stockZones[:1]
	stockEqual(t, "types", stockChosen(s.ranked(t)), "m5.large")
}
