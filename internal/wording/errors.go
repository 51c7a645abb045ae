// Package wording puts errors, changes and summaries into words, for both faces. Each change
// to a deployed object and each failure of AWS is worded here, and nowhere else.
package wording

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Face is where an error is shown, which decides what it can advise.
type Face struct {
	ReadTimeout time.Duration
	// HasFlag reports whether a command has a flag for an argument. It is nil for the provider.
	HasFlag func(argument string) bool
}

// advise returns some advice if the face takes the argument that it needs.
func (f Face) advise(argument, advice string) string {
	return lo.Ternary(f.HasFlag == nil || f.HasFlag(argument), advice, "")
}

// Error words a failed read: what went wrong, on which argument, and what to do.
func (f Face) Error(err error) query.Problem {
	if errors.Is(err, context.Canceled) {
		return errorOn("", "The read was cancelled", "The run was interrupted.")
	}
	if problem, ok := f.errorAcrossRegions(err); ok {
		return problem
	}
	if tooFew, ok := errors.AsType[*choose.TooFewError](err); ok {
		return errorOn(tooFew.Argument, "Too few instance types match", f.describeTooFew(tooFew))
	}
	if repair, ok := errors.AsType[*choose.RepairError](err); ok {
		return errorOn("keep.on_repair", title(repair.Object)+" needs a repair: "+gist(repair.Change), paragraphs(`on_repair is "error", and the arguments or AWS do not permit what is deployed. A repair would be this:`+"\n"+describeChange(repair.Change),
			`Change the arguments to permit it, or set on_repair = "apply" for one apply.`))
	}
	if tooLarge, ok := errors.AsType[*filter.PodTooLargeError](err); ok {
		return describePodTooLarge(tooLarge)
	}
	if wrong, ok := errors.AsType[*capacity.ArgumentError](err); ok {
		return errorOn(wrong.Argument, "Invalid "+wrong.Argument, wrong.Message)
	}
	if failed, ok := errors.AsType[*inventory.FetchError](err); ok {
		return errorOn(failed.Argument, "Cannot read "+string(failed.What), f.describeFetch(failed))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errorOn("", "The read timed out", fmt.Sprintf("It took longer than read_timeout, which is %s.", f.ReadTimeout))
	}
	return errorOn("", "The read failed", capacity.Sentence(err.Error()))
}

func errorOn(argument, title, detail string) query.Problem {
	return query.Problem{Path: query.PathOf(argument), Title: title, Detail: detail}
}

func (f Face) describeTooFew(e *choose.TooFewError) string {
	funnel := []string{fmt.Sprintf("Of the %d types in %s, these were rejected:", e.Considered, e.Region)}
	for _, row := range e.Rejected {
		funnel = append(funnel, fmt.Sprintf("  %5d  %s (%s)", row.Count, row.Cause, strings.Join(row.Examples, ", "))+
			lo.Ternary(row.Advice == "", "", "; to accept that, "+row.Advice))
	}
	explanations := lo.Map(slices.Sorted(maps.Keys(e.Explanations)), func(name string, _ int) string { return "  " + name + ": " + e.Explanations[name] })
	return paragraphs(
		e.Message, lo.Ternary(len(e.Rejected) > 0, strings.Join(funnel, "\n"), ""), strings.Join(explanations, "\n"),
		lo.Ternary(e.Unrecorded, recordAdvice(e.Region, true), ""),
		lo.Ternary(f.HasFlag == nil, "If this stops a destroy, `terraform destroy -refresh=false` skips data sources.", ""),
	)
}

func describePodTooLarge(e *filter.PodTooLargeError) query.Problem {
	at, subject, free := append(query.PathOf("kubernetes.pod"), query.Step{Index: e.Pod}), fmt.Sprintf("pod[%d]", e.Pod), " free, after DaemonSets and headroom,"
	if e.Pod == node.DaemonSets {
		at, subject, free = query.PathOf("kubernetes.daemonset"), "the daemonset blocks", ""
	}
	candidates := "any type that passes the filters" + lo.Ternary(e.Combined, " and meets the other requests", "")
	advice := lo.Ternary(e.Resource == node.ResourceEphemeralStorage, "Lower the request, or raise root_volume_gib.", "Lower the request, or widen the filters.")
	return query.Problem{Path: at, Title: "No instance type has room for " + subject,
		Detail: fmt.Sprintf("The request of %s for %s is %s. The most that %s has%s is %s. %s", subject, e.Resource, &e.Asked, candidates, free, &e.Available, advice)}
}

func paragraphs(parts ...string) string { return strings.Join(lo.Compact(parts), "\n\n") }
