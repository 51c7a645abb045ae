package acctest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Run is what one command of the CLI did.
type Run struct {
	Failed           bool
	Errors, Warnings []Diagnostic
	// Changes lists the resources that a plan would change, as "action address".
	Changes        []string
	Stdout, Stderr string
	// State is the state file afterwards.
	State []byte
	tb    testing.TB
}

// Diagnostic is an error or a warning.
type Diagnostic struct {
	Severity, Summary, Detail string
	// Address is the data source's, where the CLI gives it.
	Address string
	// Snippet's Code is the line of configuration that it points at.
	Snippet struct{ Code string }
}

func (d Diagnostic) String() string {
	return fmt.Sprintf("%s: %s\nat: %s %s\n%s\n", d.Severity, d.Summary, d.Address, strings.TrimSpace(d.Snippet.Code), d.Detail)
}

// event is a line of the CLI's JSON output, or the whole output of validate.
type event struct {
	Type        string
	Diagnostic  *Diagnostic
	Diagnostics []Diagnostic
	Change      struct {
		Action   string
		Resource struct{ Addr string }
	}
}

func (r *Run) note(e event) {
	if e.Diagnostic != nil {
		e.Diagnostics = append(e.Diagnostics, *e.Diagnostic)
	}
	for _, d := range e.Diagnostics {
		switch {
		case d.Severity == "error":
			r.Errors = append(r.Errors, d)
		case d.Summary != "Provider development overrides are in effect":
			r.Warnings = append(r.Warnings, d)
		}
	}
	if e.Type == "planned_change" {
		r.Changes = append(r.Changes, e.Change.Action+" "+e.Change.Resource.Addr)
	}
}

// Succeeded ends the test unless the command succeeded.
func (r *Run) Succeeded() *Run {
	r.tb.Helper()
	if r.Failed {
		r.tb.Fatalf("the command failed:\n%v%s", r.Errors, r.Stderr)
	}
	return r
}

// FailedWith checks that one error holds all of the fragments, in its summary,
// address, line of configuration or detail.
func (r *Run) FailedWith(fragments ...string) *Run {
	r.tb.Helper()
	if !r.Failed || !anyHolds(r.Errors, fragments) {
		r.tb.Errorf("want an error with %q, got:\n%v%s", fragments, r.Errors, r.Stderr)
	}
	return r
}

// Warned checks that one warning holds all of the fragments.
func (r *Run) Warned(fragments ...string) *Run {
	r.tb.Helper()
	if !anyHolds(r.Warnings, fragments) {
		r.tb.Errorf("want a warning with %q, got:\n%v", fragments, r.Warnings)
	}
	return r
}

// Quiet checks that the command succeeded without a warning.
func (r *Run) Quiet() *Run {
	r.tb.Helper()
	if len(r.Succeeded().Warnings) > 0 {
		r.tb.Errorf("want no warning, got:\n%v", r.Warnings)
	}
	return r
}

func anyHolds(diagnostics []Diagnostic, fragments []string) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool {
		return !slices.ContainsFunc(fragments, func(fragment string) bool { return !strings.Contains(d.String(), fragment) })
	})
}

type state struct {
	Outputs   map[string]struct{ Value json.RawMessage }
	Resources []struct {
		Type, Name string
		Instances  []struct{ Attributes json.RawMessage }
	}
}

// Data decodes the attributes of a data source, such as "ec2capacity_offerings.web", from the state.
func Data[T any](r *Run, address string) T {
	r.tb.Helper()
	for _, resource := range decode[state](r.tb, r.State).Resources {
		if resource.Type+"."+resource.Name == address {
			return decode[T](r.tb, resource.Instances[0].Attributes)
		}
	}
	r.tb.Fatalf("the state has no %s; errors: %v", address, r.Errors)
	panic("unreachable")
}

// Output decodes an output from the state.
func Output[T any](r *Run, name string) T {
	r.tb.Helper()
	return decode[T](r.tb, decode[state](r.tb, r.State).Outputs[name].Value)
}

func decode[T any](tb testing.TB, text []byte) (value T) {
	tb.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		tb.Fatalf("decoding %.200q: %v", text, err)
	}
	return value
}
