package awsfake

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
)

type numberedPurchase struct {
	ReservedInstance
	id string
}

var reservedInstanceTable = table[numberedPurchase]{
	set:     "reservedInstancesSet",
	filters: filterSet[numberedPurchase]{fields: map[string]field[numberedPurchase]{"state": word(func(p numberedPurchase) string { return p.State })}},
	rows: func(c *call) ([]numberedPurchase, *refusal) {
		return lo.Map(c.view.ReservedInstances, func(r ReservedInstance, i int) numberedPurchase {
			r.State = cmp.Or(r.State, "active")
			return numberedPurchase{r, serialID(i)}
		}), nil
	},
	key: func(p numberedPurchase) string { return p.id },
	render: func(_ *call, p numberedPurchase) string {
		return text("reservedInstancesId", p.id) + text("instanceType", p.InstanceType) + text("state", p.State) + timestamp("end", p.End) +
			integer("instanceCount", 1) + text("scope", "Region") + text("instanceTenancy", "default") + text("productDescription", "Linux/UNIX")
	},
}

// describeSavingsPlans lists the plans of every region, one to a page, since AWS may send fewer than were asked for.
func describeSavingsPlans(c *call) (string, *refusal) {
	home := partitionOf(c.Region).name
	if (home != "aws" || c.Region != homeRegion) && !slices.Contains([]string{"aws-cn", "aws-iso-e", "aws-iso-f"}, home) {
		return "", c.invalid("Savings Plans are not served in %s.", c.Region)
	}
	var plans []object
	for _, v := range c.server.viewsInUse() {
		for i, plan := range v.SavingsPlans {
			if state := cmp.Or(plan.State, "active"); partitionOf(v.Name).name == home && listed(c.List("states"), state) {
				plans = append(plans, object{
					"savingsPlanId": v.Name + serialID(i), "state": state, "end": isoTime(plan.End), "ec2InstanceFamily": plan.Family,
					"savingsPlanType": lo.Ternary(plan.Family == "", "Compute", "EC2Instance"), "region": when(plan.Family != "", v.Name),
				}.compact())
			}
		}
	}
	// A view of its own keeps nothing, since a change to any region changes the listing.
	c.view = &view{}
	p, refused := c.page(pageSizes{least: 1, most: 1, usual: 1, lenient: true}, func() listing { return listOf(plans, object.String) })
	return p.json("savingsPlans", "nextToken"), refused
}
