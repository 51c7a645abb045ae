package awsfake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"
)

// priceItem is one item of the price list.
type priceItem interface {
	// attribute takes a name in lower case.
	attribute(name string) (value string, has bool)
	key() string
	text() string
}

type priceFilter struct {
	kind, field, value string
}

// priceFilterKinds takes a list as one string, joined by commas. AWS does not document that, but clients are known to send it.
var priceFilterKinds = map[string]func(have, want string) bool{
	"TERM_MATCH": func(have, want string) bool { return have == want },
	"EQUALS":     func(have, want string) bool { return have == want },
	"ANY_OF":     amongCommas,
	"NONE_OF":    func(have, want string) bool { return !amongCommas(have, want) },
	"CONTAINS":   strings.Contains,
}

func amongCommas(have, want string) bool { return strings.Contains(","+want+",", ","+have+",") }

// getProducts filters before it cuts pages. The price list has millions of items, and could not be used otherwise.
func getProducts(c *call) (string, *refusal) {
	if !listsPricesOf(c.Region, c.Region) {
		return "", badRequest("UnrecognizedClientException", "The Pricing API has no endpoint in %s.", c.Region)
	}
	filters, refused := readPriceFilters(c)
	if refused != nil {
		return "", refused
	}
	c.view = pricedRegion(c, filters)
	p, refused := c.page(pageSizes{least: 1, most: 100, usual: 100}, func() listing {
		var items []priceItem
		if c.Params.Get("ServiceCode") == "AmazonEC2" && listsPricesOf(c.Region, c.view.Name) {
			items = matchingItems(c.view, filters)
		}
		return listOf(shuffled(c.view, items, priceItem.key), func(item priceItem) string { return toJSON(item.text()) })
	})
	return `{"FormatVersion":"aws_v1",` + p.json("PriceList", "NextToken")[1:], refused
}

func readPriceFilters(c *call) ([]priceFilter, *refusal) {
	var filters []priceFilter
	for i, name := range c.members("Filters", ".Field") {
		param := fmt.Sprintf("Filters.%d.", i+1)
		filter := priceFilter{c.Params.Get(param + "Type"), strings.ToLower(name), c.Params.Get(param + "Value")}
		if i == maxFilters || priceFilterKinds[filter.kind] == nil || len(filter.value) > 1024 {
			return nil, c.invalid("Filter %d is not valid: at most 50 are allowed, of a known type, with values of up to 1024 characters.", i+1)
		}
		filters = append(filters, filter)
	}
	return filters, c.require("ServiceCode")
}

var parentRegion = regexp.MustCompile(`^[a-z-]+-[0-9]+`)

// pricedRegion returns the region that the regionCode filter names, or that
// holds the Local Zone which it names. Without the filter AWS lists every
// region; the server lists one that is seldom the one wanted.
func pricedRegion(c *call, filters []priceFilter) *view {
	filter, _ := lo.Find(filters, func(f priceFilter) bool { return f.field == "regioncode" })
	other := lo.Ternary(partitionOf(c.Region).name == "aws-cn", "cn-north-1", "sa-east-1")
	return cmp.Or(c.server.viewOf(parentRegion.FindString(filter.value)), c.server.viewOf(other))
}

func matchingItems(v *view, filters []priceFilter) []priceItem {
	passes := func(item priceItem) bool {
		return lo.EveryBy(filters, func(f priceFilter) bool {
			value, has := item.attribute(f.field)
			return has && priceFilterKinds[lo.Ternary(v.PriceListTakesOneName && f.kind == "ANY_OF", "EQUALS", f.kind)](value, f.value)
		})
	}
	var items []priceItem
	for _, item := range v.products() {
		if passes(item) {
			items = append(items, item)
		}
	}
	for _, text := range v.PriceItems {
		if item := readRawItem(text); item.attributes == nil || passes(item) {
			items = append(items, item)
		}
	}
	return items
}

// rawItem is an item that a test supplied.
type rawItem struct {
	json       string
	attributes map[string]string
}

func readRawItem(text string) rawItem {
	var item struct {
		Product struct {
			ProductFamily, SKU string
			Attributes         map[string]string
		}
	}
	if json.Unmarshal([]byte(text), &item) != nil || item.Product.Attributes == nil {
		return rawItem{json: text}
	}
	attributes := lo.MapKeys(item.Product.Attributes, func(_, name string) string { return strings.ToLower(name) })
	attributes["productfamily"], attributes["sku"] = item.Product.ProductFamily, item.Product.SKU
	return rawItem{text, attributes}
}

func (r rawItem) attribute(name string) (string, bool) {
	value, has := r.attributes[name]
	return value, has
}

func (r rawItem) key() string  { return r.json }
func (r rawItem) text() string { return r.json }
