package resolve

import (
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// wordsWithoutX86 holds the words of filters that no x86_64 type has. The default architecture would leave them nothing to match.
var wordsWithoutX86 = []struct {
	filter       string
	words        []string
	architecture capacity.Architecture
}{
	{query.FilterCPUManufacturers, []string{"apple"}, capacity.ARM64Mac},
	{query.FilterCPUManufacturers, []string{"aws", "apple"}, capacity.ARM64},
	{query.FilterAcceleratorNames, []string{"t4g"}, capacity.ARM64},
	{query.FilterCategories, []string{"a", "im", "is"}, capacity.ARM64},
}

// impliedArchitectures is x86_64, unless the arguments could then match nothing.
func (i intent) impliedArchitectures() []string {
	for _, without := range wordsWithoutX86 {
		if i.Has(without.filter) && lo.Every(without.words, i.Filters[without.filter].Words) {
			return []string{string(without.architecture)}
		}
	}
	if reserved := architecturesOf(i.reserved); len(reserved) == 1 && len(i.reserved) == len(i.Selectors) && slices.Equal(i.CapacityTypes, []capacity.Type{capacity.Reserved}) {
		return reserved
	}
	return []string{string(capacity.X8664)}
}

// reservedByID returns the type of each reservation that a selector gives by its ID. That names the type as
// plainly as allowed_instance_types does. Tags do not, since they can match another team's GPUs.
func reservedByID(q *query.Offerings, facts Facts) []*capacity.InstanceType {
	return lo.FilterMap(q.Selectors, func(selector query.ReservationSelector, _ int) (*capacity.InstanceType, bool) {
		reservation, _ := lo.Find(facts.Reservations, func(r *capacity.Reservation) bool { return r.ID == selector.ID })
		t := facts.Catalog.Type(lo.FromPtr(reservation).InstanceType)
		return t, t != nil
	})
}
