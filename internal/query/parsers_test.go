package query

import (
	"strings"
	"testing"
	"time"
)

func TestDuration_refusesWhatCouldBeMonths(t *testing.T) {
	for _, text := range []string{"1M", "1.5 M", "1M15d"} {
		if got, err := durationUpTo(longestLookback)(text); err == nil || !strings.Contains(err.Error(), "months or minutes") {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	for text, want := range map[string]time.Duration{"1m": time.Minute, "1H30M": 90 * time.Minute, "1M30S": 90 * time.Second} {
		if got, err := durationUpTo(longestLookback)(text); got != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	if got, err := durationUpTo(time.Hour)("5M"); got != 5*time.Minute {
		t.Errorf("where no month fits, 5M gave %s, %v", got, err)
	}
}
