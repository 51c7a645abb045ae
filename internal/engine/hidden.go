package engine

import (
	"context"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Hidden is a kind of type that a default leaves out, although it is cheaper than the answer.
type Hidden struct {
	// Argument and Value would let it in.
	Argument, Value string
	Best            choose.ChosenType
}

// HiddenKinds asks an answer's question again with each default lifted in turn. It is only a
// hint, so a question that fails counts as one that found nothing cheaper.
func HiddenKinds(ctx context.Context, facts *inventory.Inventory, region string, answer *OfferingsAnswer) []Hidden {
	if len(answer.Types) == 0 {
		return nil
	}
	defaults := lo.FilterMap(query.Filters, func(f query.Filter, _ int) (Hidden, bool) {
		lifted := Hidden{Argument: f.Name, Value: lo.Ternary(f.Kind == query.Class, query.Included, string(capacity.ARM64))}
		return lifted, (f.Kind == query.Class || f.Name == query.FilterArchitectures) && !answer.Query.Has(f.Name)
	})
	tried, _ := inventory.Each(ctx, defaults, func(ctx context.Context, lifted Hidden) (Hidden, error) {
		q := *answer.Query
		q.Filters, q.MinTypes = lo.Assign(q.Filters, map[string]query.Setting{lifted.Argument: {Words: []string{lifted.Value}}}), 0
		if other, err := Offerings(ctx, facts, region, &q); err == nil {
			lifted.Best = lo.FirstOrEmpty(other.Types)
		}
		return lifted, nil
	})
	best := answer.Types[0]
	return lo.Filter(tried, func(h Hidden, _ int) bool {
		return h.Best.InstanceType != nil && rank.ComparePrices(h.Best.Cost(h.Best.Price()), best.Cost(best.Price())) < 0
	})
}
