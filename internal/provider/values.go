package provider

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// valueOf turns configuration into the form that package query decodes.
func valueOf(given tftypes.Value) query.Value {
	switch typ := given.Type(); {
	case !given.IsKnown():
		return query.Value{Unknown: true}
	case given.IsNull():
		return query.Value{}
	case typ.Is(tftypes.String):
		text, _ := as[string](given)
		return query.Value{Text: &text}
	case typ.Is(tftypes.Number):
		number, _ := as[big.Float](given)
		return query.Value{Number: &number}
	case typ.Is(tftypes.Bool):
		flag, _ := as[bool](given)
		return query.Value{Flag: &flag}
	case typ.Is(tftypes.List{}):
		list, _ := as[[]tftypes.Value](given)
		return query.Value{List: lo.Map(list, func(element tftypes.Value, _ int) query.Value { return valueOf(element) })}
	}
	fields, _ := as[map[string]tftypes.Value](given)
	return query.Value{Fields: lo.MapValues(fields, func(field tftypes.Value, _ string) query.Value { return valueOf(field) })}
}

// as unwraps a value that is known and not null.
func as[T any](value tftypes.Value) (target T, ok bool) {
	ok = value.IsKnown() && !value.IsNull() && value.As(&target) == nil
	return target, ok
}

// decode reads a block, and adds its problems to the diagnostics.
func decode[Q any](arguments query.Arguments[Q], given query.Value, diags *diag.Diagnostics) *Q {
	decoded, problems := arguments.Decode(given)
	diags.Append(lo.Map(problems, func(p query.Problem, _ int) diag.Diagnostic { return diagnosticOf(p) })...)
	return decoded
}

func diagnosticOf(problem query.Problem) diag.Diagnostic {
	diagnostic := lo.Ternary[diag.Diagnostic](problem.Warning, diag.NewWarningDiagnostic(problem.Title, problem.Detail), diag.NewErrorDiagnostic(problem.Title, problem.Detail))
	if len(problem.Path) == 0 {
		return diagnostic
	}
	at := path.Empty()
	for _, step := range problem.Path {
		switch {
		case step.Name != "":
			at = at.AtName(step.Name)
		case step.Key != nil:
			at = at.AtMapKey(*step.Key)
		default:
			at = at.AtListIndex(step.Index)
		}
	}
	return diag.WithPath(at, diagnostic)
}
