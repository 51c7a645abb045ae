package acctest

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Equal reports how a value differs from the one wanted.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
