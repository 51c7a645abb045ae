package awsfake

import "fmt"

// termsTemplate is the terms of an item: the price, and the twelve reserved
// terms that make up most of its size. Names that start with @ are filled in.
var termsTemplate = func() string {
	onDemand, reserved := object{}, object{}
	addTerm(onDemand, "JRTCKXETXF", object{}, hourly("@price", "@price per On Demand @type Instance Hour"))
	for _, length := range []string{"1yr", "3yr"} {
		for _, class := range []string{"standard", "convertible"} {
			for _, option := range []string{"No Upfront", "Partial Upfront", "All Upfront"} {
				dimensions := []object{hourly("@reserved", "Linux/UNIX (Amazon VPC), @type reserved instance applied")}
				if option != "No Upfront" {
					dimensions = append(dimensions, object{"unit": "Quantity", "description": "Upfront Fee", "pricePerUnit": object{"@currency": "@upfront"}})
				}
				attributes := object{"LeaseContractLength": length, "OfferingClass": class, "PurchaseOption": option}
				addTerm(reserved, fmt.Sprintf("RESERVED%02d", len(reserved)), attributes, dimensions...)
			}
		}
	}
	return object{"OnDemand": onDemand, "Reserved": reserved}.String()
}()

func hourly(price, description string) object {
	return object{"unit": "Hrs", "beginRange": "0", "endRange": "Inf", "description": description, "pricePerUnit": object{"@currency": price}}
}

func addTerm(terms object, code string, attributes object, dimensions ...object) {
	rates := object{}
	for i, dimension := range dimensions {
		rateCode := fmt.Sprintf("@sku.%s.RATE%06d", code, i)
		dimension["rateCode"], dimension["appliesTo"] = rateCode, []string{}
		rates[rateCode] = dimension
	}
	terms["@sku."+code] = object{
		"sku": "@sku", "offerTermCode": code, "effectiveDate": "2026-09-01T00:00:00Z",
		"termAttributes": attributes, "priceDimensions": rates,
	}
}
