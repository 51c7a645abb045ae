package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Table is the summary for a terminal. It has every type, more of its hardware, and a price for each way of buying that was asked for.
func Table(a *engine.OfferingsAnswer) string {
	if len(a.Types) == 0 {
		return noMatch
	}
	mixed := len(lo.UniqBy(a.Types, chosen.Architecture)) > 1
	hardware := []column[chosen]{
		{"ARCH", mixed, func(t chosen) string { return string(t.Architecture()) }},
		{"CPU PERF", true, func(t chosen) string { return fixedText(t.CPUPerformance, 2) }},
		{"NET GBPS", true, func(t chosen) string {
			return lo.Ternary(t.Network.BandwidthGbps.IsZero(), "", t.Network.BandwidthGbps.String())
		}},
		{"DISK GB", lo.SomeBy(a.Types, func(t chosen) bool { return t.LocalStorage.TotalGB > 0 }), func(t chosen) string {
			return lo.Ternary(t.LocalStorage.TotalGB == 0, "", fmt.Sprint(t.LocalStorage.TotalGB))
		}},
	}
	prices := priceColumns(a)
	if wanted := a.Query.Wanted(); slices.Contains(wanted, capacity.OnDemand) && slices.Contains(wanted, capacity.Spot) {
		prices = append(lo.DropRight(prices, 1), marketColumn(a, capacity.OnDemand), marketColumn(a, capacity.Spot))
	}
	return wholeTable(a.Types, slices.Concat(hardwareColumns(a), hardware, prices, costColumns(a))...) + "\n" + totals(a)
}

// marketColumn prices a type in one market as it is ranked: by its best zone, or by the mean where it has to be in all.
func marketColumn(a *engine.OfferingsAnswer, market capacity.Type) column[chosen] {
	byType := lo.GroupBy(lo.Filter(a.Offerings, func(o *rank.Offering, _ int) bool { return o.CapacityType == market }),
		func(o *rank.Offering) string { return o.InstanceType.Name })
	return column[chosen]{strings.ToUpper(string(market)) + " " + currencyOf(a) + "/HOUR", true, func(t chosen) string {
		if offerings := byType[t.Name]; len(t.PricedBy) > 1 {
			t.PricedBy = offerings
		} else {
			t.PricedBy = lo.Slice(offerings, 0, 1)
		}
		return priceText(t.Price())
	}}
}

// HiddenKind says what a default hid, and which argument shows it.
func HiddenKind(hidden engine.Hidden, currency string) string {
	return fmt.Sprintf("A default hides %s, which is cheaper at %s %s an hour. To see its kind, set %s = %q.",
		hidden.Best.Name, priceText(hidden.Best.Price()), currency, hidden.Argument, hidden.Value)
}
