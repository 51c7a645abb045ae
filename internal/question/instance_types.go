package question

import (
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// InstanceTypes is ec2capacity_instance_types.
func InstanceTypes() *Question[query.Types, *choose.TypeList] {
	return &Question[query.Types, *choose.TypeList]{
		Name:        "instance_types",
		Description: "Lists the instance types that pass your filters. Finding none is not an error.",
		Arguments:   query.TypesArguments(),
		results:     typeListResults("sorted by name"),
		ask:         engine.InstanceTypes,
		Warnings:    func(list *choose.TypeList) []capacity.Warning { return list.Warnings },
	}
}
