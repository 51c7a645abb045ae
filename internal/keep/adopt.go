package keep

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// Adopted returns a request in which what is deployed stands in for each argument that the user left unset.
func (r *Request) Adopted(request rank.Request, d *Deployed) rank.Request {
	if !r.Adopt || d == nil || len(d.InstanceTypes) == 0 {
		return request
	}
	request.Adopted, request.AdoptedZone = d.InstanceTypes, d.Zone
	if request.LimitIsDefault && !r.OneOffering {
		request.Limit = max(len(d.InstanceTypes), request.LeastLength())
	}
	if request.Unit == "" && !request.Kubernetes.HasPods() {
		request.Weights = d.Weights
	}
	if len(request.CapacityTypes) == 0 && !request.Requires(node.LabelCapacityType) && !request.Wants(capacity.Reserved) {
		request.CapacityTypes = d.CapacityTypes()
		// Should the reservation end, its on-demand successor must meet the zone_match that it will be held to.
		request.FallsBackToOnDemand = slices.Contains(request.CapacityTypes, capacity.OnDemand)
	}
	if len(request.Selectors) == 0 && request.Wants(capacity.Reserved) && slices.Contains(d.CapacityTypes(), capacity.Reserved) {
		selector := filter.ReservationSelector{ID: d.ReservationID, GroupARN: d.ReservationGroupARN}
		if d.reservationType() != capacity.DefaultReservation {
			selector.Type = d.reservationType()
		}
		request.Selectors = []filter.ReservationSelector{selector}
	}
	if d.AMIType != "" {
		request.Criteria = withFamily(request.Criteria, node.FamilyOfAMIType(d.AMIType))
	}
	// Only sizing needs the disk. Without pods, adopting leaves the autoscaler's tags as they were.
	if request.Kubernetes.HasPods() {
		request.Kubernetes = new(*request.Kubernetes)
		request.Kubernetes.RootVolumeGiB = cmp.Or(request.Kubernetes.RootVolumeGiB, d.DataVolumeGiB)
	}
	return request
}

// AdoptedFrom adds to an adopted request what the object's reservation shows of its launches.
func AdoptedFrom(reservation *capacity.Reservation, request rank.Request) rank.Request {
	if request.Platform == "" && request.ImageID == "" && !request.Requires(node.LabelOS) && request.Kubernetes == nil {
		request.Platform = reservation.Platform
		if !slices.Contains(capacity.Platforms.Words, reservation.Platform) {
			// Such a platform has no prices, so nothing else could be ranked.
			request.CapacityTypes, request.FallsBackToOnDemand = []capacity.Type{capacity.Reserved}, false
		}
	}
	if !request.Requires(node.LabelTenancy) {
		request.Tenancy = cmp.Or(request.Tenancy, reservation.Tenancy)
	}
	request.PlacementGroupARN = cmp.Or(request.PlacementGroupARN, reservation.PlacementGroupARN)
	if reservation.State == "scheduled" {
		request.LaunchTime = cmp.Or(request.LaunchTime, reservation.Start)
	}
	return request
}

// withFamily adopts an AMI family, unless the user has named one or asked for the other operating system.
func withFamily(c filter.Criteria, family node.AMIFamily) filter.Criteria {
	system := lo.Ternary(family == node.Windows, capacity.Windows, capacity.Linux)
	askedForSystem := c.Platform != "" || c.Requires(node.LabelOS)
	if lo.FromPtr(c.Kubernetes).AMIFamily != "" || (askedForSystem && family != node.Custom && (c.PlatformFor(nil) == capacity.Windows) != (family == node.Windows)) {
		return c
	}
	if system == capacity.Windows && c.ImageID == "" {
		c.Platform = system
	}
	if c.Kubernetes != nil {
		c.Kubernetes = new(*c.Kubernetes)
		c.Kubernetes.AMIFamily = family
	}
	return c
}

// amiType returns the AMI type that a choice feeds a node group, or "" if that is null.
func (s *situation) amiType(c rank.Choice) string {
	k := c.Request().Kubernetes
	if k == nil || len(c.Types) == 0 {
		return ""
	}
	types := rank.InstanceTypes(c.Types)
	// Even without adopt, the deployed AMI type stands in where the types call for no single one, as on Windows.
	if own := node.EKSAMIType(k.AMIFamily, types); own != "" && !s.Adopt {
		return own
	}
	return node.AdoptedAMIType(k.AMIFamily, types, s.deployed.AMIType, s.deployed.typesIn(c.Catalog()))
}
