package provider_test

import (
	"encoding/json"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func cpuPerformanceOf(run *acctest.Run, address string) map[string]json.Number {
	return acctest.Data[struct {
		Figures map[string]json.Number `json:"cpu_performance"`
	}](run, address).Figures
}

func TestAccCPUPerformance_ranksWeighsAndFilters(t *testing.T) {
	t.Parallel()
	fake := fakeWithTypes(t, "m5.xlarge", "m5a.xlarge", "m8a.xlarge", "t3.xlarge")
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		for name, price := range map[string]string{"t3.xlarge": "0.1", "m5a.xlarge": "0.182", "m5.xlarge": "0.192", "m8a.xlarge": "0.304"} {
			r.SetOnDemandPrice(name, price)
		}
	})
	run := acctest.New(t, acctest.Provider(fake)).Apply(`
data "ec2capacity_offerings" "price" {
  burstable = "included"
}
data "ec2capacity_offerings" "work" {
  burstable     = "included"
  capacity_unit = "vCPU equivalent"
  explain       = ["t3.xlarge"]
}
data "ec2capacity_offerings" "own" {
  burstable                 = "included"
  capacity_unit             = "vcpu_equivalent"
  target_capacity           = 24
  cpu_performance_by_family = { " M8A " = 1.5, t3 = 0.4, m5 = null }
}
data "ec2capacity_instance_types" "bounded" {
  burstable                 = "included"
  min_cpu_performance       = 1
  max_cpu_performance       = 3
  cpu_performance_by_family = { m5a = 3 }
}`).Quiet()

	acctest.Equal(t, "by price", run.Offerings("price").InstanceTypes, []string{"t3.xlarge", "m5a.xlarge", "m5.xlarge", "m8a.xlarge"})
	acctest.Equal(t, "figures", cpuPerformanceOf(run, "ec2capacity_offerings.price"),
		map[string]json.Number{"t3.xlarge": "", "m5a.xlarge": "0.91", "m5.xlarge": "1", "m8a.xlarge": "3.04"})

	weights := func(name string) []string {
		return lo.Map(run.Offerings(name).Overrides, func(o acctest.Row, _ int) string { return o.InstanceType + " " + o.Weight.String() })
	}
	work := run.Offerings("work")
	acctest.Equal(t, "by work", weights("work"), []string{"m8a.xlarge 12", "m5.xlarge 4", "m5a.xlarge 3"})
	acctest.Equal(t, "price per unit", work.Selected.PricePerUnit, "0.025")
	acctest.Equal(t, "why not t3", work.Explanations["t3.xlarge"], "rejected by cpu_performance_by_family: its family has no figure, which vcpu_equivalent needs")

	acctest.Equal(t, "by the user's figures", weights("own"), []string{"m5.xlarge 4", "m8a.xlarge 6", "m5a.xlarge 3", "t3.xlarge 1"})
	acctest.Equal(t, "cost of the target", run.Offerings("own").CostPerHour, "1.152")
	acctest.Equal(t, "bounded", cpuPerformanceOf(run, "ec2capacity_instance_types.bounded"), map[string]json.Number{"m5.xlarge": "1", "m5a.xlarge": "3"})
}

func TestAccCPUPerformance_mistakes(t *testing.T) {
	t.Parallel()
	workspace := acctest.New(t, acctest.Offline)
	workspace.Validate(`
data "ec2capacity_offerings" "it" {
  min_cpu_performance       = 2
  max_cpu_performance       = 1.5
  cpu_performance_by_family = { "m5.large" = 1, m6i = 0, m7i = 25000 }
}`).
		FailedWith("min_cpu_performance (2) is above max_cpu_performance (1.5)").
		FailedWith(`"m5.large" is not an instance family`).FailedWith("must be above 0").FailedWith("at most 100")
	workspace.Plan(`data "ec2capacity_offerings" "it" { cpu_performance_by_family = { m7i_flx = 1.4 } }`).
		Succeeded().Warned("Unknown instance family m7i-flx", "the nearest is m7i-flex")
}
