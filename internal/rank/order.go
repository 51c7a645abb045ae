package rank

import (
	"cmp"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// A mean is carried to meanPlaces, and a total made from one to TotalPlaces. Both are far finer than any price.
const (
	meanPlaces  = 30
	TotalPlaces = 18
)

// SortKey is what a type or an offering is ordered by.
type SortKey struct {
	Cost, ListPrice decimal.NullDecimal
	// Nodes is 0 unless pods set the size.
	Nodes int64
	*capacity.InstanceType
}

// Compare orders by cost, fewer nodes, list price, newer generation and name.
func (a SortKey) Compare(b SortKey) int {
	if order := ComparePrices(a.Cost, b.Cost); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Nodes, b.Nodes), ComparePrices(a.ListPrice, b.ListPrice), cmp.Compare(b.Generation, a.Generation), cmp.Compare(a.Name, b.Name))
}

// CompareOfferings is the total order of offerings.
func CompareOfferings(a, b *Offering) int {
	if order := a.sortKey().Compare(b.sortKey()); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Zone.ID, b.Zone.ID), cmp.Compare(a.CapacityType, b.CapacityType), cmp.Compare(a.ReservationID(), b.ReservationID()))
}

// ComparePrices puts an unknown price last.
func ComparePrices(a, b decimal.NullDecimal) int {
	switch {
	case a.Valid && b.Valid:
		return a.Decimal.Cmp(b.Decimal)
	case a.Valid:
		return -1
	case b.Valid:
		return 1
	}
	return 0
}

// SumPrices is unknown if any part is, and if there are no parts.
func SumPrices[T any](items []T, price func(T) decimal.NullDecimal) decimal.NullDecimal {
	sum := decimal.Zero
	for _, item := range items {
		part := price(item)
		if !part.Valid {
			return decimal.NullDecimal{}
		}
		sum = sum.Add(part.Decimal)
	}
	return decimal.NullDecimal{Decimal: sum, Valid: len(items) > 0}
}

// Times multiplies a price that may be unknown. If the price is a rounded mean, the
// product is rounded to TotalPlaces, so that a third times 3 is 1.
func Times(price decimal.NullDecimal, count int64) decimal.NullDecimal {
	product := price.Decimal.Mul(decimal.NewFromInt(count))
	if product.Exponent() <= -meanPlaces {
		product = product.Round(TotalPlaces)
	}
	return decimal.NullDecimal{Decimal: product, Valid: price.Valid}
}

// MeanPrice is unknown if any part is, and if there are no parts.
func MeanPrice[T any](items []T, price func(T) decimal.NullDecimal) decimal.NullDecimal {
	sum := SumPrices(items, price)
	if sum.Valid && len(items) > 1 {
		sum.Decimal = sum.Decimal.DivRound(decimal.NewFromInt(int64(len(items))), meanPlaces)
	}
	return sum
}

func (o *Offering) sortKey() SortKey { return SortKey{o.Cost, o.Price, o.Size.Nodes(), o.InstanceType} }
