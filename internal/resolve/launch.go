package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// launching returns the object whose needs count, or an empty record. Unlike adopted, it includes one that lists no types.
func (f Facts) launching(q *query.Offerings) *capacity.Deployed {
	if q.Keep == nil || !q.Keep.Adopt || f.Deployed == nil {
		return &capacity.Deployed{}
	}
	return f.Deployed
}

// knownByImageAlone reports an object that lists no types, but whose image could be read.
func (f Facts) knownByImageAlone(q *query.Offerings) bool {
	object := f.launching(q)
	return len(object.InstanceTypes) == 0 && lo.FirstOrEmpty(object.Launchers).Image != nil
}

// launchRules keep the types that can launch: with what the arguments name, and as the deployed object does.
func launchRules(q *query.Offerings, facts Facts, c *Criteria) []Rule {
	object, subnetArgument := facts.launching(q), q.Place.SubnetArgument()
	subnets := lo.FlatMap(c.Zones, func(z Zone, _ int) []capacity.Subnet { return z.Subnets })
	ipv6Subnet, _ := lo.Find(subnets, ipv6Only)
	// A type that suits a cluster group suits every other kind, so that is the safe reading of a group that cannot be read.
	placement := []need{launch{Launcher: capacity.Launcher{PlacementStrategy: cmp.Or(facts.PlacementStrategy, "cluster")}}.placementNeed()}
	placementRules := []Rule{needsRule("placement_group_arn", FromArgument, "cannot launch in ", lo.Ternary(q.PlacementGroupARN == "", nil, placement))}
	if facts.PlacementStrategy == "" {
		placementRules = forNewTypes(placementRules, object)
	}
	return slices.Concat(
		[]Rule{needsRule(subnetArgument, FromArgument, "cannot launch in ", []need{{subnetArgument != "" && ipv6Subnet.IPv6Only, "the IPv6-only " + ipv6Subnet.ID, onNitro}})},
		placementRules,
		forNewTypes(objectRules(q, facts, c.Platform), object),
	)
}

func ipv6Only(s capacity.Subnet) bool { return s.IPv6Only }

// forNewTypes lets the deployed types pass. A need that is read from an object never repairs that object's own types away.
func forNewTypes(rules []Rule, deployed *capacity.Deployed) []Rule {
	return onlyFor(func(t *capacity.InstanceType) bool { return !slices.Contains(deployed.InstanceTypes, t.Name) }, rules)
}

// needsRule rejects a type for the first need that it does not meet.
func needsRule(argument string, source Source, lead string, needs []need) Rule {
	needs = lo.Filter(needs, func(n need, _ int) bool { return n.applies })
	return Rule{Argument: argument, Source: source, WhyNot: func(t *capacity.InstanceType) string {
		if unmet, found := lo.Find(needs, func(n need) bool { return !n.metBy(t) }); found {
			return lead + unmet.has
		}
		return ""
	}}
}

// objectRule is a needsRule for needs that were read from the object.
func objectRule(argument, advice, lead string, needs []need) Rule {
	rule := needsRule(argument, FromDeployed, lead, needs)
	rule.Advice = advice
	return rule
}

const (
	adoptArgument = "keep.adopt"
	adoptAdvice   = "change it in the same apply, with adopt = false and the size and architecture written out"
)

func objectRules(q *query.Offerings, facts Facts, platform capacity.Platform) []Rule {
	object := facts.launching(q)
	if len(object.Launchers) == 0 {
		return nil
	}
	launches := lo.Map(object.Launchers, func(l capacity.Launcher, _ int) launch {
		deployed := lo.Filter(object.TypesIn(facts.Catalog), func(t *capacity.InstanceType, _ int) bool { return slices.Contains(l.InstanceTypes, t.Name) })
		return launch{Launcher: l, deployed: deployed, windows: platform.Windows() || cmp.Or(lo.FromPtr(facts.Image).Platform, l.Platform()).Windows()}
	})
	var rules []Rule
	for i, l := range launches {
		// Overrides have templates of their own to suit their architectures. A type of any other gets the first, which is the group's.
		takes := func(t *capacity.InstanceType) bool {
			suits := func(l launch) bool { return l.isFor(t.Architecture()) }
			return suits(l) || (i == 0 && !slices.ContainsFunc(launches, suits))
		}
		rules = append(rules, onlyFor(takes, l.withImage(facts.Image).rules(q, facts.Image == nil))...)
	}
	deployed := object.TypesIn(facts.Catalog)
	metal := func(t *capacity.InstanceType) bool { return t.BareMetal }
	return append(rules,
		objectRule(adoptArgument, adoptAdvice, "", []need{
			{slices.ContainsFunc(object.Subnets, ipv6Only) && q.Place.SubnetArgument() == "", "it runs in an IPv6-only subnet", onNitro},
			{object.IPv6Cluster, "the cluster's IP family is IPv6", onNitro},
		}),
		// What runs on bare metal may well need it, as a hypervisor does, and no setting tells.
		objectRule(query.FilterBareMetal, "set bare_metal", "", []need{{
			len(deployed) > 0 && lo.EveryBy(deployed, metal) && !q.Has(query.FilterBareMetal) && q.Like == "", "is not bare metal",
			func(t *capacity.InstanceType) bool { return t.BareMetal || intent{Offerings: q}.ownChoice(t) },
		}}),
	)
}

