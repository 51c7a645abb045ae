package shortage

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// AWS's codes that have a scope.
const (
	codeNoStock         = "InsufficientInstanceCapacity"
	codeUnfulfillable   = "UnfulfillableCapacity"
	codeSpotNoStock     = "capacity-not-available"
	codeSpotOverbooked  = "capacity-oversubscribed"
	codeUnsupported     = "Unsupported"
	codeBadFleet        = "InvalidFleetConfiguration"
	codeVCPUQuota       = "VcpuLimitExceeded"
	codeSpotQuota       = "MaxSpotInstanceCountExceeded"
	codeNoSpotRole      = "AuthFailure.ServiceLinkedRoleCreationNotPermitted"
	codeSubnetFull      = "InsufficientFreeAddressesInSubnet"
	codeReservationFull = "ReservationCapacityExceeded"
)

var (
	// These codes may be about capacity, but have no scope that is safe to block.
	// A reclaimed spot instance is among them: it was no launch that failed.
	vagueCode = regexp.MustCompile(`^(?:Insufficient\w*Capacity\w*|MaxFleetCountExceeded|InstanceLimitExceeded|instance-\w+-no-capacity|` + CodeUnreadable + `)$`)
	vagueText = regexp.MustCompile(`(?i)capacity|quota|limit on the number`)
)

// finding is one failure, understood.
type finding struct {
	code string
	// scope is zero when the failure blocks nothing.
	scope         capacity.Scope
	aboutCapacity bool
}

func attribute(failure Failure) finding {
	read := readMessage(failure.Message)
	// CloudTrail says whose fault an error was.
	code := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(failure.Code), "Server."), "Client.")
	code = cmp.Or(code, read.code, read.implied)
	if code == "" && oneLine(failure.Message) == "" {
		code = CodeUnreadable
	}
	pool := read.over(failure.Pool)
	found := finding{code: code, aboutCapacity: true}
	switch code {
	case codeUnfulfillable, codeSpotNoStock, codeSpotOverbooked:
		pool.CapacityType = cmp.Or(pool.CapacityType, capacity.Spot)
		fallthrough
	case codeNoStock:
		if !failure.Confined && !read.confined && pool.CapacityType != capacity.Reserved {
			found.scope = poolScope(pool)
		}
	case codeUnsupported, codeBadFleet:
		// Both codes also refuse settings, which says nothing about the zone.
		if read.implied == codeUnsupported || (code == codeUnsupported && failure.Message == "") {
			pool.CapacityType = ""
			found.scope = poolScope(pool)
		} else {
			found.aboutCapacity = code == codeUnsupported
		}
	case codeSpotQuota:
		found.scope = quotaScope(pool.InstanceType, capacity.Spot)
	case codeVCPUQuota:
		found.scope = quotaScope(pool.InstanceType, pool.CapacityType)
	case codeNoSpotRole:
		// An on-demand launch can only have lacked the role of some other service.
		if cmp.Or(pool.CapacityType, capacity.Spot) == capacity.Spot {
			found.scope.CapacityType = capacity.Spot
		}
	case codeSubnetFull:
		found.scope.SubnetID = pool.SubnetID
	case codeReservationFull:
		found.scope.ReservationID = pool.ReservationID
	case "":
		found.aboutCapacity = vagueText.MatchString(oneLine(failure.Message))
	default:
		found.aboutCapacity = vagueCode.MatchString(code)
	}
	return found
}

// poolScope needs a type and a place. Stock belongs to a zone, so the subnet
// only stands in for a zone that is not known.
func poolScope(pool Pool) capacity.Scope {
	if pool.InstanceType == "" || (pool.Zone == "" && pool.SubnetID == "") {
		return capacity.Scope{}
	}
	scope := capacity.Scope{InstanceType: capacity.Pattern(pool.InstanceType), Zone: pool.Zone, CapacityType: pool.CapacityType}
	if pool.Zone == "" {
		scope.SubnetID = pool.SubnetID
	}
	return scope
}

func quotaScope(instanceType string, market capacity.Type) capacity.Scope {
	parts, _ := capacity.ParseName(instanceType)
	if parts.QuotaClass() == "" || (market != capacity.OnDemand && market != capacity.Spot) {
		return capacity.Scope{}
	}
	return capacity.Scope{InstanceType: capacity.Pattern(instanceType), QuotaClass: parts.QuotaClass(), CapacityType: market}
}
