package provider_test

import (
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestAccSpot_premium(t *testing.T) {
	t.Parallel()
	const spot = "capacity_types = [\"spot\"]\nlimit = 2\n"
	fake := pricedFake(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) { r.SetSpotPrice("m5.large", "0.047") })
	w := acctest.New(t, acctest.Provider(fake))
	bands := func(run *acctest.Run, name string) map[string]*int {
		return acctest.Data[struct {
			Bands map[string]*int `json:"spot_interruption_percent"`
		}](run, "ec2capacity_offerings."+name).Bands
	}

	run := w.Apply(offeringsByName(map[string]string{"by_price": spot, "on_demand": "spot_premium_percent = 10"})).Succeeded()
	acctest.Equal(t, "the bands without the argument", bands(run, "by_price"), nil)
	acctest.Equal(t, "the bands without spot", bands(run, "on_demand"), nil)
	acctest.Equal(t, "downloads that nothing needs", fake.Count(awsfake.SpotAdvisorAction), 0)

	run = w.Apply(offeringsByName(map[string]string{"shown": spot + "spot_premium_percent = 0", "paid": spot + "spot_premium_percent = 25\nmin_families = 2"})).Succeeded()
	acctest.Equal(t, "the bands at 0", bands(run, "shown"), map[string]*int{"c5.large": new(100), "r5.large": nil})
	acctest.Equal(t, "the bands at 25", bands(run, "paid"), map[string]*int{"c5.large": new(100), "m5.large": new(10)})
	if summary := run.Offerings("paid").Summary; !strings.Contains(summary, "INTERRUPTED") || !strings.Contains(summary, " 5-10% ") {
		t.Errorf("the summary is\n%s", summary)
	}

}
