package query

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// RegionScope says which regions a question is about. Its lists hold names and patterns.
type RegionScope struct {
	Regions, ExcludedRegions []string
	SkipUnreadable           bool
}

// Names returns the entries of Regions that are not patterns.
func (s RegionScope) Names() []string {
	return lo.Reject(s.Regions, func(entry string, _ int) bool { return strings.Contains(entry, "*") })
}

// Regions asks for the best offering in each of some regions.
type Regions struct {
	Offerings
	RegionScope
}

// RegionsArguments is what ec2capacity_regions takes.
func RegionsArguments() Arguments[Regions] {
	return Arguments[Regions]{regionsArguments(), func(b block, q *Regions) {
		checkFilters(b, &q.Types)
		checkPricing(b, &q.Offerings)
	}}
}

// regionEntry is an entry of a list of regions.
var regionEntry = textOf(shaped(`[a-z]{2,4}(-[a-z]+)+-[0-9]+|[a-z0-9*-]*\*[a-z0-9*-]*`, "a region such as us-east-1, or a pattern such as eu-*"))

func regionScopeArguments(byDefault, listedIn string) []argument[RegionScope] {
	type s = *RegionScope
	return under(placePurpose,
		argumentOf("regions", nonEmptyList(regionEntry), "The regions to read: names, or patterns such as `eu-*`, all in one partition. Default: "+byDefault+".",
			func(s s) *[]string { return &s.Regions }),
		argumentOf("excluded_regions", optionalList(regionEntry), "Names or patterns to leave out of `regions`. Default: none.",
			func(s s) *[]string { return &s.ExcludedRegions }),
		argumentOf("skip_unreadable_regions", trueOrFalse, "Warn, and do not fail, if a region denies a call, does not answer, or is named and not enabled. "+
			"`"+listedIn+"` lists it. Default: false.", func(s s) *bool { return &s.SkipUnreadable }),
	)
}

// regionalUnits leaves out pods, which need a kubernetes block.
var regionalUnits = capacity.Vocabulary[Unit]{
	Words:   lo.Without(Units.Words, PerPod),
	Aliases: lo.OmitByValues(Units.Aliases, []Unit{PerPod}),
}

func regionsArguments() []argument[Regions] {
	type q = *Regions
	// These replace the arguments of ec2capacity_offerings that speak of images, Kubernetes or reservations.
	own := slices.Concat(
		under(sizePurpose,
			argumentOf("capacity_unit", textOf(regionalUnits.Parse), "What to rank by: "+regionalUnits.Markdown()+". "+
				"A type must have from 1 to 999 of them. Default: `instance`.", func(q q) *Unit { return &q.Unit })),
		under(pricePurpose,
			argumentOf("capacity_types", nonEmptyList(textOf(Markets.Parse)), "Any of "+Markets.Markdown()+". Default: `on-demand`.",
				func(q q) *[]capacity.Type { return &q.CapacityTypes }),
			argumentOf("platform", textOf(capacity.Platforms.Parse), "What to price: "+capacity.Platforms.Markdown()+", or EC2's spelling of one. Licences are included. Default: `linux`.",
				func(q q) *capacity.Platform { return &q.Platform })),
	)
	return lo.UniqBy(slices.Concat(
		partOf(filterArguments(), func(q q) *Types { return &q.Types }),
		partOf(regionScopeArguments("those enabled in the account or, offline, those in the snapshot", "rejected_regions"), func(q q) *RegionScope { return &q.RegionScope }),
		own,
		partOf(pricingArguments(), func(q q) *Offerings { return &q.Offerings }),
	), func(a argument[Regions]) string { return a.Name })
}