func onlyFor(applies func(*capacity.InstanceType) bool, rules []Rule) []Rule {
	return lo.Map(rules, func(rule Rule, _ int) Rule {
		whyNot := rule.WhyNot
		rule.WhyNot = func(t *capacity.InstanceType) string {
			if !applies(t) {
				return ""
			}
			return whyNot(t)
		}
		return rule
	})
}

func (l launch) isFor(architecture capacity.Architecture) bool {
	if l.Image != nil {
		return l.Image.Architecture == architecture
	}
	return slices.ContainsFunc(l.deployed, func(t *capacity.InstanceType) bool { return t.Architecture() == architecture })
}

// withImage puts the image that image_id names in the place of the launcher's own. An instance is replaced for that.
func (l launch) withImage(image *capacity.Image) launch {
	if image == nil {
		return l
	}
	if l.Instance != nil && image.ID != l.ImageID {
		l.Instance = &capacity.Image{}
	}
	l.Image, l.ImageFollowsType = image, false
	return l
}

// rules gives the needs of one launcher. Those of the image are left out if an argument names it, since that has rules of its own.
func (l launch) rules(q *query.Offerings, ownImage bool) []Rule {
	lead := lo.Ternary(l.Instance == nil, "the launch template has ", "the instance has ")
	knownToWork := func(t *capacity.InstanceType) bool {
		return slices.Contains(l.InstanceTypes, t.Name) || intent{Offerings: q}.ownChoice(t)
	}
	marketplace := !l.ImageFollowsType && (lo.FromPtr(l.Image).Marketplace || lo.FromPtr(l.Instance).Marketplace)
	return []Rule{
		objectRule("image_id", "give the new image as image_id", lead, l.ownImageNeeds(ownImage)),
		objectRule(adoptArgument, adoptAdvice, lead, l.settingNeeds()),
		// EC2 tells neither which types a seller allows, nor which a host has room for.
		objectRule(query.FilterAllowed, "name it in "+query.FilterAllowed, lead, []need{
			{marketplace && len(l.InstanceTypes) > 0, "a Marketplace image, whose seller may refuse another type", knownToWork},
			{l.Settings.Tenancy == capacity.HostTenancy, "a Dedicated Host, which may refuse another type", knownToWork},
		}),
	}
}

// The kinds of warning about launches.
const (
	// MarketplaceImage is for an image whose seller may refuse the chosen types.
	MarketplaceImage capacity.WarningKind = "marketplace_image"
	// NeverSwitched is for a switch on price that is turned on for an object without prices.
	NeverSwitched capacity.WarningKind = "never_switched"
)

func launchWarnings(q *query.Offerings, facts Facts) (warnings []capacity.Warning) {
	allowed := q.Filters[query.FilterAllowed].Words
	byName := len(allowed) > 0 && !slices.ContainsFunc(allowed, func(word string) bool { return strings.Contains(word, "*") })
	// The seller's list does not matter where the deployed types, or names that the user gave, are all that can be chosen.
	if facts.Image != nil && facts.Image.Marketplace && !byName && len(facts.adopted(q).Launchers) == 0 {
		warnings = append(warnings, MarketplaceImage.Warn("The seller of "+facts.Image.ID+" may refuse the chosen types",
			"It is a Marketplace image, which launches only on the types that its listing names, and EC2 does not give that list. Name them in allowed_instance_types."))
	}
	if p := PurchaseOf(q, facts); p.Unpriced && q.Keep.SwitchAtSavingsPercent.Valid {
		warnings = append(warnings, NeverSwitched.Warn("The "+q.Keep.Object()+" has no prices, so it is never switched",
			"It is billed as %s at %s tenancy, for which this provider reads no prices. To rank it by other prices, set %s.",
			p.Platform, p.Tenancy, lo.Ternary(p.Platform.Priced(), "tenancy", "platform")))
	}
	return warnings
}
