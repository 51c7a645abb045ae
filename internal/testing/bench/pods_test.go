//go:build bench && unix

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
)

func (s *session) manyPods(b *testing.B) {
	const shapes = 50
	sized := func(name string, pods int) *plan {
		blocks := repeated(lo.Ternary(pods == 0, 0, shapes), func(i int) string {
			return fmt.Sprintf("pod {\n cpu = \"%dm\"\n memory = \"%dMi\"\n count = %d\n}", 50+17*i, 128+61*(i*7%shapes), pods/shapes)
		})
		return &plan{name: name, plugin: s.ours, rounds: 2 * manyRounds, config: fmt.Sprintf(`
		  provider "ec2capacity" {
		    offline = true
		    region  = %q
		  }
		  data "ec2capacity_offerings" "all" {
		    architectures = ["x86_64", "arm64"]
		    bare_metal    = "included"
		    burstable     = "included"
		    accelerated   = "included"
		    legacy        = "included"
		    kubernetes {
		      %s
		    }
		  }`, region, blocks)}
	}
	floor, none := s.floor(), sized("Every type as a node, offline", 0)
	many, tenfold := sized("Same, with 100,000 pods of 50 shapes", 100_000), sized("Same, with ten times the pods", 1_000_000)
	s.race(b, floor, none, many, tenfold)
	if !strings.Contains(string(tenfold.state), "Nodes: ") {
		b.Fatal("the plan gave no node count")
	}
	s.report.atMost("100,000 pods: added time, over that of doing nothing", ratio(many.summary().elapsed-none.summary().elapsed, floor.summary().elapsed), 0.5)
	// Equal times differ by a few percent from run to run.
	s.report.atMost("Ten times the pods: time, over that of 100,000", ratio(tenfold.summary().elapsed, many.summary().elapsed), 1.05)
}
