package question

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// Offerings is ec2capacity_offerings.
func Offerings() *Question[query.Offerings, *engine.OfferingsAnswer] {
	return &Question[query.Offerings, *engine.OfferingsAnswer]{
		Name:        "offerings",
		Description: "Chooses the cheapest instance types that meet your requirements, or keeps those that are deployed.",
		Arguments:   query.OfferingsArguments(),
		results:     offeringsResults(),
		ask:         engine.Offerings,
		Warnings:    wording.Warnings,
	}
}
