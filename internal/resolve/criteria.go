// Package resolve turns a query into criteria. Each setting comes from the first of these that gives it: an explicit argument,
// the `like` type, the deployed object, the default. Rules record their source. The package does no I/O.
package resolve

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Source is where a criterion came from.
type Source int

// The sources, in the order in which they win.
const (
	FromArgument Source = iota
	FromLike
	FromDeployed
	FromDefault
)

// Rule is one criterion on instance types.
type Rule struct {
	// Argument is the one that would change the outcome.
	Argument string
	Source   Source
	// WhyNot returns "" for a type that passes.
	WhyNot func(*capacity.InstanceType) string
	// Advice says how to lift the rule. It is set on rules that the user did not write, where the way to do so is not obvious.
	Advice string
}

func ruleOf(argument string, source Source, reason string, passes func(*capacity.InstanceType) bool) Rule {
	return Rule{Argument: argument, Source: source, WhyNot: func(t *capacity.InstanceType) string { return lo.Ternary(passes(t), "", reason) }}
}

func passing(rules []Rule, types []*capacity.InstanceType) []*capacity.InstanceType {
	return lo.Filter(types, func(t *capacity.InstanceType, _ int) bool {
		return lo.EveryBy(rules, func(r Rule) bool { return r.WhyNot(t) == "" })
	})
}

// Facts is what criteria are settled against.
type Facts struct {
	Now     time.Time
	Catalog *capacity.Catalog
	// Subnets is needed only when the place speaks of subnets.
	Subnets []capacity.Subnet
	// Image is the one that image_id names.
	Image *capacity.Image
	// PlacementStrategy is that of placement_group_arn, or "" if it could not be read.
	PlacementStrategy string
	// Warnings are about facts that could not be read.
	Warnings []capacity.Warning
	// Elsewhere is other regions' types, sorted by name. They tell a misspelt word from one that
	// only this region lacks, and are needed only when HasUnknownWords.
	Elsewhere []*capacity.InstanceType
	// Deployed is nil unless the query keeps an object that exists.
	Deployed *capacity.Deployed
	// Reservation is the one that Deployed targets, if it was read.
	Reservation *capacity.Reservation
	// Reservations is the account's, and is needed only when a selector gives an ID.
	Reservations []*capacity.Reservation
}

// adopted is the one place that looks at adopt. It returns an empty record if nothing is adopted.
func (f Facts) adopted(q *query.Offerings) *capacity.Deployed {
	if q.Keep == nil || !q.Keep.Adopt || f.Deployed == nil || len(f.Deployed.InstanceTypes) == 0 {
		return &capacity.Deployed{}
	}
	return f.Deployed
}

// Criteria is a query with every point settled. It belongs to one read, and is not safe for concurrent use.
type Criteria struct {
	Purchase
	Place
	Sizing
	query.Caps
	Catalog *capacity.Catalog
	// Rules is in the order in which rejections are counted.
	Rules []Rule
	// StandIns is nil unless the last of the rules compare types with deployed ones.
	StandIns *StandIns
	// Requirements also holds those on zone and capacity type, which judge offerings and so are not among the rules.
	Requirements query.Requirements
	// Labels returns a type's well-known labels.
	Labels func(*capacity.InstanceType) map[string]string
	// Nodes is nil without a kubernetes block.
	Nodes *Nodes
	// MixedArchitectures is set if one list may hold several.
	MixedArchitectures bool
	// CPUPerformance holds the user's own figures.
	CPUPerformance capacity.CPUPerformance
	Discounts      []query.Discount
	Unavailable    []query.Unavailable
	// Limit is the most types to choose, and MinTypes the fewest.
	Limit, MinTypes int
	MinFamilies     int
	Explain         []string
	// Warnings are worth saying whether or not anything matches.
	Warnings []capacity.Warning
}

// Offerings settles the criteria of a query for capacity.
func Offerings(q *query.Offerings, facts Facts) (*Criteria, error) {
	c, err := settle(q, facts)
	if err == nil && len(c.CapacityTypes) == 0 {
		return nil, capacity.InvalidArgument("capacity_types", "The requirements on %s rule out every requested capacity type.", node.LabelCapacityType)
	}
	return c, err
}

// Types settles the criteria of a query for a list of types, which may be sold in any way and be of any length.
func Types(q *query.Types, facts Facts) (*Criteria, error) {
	c, err := settle(&query.Offerings{Types: *q}, facts)
	if err == nil {
		c.CapacityTypes, c.Limit, c.MixedArchitectures = capacity.Types.Words, cmp.Or(q.Limit, len(facts.Catalog.Types)), true
	}
	return c, err
}

