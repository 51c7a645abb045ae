package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

type autoscalerTagsFunction struct{}

func (autoscalerTagsFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "autoscaler_tags"
}

func (autoscalerTagsFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Makes the tags for scaling a group from zero",
		MarkdownDescription: "Returns the cluster autoscaler's `node-template` tags, which tell it what a node would be like while its Auto Scaling group is empty. " +
			"The keys depend only on the arguments, so they can feed `for_each` on the first plan.",
		Parameters: []function.Parameter{
			function.MapParameter{Name: "labels", ElementType: types.StringType, AllowNullValue: true, MarkdownDescription: "The nodes' labels. Null means none."},
			function.DynamicParameter{
				Name: "taints", AllowNullValue: true,
				MarkdownDescription: "A list or map of `{ key, value, effect }`. `value` is optional, and `effect` may be spelt `NoSchedule` or `NO_SCHEDULE`. Null means none, and a null entry is skipped. " +
					"In OpenTofu pass `[]`, since a null without a type makes it skip the call and leave the result unknown.",
			},
			function.MapParameter{
				Name: "resources", ElementType: types.StringType, AllowNullValue: true,
				MarkdownDescription: "Kubernetes quantities by resource name, such as `node.allocatable` or `node.capacity`. Null means none.",
			},
		},
		Return: function.MapReturn{ElementType: types.StringType},
	}
}

func (autoscalerTagsFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var (
		labels, resources map[string]*string
		givenTaints       types.Dynamic
	)
	if resp.Error = req.Arguments.Get(ctx, &labels, &givenTaints, &resources); resp.Error != nil {
		return
	}
	taints, err := decodeTaints(ctx, givenTaints)
	// One argument at a time, so that an error lands on the argument at fault.
	labelTags, labelErr := node.AutoscalerTags(withoutNulls(labels), nil, nil)
	taintTags, taintErr := node.AutoscalerTags(nil, taints, nil)
	resourceTags, resourceErr := node.AutoscalerTags(nil, nil, withoutNulls(resources))
	for position, err := range []error{labelErr, errors.Join(err, taintErr), resourceErr} {
		if err != nil {
			resp.Error = function.NewArgumentFuncError(int64(position), err.Error())
			return
		}
	}
	resp.Error = resp.Result.Set(ctx, lo.Assign(labelTags, taintTags, resourceTags))
}

func withoutNulls(entries map[string]*string) map[string]string {
	return lo.MapValues(lo.OmitByValues(entries, []*string{nil}), func(value *string, _ string) string { return *value })
}

// decodeTaints takes any collection, as modules hold taints in lists, sets and maps.
func decodeTaints(ctx context.Context, given types.Dynamic) ([]capacity.Taint, error) {
	if given.IsNull() || given.IsUnderlyingValueNull() {
		return nil, nil
	}
	collection, err := given.UnderlyingValue().ToTerraformValue(ctx)
	if err != nil {
		return nil, err
	}
	elements, ok := as[[]tftypes.Value](collection)
	if byName, isMap := as[map[string]tftypes.Value](collection); isMap {
		elements = lo.Map(slices.Sorted(maps.Keys(byName)), func(name string, _ int) tftypes.Value { return byName[name] })
	} else if !ok {
		return nil, errTaintShape
	}
	if len(elements) > query.MaxEntries {
		return nil, fmt.Errorf("there are more than the limit of %d taints", query.MaxEntries)
	}
	return lo.MapErr(slices.DeleteFunc(slices.Clone(elements), tftypes.Value.IsNull), decodeTaint)
}

var errTaintShape = errors.New("taints must be a list or map of objects with key, effect and an optional value")

func decodeTaint(element tftypes.Value, _ int) (taint capacity.Taint, err error) {
	fields, ok := as[map[string]tftypes.Value](element)
	if !ok {
		return taint, errTaintShape
	}
	targets := map[string]*string{"key": &taint.Key, "value": &taint.Value, "effect": &taint.Effect}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		target, known := targets[name]
		if !known {
			return taint, fmt.Errorf("a taint has key, value and effect, not %q", name)
		}
		if *target, ok = primitiveText(fields[name]); !ok {
			return taint, fmt.Errorf("a taint's %s must be a string", name)
		}
	}
	return taint, nil
}

// primitiveText converts as Terraform does for a typed argument, since
// `value = true` is a valid taint in aws_eks_node_group.
func primitiveText(value tftypes.Value) (string, bool) {
	if flag, ok := as[bool](value); ok {
		return strconv.FormatBool(flag), true
	}
	if number, ok := as[big.Float](value); ok {
		return number.Text('f', -1), true
	}
	text, ok := as[string](value)
	return text, ok || value.IsNull()
}
