package capacity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestCheckBlockDuration(t *testing.T) {
	for hours, want := range map[int]string{
		24: "<nil>", 13 * 24: "<nil>", 14 * 24: "<nil>", 21 * 24: "<nil>", 182 * 24: "<nil>",
		0: "the shortest is 1d", 23: "the shortest is 1d", 36: "the nearest are 1d and 2d",
		15 * 24: "the nearest are 14d and 21d", 30 * 24: "the nearest are 28d and 35d", 189 * 24: "the longest is 182d",
	} {
		if got := fmt.Sprint(capacity.CheckBlockDuration(time.Duration(hours) * time.Hour)); !strings.HasSuffix(got, want) {
			t.Errorf("%d hours: got %q, want it to end in %q", hours, got, want)
		}
	}
}
