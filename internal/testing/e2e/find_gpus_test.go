//go:build e2e

package e2e

import (
	"regexp"
	"testing"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// The example makes no resource, so it needs no moto.
func TestFindGPUsExample(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t, awsfake.WithRealClock())
	fake.EnableOnly("eu-north-1", "eu-west-1", "us-east-1", "us-west-2")
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Region: "eu-north-1"})
	fake.Update("us-east-1", func(r *awsfake.Region) {
		r.SetSpotPrice("p5.48xlarge", "21")
		r.Scores[r.Name] = 2
	})
	fake.Update("us-west-2", func(r *awsfake.Region) {
		r.SetSpotPrice("p5.48xlarge", "18.5")
		r.Scores[r.Name] = 7
		start := time.Now().Truncate(24 * time.Hour).Add(3*24*time.Hour + 11*time.Hour + 30*time.Minute)
		r.Blocks.ForSale = []awsfake.Block{{InstanceType: "p5.48xlarge", Zone: "us-west-2b", Start: start, Price: "32"}}
	})
	w := newWorkspace(t)
	w.Env = append(w.Env, "AWS_ENDPOINT_URL="+fake.URL, "AWS_REGION="+acctest.Region, "AWS_ACCESS_KEY_ID="+accessKey, "AWS_SECRET_ACCESS_KEY="+secretKey)
	w.Copy(".", exampleFolder("find-gpus"))
	succeed(t, w, "init")

	for _, c := range []struct {
		variable string
		printed  []string
	}{
		{"instance_count=2", []string{
			`REGION +TYPE +CAPACITY +USD/HOUR +SPOT SCORE\s+us-west-2 +p5.48xlarge +spot +37.00 +7\s+us-east-1 +p5.48xlarge +spot +42.00 +2\n`,
			`us-west-2b +p5.48xlarge +2 .* 10752.00 +4.00000 +cb-`,
			`eu-north-1: AWS denied`,
			`eu-west-1: nothing matches`,
		}},
		{"gpus_per_instance=64", []string{`SPOT SCORE\s+Left out`, `us-east-1, us-west-2: nothing matches`}},
	} {
		out := succeed(t, w, "plan", "-input=false", "-var", c.variable)
		t.Log(out)
		for _, want := range c.printed {
			if !regexp.MustCompile(want).MatchString(out) {
				t.Errorf("with %s, the plan does not print %s", c.variable, want)
			}
		}
	}
}
