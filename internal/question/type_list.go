package question

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// typeListResults is what both selecting data sources return.
func typeListResults(order string) []field[*choose.TypeList] {
	type answer = *choose.TypeList
	rejection := objectOf(
		fieldOf("reason", text, "Why, starting with the argument that would change it.", func(r filter.FunnelRow) string { return r.Cause }),
		fieldOf("count", integer, "How many types it rejected.", func(r filter.FunnelRow) int64 { return int64(r.Count) }),
		fieldOf("examples", texts, "Up to three of them.", func(r filter.FunnelRow) []string { return r.Examples }),
	)
	return []field[answer]{
		fieldOf("instance_types", texts, "Names of the chosen types, "+order+".", func(a answer) []string {
			return lo.Map(a.Types, func(t choose.ChosenType, _ int) string { return t.Name })
		}),
		fieldOf("details", mapOf(detailsShape()), "Facts about each chosen type, by name. A fact is null where it is unknown or does not apply.", func(a answer) map[string]choose.ChosenType {
			return lo.KeyBy(a.Types, func(t choose.ChosenType) string { return t.Name })
		}),
		cpuPerformanceField(),
		fieldOf("rejected", listOf(rejection), "Every other type of the region, counted under the first argument that rejected it.",
			func(a answer) []filter.FunnelRow { return a.Rejected }),
		fieldOf("explanations", textMap, "Why each type in `explain` was chosen or not.", func(a answer) map[string]string { return a.Explanations }),
		groupNodeField("without a `kubernetes` block, or without types", func(a answer) (*node.Node, string) { return a.Node, a.EKSAMIType }),
	}
}

var nameFields = []field[capacity.NameParts]{
	fieldOf("family", text, "The name before its dot, such as `m5d`.", func(p capacity.NameParts) string { return p.Family }),
	fieldOf("size", text, "The name after its dot, such as `large`.", func(p capacity.NameParts) string { return p.Size }),
	fieldOf("category", text, "The leading letters of the name, such as `m`.", func(p capacity.NameParts) string { return p.Category }),
}

// ParsedName declares the result of the function parse_instance_type, and encodes one.
func ParsedName(parts capacity.NameParts) (Result, tftypes.Value) {
	name := objectOf(append(slices.Clone(nameFields),
		fieldOf("generation", nonZero, "The number after those letters. Null where the name has none, as in `mac-m4.metal`.",
			func(p capacity.NameParts) int64 { return p.Generation }))...)
	return Result{Description: name.fieldDocs, Type: name.typ}, name.encode(parts)
}

func detailsShape() shape[choose.ChosenType] {
	type chosen = choose.ChosenType
	accelerator := func(t chosen) capacity.Accelerator { return lo.FirstOrEmpty(t.Accelerators) }
	measures := lo.Map(query.Measures, func(m query.Measure, _ int) field[chosen] {
		return fieldOf(m.Name, number, strings.ToUpper(m.Description[:1])+m.Description[1:]+".", func(t chosen) decimal.NullDecimal { return m.Of(t.InstanceType) })
	})
	return objectOf(slices.Concat(within(nameFields, func(t chosen) capacity.NameParts { return t.NameParts }), measures, []field[chosen]{
		fieldOf("architecture", text, "One of "+capacity.Architectures.Markdown()+".", func(t chosen) string { return string(t.Architecture()) }),
		fieldOf("cpu_manufacturer", text, "Such as `intel`.", func(t chosen) string { return t.CPUManufacturer }),
		fieldOf("hypervisor", text, "`nitro` or `xen`; null on bare metal.", func(t chosen) string { return t.Hypervisor }),
		fieldOf("local_storage_type", text, "`ssd` or `hdd`.", func(t chosen) string { return t.LocalStorage.Type }),
		fieldOf("accelerator_type", text, "One of "+capacity.AcceleratorTypes.Markdown()+".", func(t chosen) string { return string(accelerator(t).Type) }),
		fieldOf("accelerator_manufacturer", text, "Such as `nvidia`.", func(t chosen) string { return accelerator(t).Manufacturer }),
		fieldOf("accelerator_name", text, "Such as `a10g`.", func(t chosen) string { return accelerator(t).Name }),
		fieldOf("bare_metal", boolean, "Whether it is bare metal.", func(t chosen) bool { return t.BareMetal }),
		fieldOf("burstable", boolean, "Whether it is burstable.", func(t chosen) bool { return t.Burstable }),
		fieldOf("accelerated", boolean, "Whether it has an accelerator.", chosen.Accelerated),
		fieldOf("legacy", boolean, "Whether it is neither current nor ENA-capable.", chosen.Legacy),
		fieldOf("flex", boolean, "Whether it is a flex type.", chosen.Flex),
		fieldOf("features", texts, "The features that it supports, sorted.", func(t chosen) []string { return capacity.Strings(t.Features) }),
		fieldOf("availability_zone_ids", texts, "The given zones that offer it, sorted.", func(t chosen) []string { return t.ZoneIDs }),
		fieldOf("kubernetes", orNull(objectOf(nodeFields...)), "The type as a node. Null without a `kubernetes` block.", func(t chosen) *node.Node { return t.Node }),
	})...)
}

func cpuPerformanceField() field[*choose.TypeList] {
	return fieldOf("cpu_performance", mapOf(number), "The work per vCPU of each chosen type, where the `m5` family is 1. Null without a figure, as for burstable types.",
		func(list *choose.TypeList) map[string]decimal.NullDecimal {
			return lo.SliceToMap(list.Types, func(t choose.ChosenType) (string, decimal.NullDecimal) { return t.Name, t.CPUPerformance })
		})
}
