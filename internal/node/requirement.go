package node

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Operator is the way a requirement tests a label.
type Operator string

// The operators of a Karpenter NodePool.
const (
	In           Operator = "In"
	NotIn        Operator = "NotIn"
	Exists       Operator = "Exists"
	DoesNotExist Operator = "DoesNotExist"
	Gt           Operator = "Gt"
	Lt           Operator = "Lt"
	Gte          Operator = "Gte"
	Lte          Operator = "Lte"
)

// Operators reads an operator.
var Operators = capacity.Vocabulary[Operator]{
	Words:   []Operator{In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte, Lte},
	Aliases: map[string]Operator{"not_in": NotIn, "does_not_exist": DoesNotExist},
}

const maxMinValues = 50

// Requirement is a condition on one label.
type Requirement struct {
	Key      string
	Operator Operator
	Values   []string
	// MinValues is how many distinct values of the label the result must hold, or 0.
	MinValues int
}

// NewRequirement checks a requirement on a key from ParseLabelKey, and respells
// its values as labels have them.
func NewRequirement(key string, op Operator, values []string, minValues int) (Requirement, error) {
	kind, ok := labelKinds[key]
	if !ok {
		return Requirement{}, fmt.Errorf("%q is not a well-known label", key)
	}
	if err := op.checkOperands(key, len(values)); err != nil {
		return Requirement{}, err
	}
	r := Requirement{Key: key, Operator: op, MinValues: minValues}
	for _, text := range values {
		value, err := kind.parse(text)
		if err != nil {
			return Requirement{}, fmt.Errorf("values of %s: %w", key, err)
		}
		if !slices.Contains(r.Values, value) {
			r.Values = append(r.Values, value)
		}
	}
	if err := r.checkMinValues(); err != nil {
		return Requirement{}, err
	}
	return r, nil
}

func (op Operator) checkOperands(key string, values int) error {
	switch op {
	case In, NotIn:
		if values == 0 {
			return fmt.Errorf("operator %s needs at least one entry in values", op)
		}
	case Exists, DoesNotExist:
		if values > 0 {
			return fmt.Errorf("operator %s takes no values", op)
		}
	case Gt, Lt, Gte, Lte:
		if !labelKinds[key].numeric {
			return fmt.Errorf("operator %s compares numbers, and %s is not one; use In or NotIn", op, key)
		}
		if values != 1 {
			return fmt.Errorf("operator %s needs exactly one entry in values, not %d", op, values)
		}
	default:
		return fmt.Errorf("%q is not an operator", op)
	}
	return nil
}

// ErrMinValues starts each error that min_values is at fault for.
var ErrMinValues = errors.New("min_values")

func (r Requirement) checkMinValues() error {
	switch {
	case r.MinValues < 0 || r.MinValues > maxMinValues:
		return fmt.Errorf("%w must be from 1 to %d, not %d", ErrMinValues, maxMinValues, r.MinValues)
	case r.Operator == DoesNotExist && r.MinValues > 0:
		return fmt.Errorf("%w cannot be met with operator %s, which leaves no values", ErrMinValues, r.Operator)
	case r.Operator == In && r.MinValues > len(r.Values):
		return fmt.Errorf("%w is %d, but values lists only %d", ErrMinValues, r.MinValues, len(r.Values))
	}
	return nil
}

// Matches reports whether labels meet the requirement, MinValues aside. An
// absent label meets NotIn and DoesNotExist only.
func (r Requirement) Matches(labels map[string]string) bool {
	value, present := labels[r.Key]
	switch r.Operator {
	case In:
		return present && slices.Contains(r.Values, value)
	case NotIn:
		return !present || !slices.Contains(r.Values, value)
	case Exists:
		return present
	case DoesNotExist:
		return !present
	default:
		return present && len(r.Values) == 1 && r.Operator.compares(value, r.Values[0])
	}
}

func (op Operator) compares(value, bound string) bool {
	left, leftErr := strconv.ParseInt(value, 10, 64)
	right, rightErr := strconv.ParseInt(bound, 10, 64)
	if leftErr != nil || rightErr != nil {
		return false
	}
	switch cmp.Compare(left, right) {
	case -1:
		return op == Lt || op == Lte
	case 0:
		return op == Lte || op == Gte
	default:
		return op == Gt || op == Gte
	}
}

// String prints the requirement as key In [a, b].
func (r Requirement) String() string {
	text := r.Key + " " + string(r.Operator)
	if len(r.Values) == 0 {
		return text
	}
	values := lo.Map(r.Values, func(value string, _ int) string { return cmp.Or(value, `""`) })
	return text + " [" + strings.Join(values, ", ") + "]"
}
