package selection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Rejection is one row of the funnel.
type Rejection struct {
	// Reason starts with the argument that would change it.
	Reason   string
	Count    int
	Examples []string
}

const maxExamples = 3

// fate is why one type is not in the answer.
type fate struct {
	// step orders the funnel.
	step   int
	reason string
	// detail replaces the reason when one type is explained.
	detail string
}

func (f fate) String() string { return cmp.Or(f.detail, "rejected by "+f.reason) }

// funnel holds the fate of each rejected type, by name.
type funnel map[string]fate

func (f funnel) rows() []Rejection {
	groups := lo.GroupBy(slices.Sorted(maps.Keys(f)), func(name string) fate { return fate{step: f[name].step, reason: f[name].reason} })
	order := slices.SortedFunc(maps.Keys(groups), func(a, b fate) int {
		return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.reason, b.reason))
	})
	return lo.Map(order, func(key fate, _ int) Rejection {
		return Rejection{Reason: key.reason, Count: len(groups[key]), Examples: lo.Slice(groups[key], 0, maxExamples)}
	})
}

// explain gives the fate of a type that was not chosen.
func (f funnel) explain(name string, catalog *capacity.Catalog) string {
	if rejected, ok := f[name]; ok {
		return rejected.String()
	}
	return noSuchType(name, catalog)
}

func noSuchType(name string, catalog *capacity.Catalog) string {
	return fmt.Sprintf("not an instance type of %s; the nearest name is %s", catalog.Region, capacity.Nearest(name, names(catalog.Types)))
}

func names(types []*capacity.InstanceType) []string {
	return lo.Map(types, func(t *capacity.InstanceType, _ int) string { return t.Name })
}

// TooFewError is an answer too small to use.
type TooFewError struct {
	// Argument is the one that set the minimum.
	Argument string
	Message  string
	Region   string
	// Considered is how many types the region has.
	Considered   int
	Rejected     []Rejection
	Explanations map[string]string
}

func (e *TooFewError) Error() string { return e.Message }