func settle(q *query.Offerings, facts Facts) (*Criteria, error) {
	if err := checkCatalogWords(&q.Types, slices.Concat(facts.Catalog.Types, facts.Elsewhere)); err != nil {
		return nil, err
	}
	deployed := facts.adopted(q)
	if unknown, found := lo.Find(deployed.InstanceTypes, func(name string) bool { return facts.Catalog.Type(name) == nil }); found {
		return nil, capacity.InvalidArgument("keep."+q.Keep.Argument(), "The %s has %s, which is %s. Nothing is known of it, so no type can be told to stand in for it. "+
			"To choose by your arguments alone, set adopt = false.", q.Keep.Object(), unknown, facts.Catalog.NoSuchType(unknown))
	}
	c := &Criteria{
		Purchase: PurchaseOf(q, facts), Caps: q.Caps, Catalog: facts.Catalog, Requirements: q.Requirements, CPUPerformance: q.CPUPerformance,
		Discounts: q.Discounts, Unavailable: q.Unavailable, Limit: limitOf(q, deployed), MinTypes: q.MinTypes, MinFamilies: q.MinFamilies, Explain: q.Explain,
		Warnings: slices.Concat(facts.Warnings, misspeltNames(q, facts), launchWarnings(q, facts)),
	}
	var err error
	if c.Place, err = placeOf(q, facts, c.Purchase); err != nil {
		return nil, err
	}
	if q.Like != "" && facts.Catalog.Type(q.Like) == nil {
		return nil, capacity.InvalidArgument("like", "%s is %s.", q.Like, facts.Catalog.NoSuchType(q.Like))
	}
	c.Labels = labelsFor(c.Platform)
	if c.Nodes, err = nodesOf(q, deployed, c); err != nil {
		return nil, err
	}
	if c.Nodes != nil {
		c.Warnings = append(c.Warnings, c.Nodes.warnings(deployed.Name)...)
	}
	asked := intentOf(q, facts)
	c.Sizing = sizingOf(q, facts.launching(q), facts.Catalog)
	c.Rules = slices.Concat(asked.filterRules(), asked.gpuSliceRules(), imageRules(facts.Image), windowsRules(c.Platform), launchRules(q, facts, c),
		requirementRules(q.Requirements, c.Labels), c.Nodes.rules())
	c.Rules = append(c.Rules, asked.likeRules(c.Rules, facts.Catalog.Types)...)
	if c.StandIns = standInsOf(asked, c, deployed.Weights); c.StandIns != nil {
		c.Rules = append(c.Rules, c.StandIns.Rules(asked.deployed)...)
		if q.Keep.Kind.HoldsOneOffering() {
			// Such an object takes one type, so it does not matter how few others stand in for it.
			c.MinTypes, c.MinFamilies = min(c.MinTypes, 1), 0
			c.Requirements = lo.Map(c.Requirements, func(r node.Requirement, _ int) node.Requirement {
				r.MinValues = 0
				return r
			})
		}
	}
	c.MixedArchitectures = len(q.Filters[query.FilterArchitectures].Words) > 1 || q.Requirements.Mention(node.LabelArch) || len(architecturesOf(asked.deployed)) > 1
	return c, nil
}

func limitOf(q *query.Offerings, deployed *capacity.Deployed) int {
	// A shorter list than this might not meet min_instance_types, min_families and min_values.
	least := max(q.MinTypes, q.MinFamilies, lo.Max(lo.Map(q.Requirements, func(r node.Requirement, _ int) int { return r.MinValues })))
	switch {
	case q.Limit > 0 || q.Keep == nil:
		return cmp.Or(q.Limit, query.DefaultLimit)
	case len(deployed.InstanceTypes) > 0 && !q.Keep.Kind.HoldsOneOffering():
		return max(len(deployed.InstanceTypes), least)
	}
	return max(query.DefaultLimit, least, q.Keep.CompareCheapest)
}

// LikelyTypes guesses which types will pass the filters, from a catalog that is not the region's own.
func LikelyTypes(q *query.Offerings, facts Facts) []string {
	asked := intentOf(q, facts)
	rules := slices.Concat(asked.filterRules(), requirementRules(q.Requirements, labelsFor(PurchaseOf(q, facts).Platform)))
	return capacity.Names(passing(append(rules, asked.likeRules(rules, facts.Catalog.Types)...), facts.Catalog.Types))
}

// regionalFilters judge features, which a region can turn on and off. The other filters judge hardware.
var regionalFilters = []string{query.FilterRequiredFeatures, query.FilterExcludedFeatures, query.FilterLegacy}

// PossibleTypes names the types that could match the query. The descriptions may come
// from other regions, so filters that vary by region are skipped.
func PossibleTypes(q *query.Offerings, types []*capacity.InstanceType) []string {
	asked := intentOf(q, Facts{Catalog: &capacity.Catalog{Types: types}})
	if q.Like != "" && asked.like == nil {
		return nil
	}
	rules := lo.Reject(asked.filterRules(), func(r Rule, _ int) bool { return slices.Contains(regionalFilters, r.Argument) })
	rules = append(rules, asked.likeRules(rules, types)...)
	return lo.Compact(lo.Union(capacity.Names(passing(rules, types)), []string{q.Like}))
}
