package query

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// OnRepair is what to do when the deployed choice would have to be repaired.
type OnRepair string

// The ways to meet a repair. The zero value applies it.
const (
	ApplyRepair  OnRepair = "apply"
	WarnOfRepair OnRepair = "warn"
	RefuseRepair OnRepair = "error"
)

// OnRepairs reads a way to meet a repair.
var OnRepairs = capacity.Vocabulary[OnRepair]{Words: []OnRepair{ApplyRepair, WarnOfRepair, RefuseRepair}}

// Keep asks to hold what one object has deployed.
type Keep struct {
	Kind    capacity.ObjectKind
	Name    ObjectName
	Cluster string
	// InstanceTypes is the list, where the kind is TypeListKind.
	InstanceTypes []string
	// Tags are those that the object must have.
	Tags map[string]string
	// Adopt lets what is deployed settle the criteria that no argument does.
	Adopt    bool
	OnRepair OnRepair
	// CompareCheapest is how many types savings are judged on; 0 means all.
	CompareCheapest        int
	SwitchAtSavingsPercent decimal.NullDecimal
	SwitchOnShortage       bool
	Reselect               bool
}

// objectArgument is the argument of keep that names one kind of object.
type objectArgument struct {
	kind              capacity.ObjectKind
	name, description string
}

var objectArguments = []objectArgument{
	{capacity.AutoScalingGroupKind, "autoscaling_group_name", "Keep this Auto Scaling group's types, their order and their weights, or else its launch template's type."},
	{capacity.NodeGroupKind, "node_group_name", "Keep this EKS node group's types, their order, its capacity type and its AMI type. Needs `cluster_name`."},
	{capacity.TypeListKind, "instance_types", "Keep these types, in this order. Nothing is looked up."},
	{capacity.LaunchTemplateKind, "launch_template_name", "Keep `selected` at this launch template's `$Latest` type, and any zone, subnet, capacity type or reservation that it fixes."},
	{capacity.InstanceKind, "instance_name", "Keep `selected` at the one instance with this Name tag."},
}

// Argument returns the name of the argument that names the object.
func (k *Keep) Argument() string {
	named, _ := lo.Find(objectArguments, func(a objectArgument) bool { return a.kind == k.Kind })
	return named.name
}

// Object names what is kept, for messages.
func (k *Keep) Object() string {
	switch k.Kind {
	case capacity.TypeListKind:
		return "list in keep.instance_types"
	case capacity.NodeGroupKind:
		return fmt.Sprintf(`%s "%s" in cluster "%s"`, k.Kind.Noun(), k.Name, k.Cluster)
	}
	return fmt.Sprintf(`%s "%s"`, k.Kind.Noun(), k.Name)
}

func keepArgument() argument[Offerings] {
	return argumentOf("keep", blockOf(keepBlock(), func(r *Keep) bool { return r.Kind != "" }),
		"Answer with what is deployed, so that plans stay empty while prices move. Write out one object's name, since a reference to it would be a cycle. "+
			"If it is yet to be made, also state a size. A final `*` matches the suffix that `name_prefix` adds, among groups in any subnets that you give. "+
			"Ignored if it names nothing.",
		func(q *Offerings) **Keep { return &q.Keep })
}

func keepBlock() Arguments[Keep] {
	type r = *Keep
	return Arguments[Keep]{
		arguments: append(lo.Map(objectArguments, objectArgument.declare),
			argumentOf("cluster_name", textOf(parseName), "The cluster of `node_group_name`.", func(r r) *string { return &r.Cluster }),
			argumentOf("tags", tagsToMatch, "Tags that the object must have. With them, a `*` anywhere in the name matches any text. The value `*` asks only for the key. Default: none.",
				func(r r) *map[string]string { return &r.Tags }),
			argumentOf("adopt", trueOrFalse.or(true), "Take what you leave unset from what is deployed, so that new types stand in for the old, and can launch in their place. "+
				"With `false`, only your arguments and the defaults count. Default: true.", func(r r) *bool { return &r.Adopt }),
			argumentOf("on_repair", textOf(OnRepairs.Parse), "When your arguments or AWS no longer permit what is deployed: `apply` the repair, "+
				"`warn` and change nothing, or fail with an `error`. A switch is not a repair. Default: `apply`.", func(r r) *OnRepair { return &r.OnRepair }),
			argumentOf("compare_cheapest_types", wholeFrom(1), "Judge savings on only this many of the cheapest types, for a group that launches those. "+
				"At most `limit`. Default: the whole list.", func(r r) *int { return &r.CompareCheapest }),
			argumentOf("switch_at_savings_percent", percentage, "Switch when as many stand-ins are cheaper by this percent, in mean price per unit. "+
				"No switch leaves a family with a Reserved Instance or an EC2 Instance Savings Plan, unless a `discount` matches the type. Default: never.", func(r r) *decimal.NullDecimal { return &r.SwitchAtSavingsPercent }),
			argumentOf("switch_on_shortage", trueOrFalse, "Switch away from a shortage, a missing price, an impaired zone, a quota or a breached cap. "+
				"Default: false, which only warns.", func(r r) *bool { return &r.SwitchOnShortage }),
			argumentOf("reselect", trueOrFalse, "Choose afresh. Set it for one apply: after raising `limit`, say, or with a lower minimum to shrink. Default: false.", func(r r) *bool { return &r.Reselect }),
		),
		check: checkKeep,
	}
}

func (a objectArgument) declare(_ int) argument[Keep] {
	if a.kind == capacity.TypeListKind {
		return argumentWith(a.name, nonEmptyList(typeName), a.description, func(k *Keep, names []string) { k.Kind, k.InstanceTypes = a.kind, names })
	}
	// AWS lets the names of these two start or end with a space.
	spacesMatter := a.kind == capacity.AutoScalingGroupKind || a.kind == capacity.InstanceKind
	return argumentWith(a.name, lo.Ternary(spacesMatter, exactText(parseName), textOf(parseName)), a.description,
		func(k *Keep, name string) { k.Kind, k.Name = a.kind, ObjectName(name) })
}

func checkKeep(b block, k *Keep) {
	// An unknown value may yet turn out to be null.
	named := lo.Filter(objectArguments, func(a objectArgument, _ int) bool { return b.set(a.name) && b.known(a.name) })
	if len(named) > 1 {
		b.refuse(named[1].name, "keep holds one object, and this block has both %s and %s", named[0].name, named[1].name)
	}
	if strings.Contains(strings.TrimSuffix(string(k.Name), "*"), "*") && !b.set("tags") {
		b.refuse(k.Argument(), "%q has a * inside it; without tags, a * may only end a name, where it stands for the suffix that name_prefix adds", k.Name)
	}
	lookedUp := lo.FilterMap(objectArguments, func(a objectArgument, _ int) (string, bool) { return a.name, a.kind != capacity.TypeListKind })
	if len(k.Tags) > 0 && !lo.SomeBy(lookedUp, b.set) {
		b.refuse("tags", "there is nothing to look up; set one of %s, or leave tags unset", strings.Join(lookedUp, ", "))
	}
	if k.Kind == capacity.NodeGroupKind && !b.set("cluster_name") {
		b.refuse("node_group_name", "node_group_name needs cluster_name")
	}
	if unknown, found := lo.Find(objectArguments, func(a objectArgument) bool { return !b.known(a.name) }); found {
		// A name that is a variable is unknown in terraform validate, which must still check the rest of the block.
		k.Kind = cmp.Or(k.Kind, unknown.kind)
	}
}
