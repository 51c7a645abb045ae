package engine

import (
	"context"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// A region's offerings take six round trips, and every answer needs them. What is here
// lets the other reads run beside them. It changes no answer, and reports no error:
// the inventory remembers a failure for the read that needs the fact.

// expectPrices starts on the prices of the types that are likely to pass, as soon as they have been described.
func expectPrices(ctx context.Context, region *inventory.Region, q *query.Offerings, found object) {
	purchase, err := purchaseOf(ctx, region, q, found)
	if err != nil || onDemandArgument(q, purchase) == "" {
		return
	}
	region.ExpectOnDemandPrices(ctx, productFor(purchase), func() []string {
		if named := onlyNamedTypes(q); named != nil {
			return named
		}
		types, _ := region.Types(ctx)
		return resolve.LikelyTypes(q, found.addTo(resolve.Facts{Catalog: &capacity.Catalog{Types: types}}))
	})
}

// catalogOf spares a query for a few named types from describing all the others.
func catalogOf(region *inventory.Region, q *query.Offerings) catalogReader {
	named := onlyNamedTypes(q)
	if named == nil {
		return region.Catalog
	}
	return func(ctx context.Context) (*capacity.Catalog, error) { return region.CatalogNaming(ctx, named) }
}

// onlyNamedTypes returns the allowed types, if each is a whole name and no argument looks at the facts of any other type.
func onlyNamedTypes(q *query.Offerings) []string {
	allowed := q.Filters[query.FilterAllowed].Words
	if q.Keep != nil || q.CheckQuotas || q.Kubernetes != nil || q.Like != "" || lo.SomeBy(lo.Keys(q.Filters), resolve.NamesCatalogEntry) ||
		len(allowed) == 0 || strings.Contains(strings.Join(allowed, " "), "*") {
		return nil
	}
	return allowed
}
