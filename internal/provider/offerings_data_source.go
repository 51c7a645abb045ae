package provider

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

func offeringsDataSource() *definition[query.Offerings, *engine.OfferingsAnswer] {
	return &definition[query.Offerings, *engine.OfferingsAnswer]{
		name:        "offerings",
		description: "Finds the instance types that meet your requirements, ranks them by price, and can keep the deployed choice while prices move.",
		arguments:   query.OfferingsArguments(),
		results:     offeringsResults(),
		ask:         engine.Offerings,
		warnings:    wording.Warnings,
	}
}
