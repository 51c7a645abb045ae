package choose

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// SubnetTooSmall is the kind of warning for a selected subnet without room for the target.
const SubnetTooSmall capacity.WarningKind = "subnet_too_small"

// subnetWarnings has none for an object that runs, since its instances have their addresses already.
func (c choice) subnetWarnings() []capacity.Warning {
	o := c.selected
	if o == nil || c.Deployed != nil || !o.Size.HasTarget {
		return nil
	}
	zone, found := lo.Find(c.zones.all, func(z *rank.Zone) bool { return z.ID == o.Zone.ID })
	if !found || zone.HasRoom(o.SubnetID, o.Size.Count) {
		return nil
	}
	return []capacity.Warning{SubnetTooSmall.Warn(fmt.Sprintf("Subnet %s has no room for %d instances", o.SubnetID, o.Size.Count),
		"It is the selected subnet, and no other that was given in %s has that many free addresses either. Add a larger subnet, or spread the instances over usable_subnet_ids.", o.Zone)}
}
