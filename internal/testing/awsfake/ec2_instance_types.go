package awsfake

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type instanceType = capacity.InstanceType

// packedRecords holds DescribeInstanceTypes records as AWS sent them to moto, by
// name. They never pass through the provider's own conversion, so a mistake
// there cannot be mirrored here. `make catalog` writes the file.
//
//go:embed testdata/instance_types.json.gz
var packedRecords []byte

var (
	recordTexts = sync.OnceValue(func() (texts map[string]json.RawMessage) {
		lo.Must0(json.NewDecoder(lo.Must(gzip.NewReader(bytes.NewReader(packedRecords)))).Decode(&texts))
		return texts
	})
	records memo[object]
)

// typeRecord is a type's name, and the name of the recorded type that has its facts.
type typeRecord struct{ name, recordedAs string }

func (r typeRecord) fields() object {
	return records.get(r.recordedAs, func() (record object) {
		decoder := json.NewDecoder(bytes.NewReader(recordTexts()[r.recordedAs]))
		decoder.UseNumber()
		lo.Must0(decoder.Decode(&record))
		return record
	})
}

// at makes a filter from the path of a field, such as VCpuInfo.DefaultVCpus.
func at(path string) field[typeRecord] {
	return func(r typeRecord) []string {
		var value any = map[string]any(r.fields())
		for name := range strings.SplitSeq(path, ".") {
			members, _ := value.(map[string]any)
			value = members[name]
		}
		list, isList := value.([]any)
		if !isList {
			list = lo.Ternary(value == nil, nil, []any{value})
		}
		return lo.Map(list, func(member any, _ int) string { return fmt.Sprint(member) })
	}
}

var instanceTypeTable = table[typeRecord]{
	set:     "instanceTypeSet",
	sizes:   pageSizes{least: 5, most: 100, usual: 100},
	lookups: []lookup[typeRecord]{{param: "InstanceType", value: recordName, notFound: "InvalidInstanceType", most: 100}},
	filters: filterSet[typeRecord]{fields: map[string]field[typeRecord]{
		"instance-type":                         word(recordName),
		"bare-metal":                            at("BareMetal"),
		"burstable-performance-supported":       at("BurstablePerformanceSupported"),
		"current-generation":                    at("CurrentGeneration"),
		"hypervisor":                            at("Hypervisor"),
		"memory-info.size-in-mib":               at("MemoryInfo.SizeInMiB"),
		"processor-info.supported-architecture": at("ProcessorInfo.SupportedArchitectures"),
		"supported-usage-class":                 at("SupportedUsageClasses"),
		"supported-virtualization-type":         at("SupportedVirtualizationTypes"),
		"vcpu-info.default-vcpus":               at("VCpuInfo.DefaultVCpus"),
	}},
	rows: func(c *call) ([]typeRecord, *refusal) {
		names := lo.Keys(c.view.Types)
		if c.flag("IncludeUnsupportedInRegion") {
			names = lo.Union(names, lo.Without(lo.Keys(recordTexts()), c.view.Forgotten...))
		}
		return lo.Map(names, func(name string, _ int) typeRecord { return typeRecord{name, cmp.Or(c.view.copiedFrom[name], name)} }), nil
	},
	key: recordName,
	render: func(c *call, r typeRecord) string {
		own := object{"InstanceType": r.name, "SupportedInRegion": c.view.Types[r.name] != nil}
		return c.view.renderRecord(r.name, "", map[string]any(lo.Assign(r.fields(), own)))
	},
}

func recordName(r typeRecord) string { return r.name }

// wireNames holds the elements that are not just their field's name with a small first letter.
var wireNames = map[string]string{"EbsCards": "ebsCardSet", "Workloads": "workloadSet"}

// renderRecord spells part of a type's record, found under a field of its parent, in EC2's XML.
func (v *view) renderRecord(owner, parent string, value any) string {
	members, isObject := value.(map[string]any)
	if !isObject {
		return html.EscapeString(fmt.Sprint(value))
	}
	var xml strings.Builder
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var content string
		if list, isList := members[name].([]any); isList {
			rendered := lo.Map(list, func(member any, _ int) string { return v.renderRecord(owner, name, member) })
			content = each(lo.Ternary(parent == "InferenceAcceleratorInfo", "member", "item"),
				shuffled(v, rendered, func(text string) string { return owner + text }), func(text string) string { return text })
		} else {
			content = v.renderRecord(owner, name, members[name])
		}
		xml.WriteString(element(cmp.Or(wireNames[name], strings.ToLower(name[:1])+name[1:]), content))
	}
	return xml.String()
}
