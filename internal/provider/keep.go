package provider

import (
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
)

func keepArgument() argument[engine.OfferingsQuery] {
	return argumentOf("keep", blockOf(keepBody(), func(r *keep.Request) bool { return r.Target != nil }),
		"Hold what is deployed, so that the plan after an apply is empty whatever prices and stock do. Name one object, literally: "+
			"a reference to it would be a cycle. A name may end in `*`, which matches only the suffix that `name_prefix` adds; if subnets are given, it matches only groups that use one of them. "+
			"A block that names nothing is ignored.",
		func(q *engine.OfferingsQuery) **keep.Request { return &q.Keep })
}

func keepBody() body[keep.Request] {
	type r = *keep.Request
	return body[keep.Request]{
		arguments: append(lo.Map(keep.Targets, targetArgument),
			argumentOf("cluster_name", textOf(parseName), "The cluster of `node_group_name`.", func(r r) *string { return &r.Cluster }),
			argumentOf("tags", tagsToMatch, "Tags that the object must have. The value `*` asks only for the key. With tags, a `*` anywhere in the name stands for any text. Default: none.",
				func(r r) *map[string]string { return &r.Tags }),
			argumentOf("adopt", trueOrFalse, "Let what is deployed stand in for the arguments that you leave unset: architecture, kind of type and of accelerator, `limit`, "+
				"capacity type, weights and AMI type. Unless you set `zone_match`, a deployed type need not be offered in every zone. Set it whenever you name an object. Default: false.", func(r r) *bool { return &r.Adopt }),
			argumentOf("on_repair", textOf(keep.OnRepairs.Parse), "What to do when the arguments or AWS do not permit what is deployed: `apply` the repair, "+
				"`warn` and change nothing, or fail with an `error`. A switch that you turned on is not a repair. Default: `apply`.", func(r r) *keep.OnRepair { return &r.OnRepair }),
			argumentOf("compare_cheapest_types", wholeFrom(1), "Judge savings on this many of the cheapest held and fresh types, for a group that launches the cheap ones. "+
				"At most `limit`. Default: the whole list.", func(r r) *int { return &r.CompareCheapest }),
			argumentOf("switch_at_savings_percent", percentage, "Choose afresh when a new list of the same length is cheaper by this percent, in mean price per unit after discounts. "+
				"If no `capacity_unit`, target or pod says how size counts, smaller types must also save this much per vCPU or per GiB. "+
				"Default: never for price.", func(r r) *decimal.NullDecimal { return &r.SwitchAtSavingsPercent }),
			argumentOf("switch_on_shortage", trueOrFalse, "Replace what the market makes unavailable: by a shortage, a missing price, an impaired zone, a quota or a breached cap. "+
				"Default: false, which warns and changes nothing.", func(r r) *bool { return &r.SwitchOnShortage }),
			argumentOf("reselect", trueOrFalse, "Choose afresh now. Set it for one apply, for instance after raising `limit`. Default: false.", func(r r) *bool { return &r.Reselect }),
		),
		finish: finishKeep,
	}
}

func targetArgument(target *keep.Target, _ int) argument[keep.Request] {
	if !target.LookedUp {
		return argumentWith(target.Argument, nonEmptyList(typeName), target.Description, func(r *keep.Request, names []string) { r.Target, r.InstanceTypes = target, names })
	}
	name := lo.Ternary(target.SpacesMatter, exactText(parseName), textOf(parseName))
	return argumentWith(target.Argument, name, target.Description, func(r *keep.Request, name string) { r.Target, r.Name = target, keep.ObjectName(name) })
}

func finishKeep(b block, r *keep.Request) {
	// An unknown value may yet turn out to be null.
	named := lo.Filter(keep.Targets, func(t *keep.Target, _ int) bool { return b.set(t.Argument) && b.known(t.Argument) })
	if len(named) > 1 {
		b.refuse(named[1].Argument, "keep holds one object, and this block has both %s and %s", named[0].Argument, named[1].Argument)
	}
	if strings.Contains(strings.TrimSuffix(string(r.Name), "*"), "*") && !b.set("tags") {
		b.refuse(r.Argument, "%q has a * inside it; without tags, a * may only end a name, where it stands for the suffix that name_prefix adds", r.Name)
	}
	if lookedUp := lo.Filter(keep.Targets, func(t *keep.Target, _ int) bool { return t.LookedUp }); !lo.SomeBy(lookedUp, func(t *keep.Target) bool { return b.set(t.Argument) }) {
		names := strings.Join(lo.Map(lookedUp, func(t *keep.Target, _ int) string { return t.Argument }), ", ")
		for _, argument := range lo.Compact([]string{lo.Ternary(r.Adopt, "adopt", ""), lo.Ternary(len(r.Tags) > 0, "tags", "")}) {
			b.refuse(argument, "there is nothing to look up; set one of %s, or leave %s unset", names, argument)
		}
	}
	if r.Target != nil && r.InCluster && !b.set("cluster_name") {
		b.refuse(r.Argument, "%s needs cluster_name", r.Argument)
	}
	if r.Target == nil {
		// A name that is a variable is unknown in terraform validate, which must still check the rest of the block.
		r.Target, _ = lo.Find(keep.Targets, func(t *keep.Target) bool { return !b.known(t.Argument) })
	}
}
