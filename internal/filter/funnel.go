package filter

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

// Rejection is why a type, or one of its offerings, is not in the answer. The zero value is no rejection.
type Rejection struct {
	// Step orders the funnel. The filters count up to -1, and later stages count up from 1.
	Step int
	// Argument is the one that would change the outcome.
	Argument string
	Reason   string
	Source   resolve.Source
	// Advice says how to accept the type all the same, or is "".
	Advice string
	// Detail replaces the argument and the reason when one type is explained.
	Detail string
}

// Rejects reports whether this is a rejection at all.
func (r Rejection) Rejects() bool { return r.Step != 0 }

var sourceNotes = map[resolve.Source]string{resolve.FromLike: " (from like)", resolve.FromDeployed: " (from what is deployed)", resolve.FromDefault: " (the default)"}

// Cause joins the argument and the reason, and says where the criterion came from if the user did not write it.
func (r Rejection) Cause() string { return r.Argument + ": " + r.Reason + sourceNotes[r.Source] }

func (r Rejection) String() string {
	return cmp.Or(r.Detail, "rejected by "+r.Cause()+lo.Ternary(r.Advice == "", "", "; to accept that, "+r.Advice))
}

// Funnel holds the first rejection of each type that is not in the answer, by name.
type Funnel map[string]Rejection

// FunnelRow counts the types that were rejected for one cause.
type FunnelRow struct {
	Cause    string
	Count    int
	Examples []string
	Advice   string
}

const maxExamples = 3

// Rows sums the funnel up, in the order of its steps.
func (f Funnel) Rows() []FunnelRow {
	groups := map[Rejection][]string{}
	for name, rejection := range f {
		rejection.Detail = ""
		groups[rejection] = append(groups[rejection], name)
	}
	order := slices.SortedFunc(maps.Keys(groups), func(a, b Rejection) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Cause(), b.Cause()))
	})
	return lo.Map(order, func(key Rejection, _ int) FunnelRow {
		slices.Sort(groups[key])
		return FunnelRow{Cause: key.Cause(), Count: len(groups[key]), Examples: lo.Slice(groups[key], 0, maxExamples), Advice: key.Advice}
	})
}

// Explain says why a type was not chosen.
func (f Funnel) Explain(name string, catalog *capacity.Catalog) string {
	if rejection, ok := f[name]; ok {
		return rejection.String()
	}
	return catalog.NoSuchType(name)
}
