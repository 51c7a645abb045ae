package acctest

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Equal reports how a value differs from the one wanted.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	// This is far quicker on large values, and nearly all are equal.
	if reflect.DeepEqual(got, want) {
		return
	}
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
