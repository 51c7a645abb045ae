package shortage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// The codes of AWS that can block capacity.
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

// Only failures that are known to be unrelated to capacity are left out of a
// report: a throttled or denied call, a dry run, and an ID that does not exist.
var (
	unrelatedCode = regexp.MustCompile(`^(?:RequestLimitExceeded|RequestThrottled|Throttling\w*|UnauthorizedOperation|AccessDenied\w*|AuthFailure|DryRunOperation|` +
		`Invalid(?:AMIID|Group|GroupId|KeyPair|LaunchTemplateId|LaunchTemplateName|Snapshot|SubnetID)\.(?:\w*NotFound\w*|Malformed\w*))$`)
	unrelatedText = regexp.MustCompile(`(?i)not authorized to|\brequest limit exceeded|\brate exceeded`)
)

// attribution is what one failure shows.
type attribution struct {
	code string
	// unrelated is set for a failure that a report leaves out.
	unrelated bool
	// scopes is empty when the failure blocks nothing.
	scopes []capacity.Scope
	lacks  lacking
	// candidates holds the specifications that could have made the launch.
	candidates Definition
}

// lacking marks the parts of a scope that neither the record nor the definition gives.
type lacking struct{ instanceType, market, place, reservation bool }

func (a attribution) neededTemplates() []capacity.TemplateRef {
	return lo.FilterMap(a.candidates, func(s Specification, _ int) (capacity.TemplateRef, bool) {
		return s.Template, s.templateMayGive(a.lacks)
	})
}

func attribute(failure Failure) attribution {
	message := parseMessage(failure.Message)
	found := attribution{code: codeOf(failure, message)}
	recorded := message.completedBy(failure.Pool)
	found.candidates = failure.Definition.narrowedTo(recorded)
	pool := found.candidates.complete(recorded)
	if slices.Contains(message.suggestedZones, pool.Zone) {
		pool.Zone, pool.SubnetID = "", ""
	}
	isolated := failure.Isolated || message.isolated || slices.ContainsFunc(found.candidates, func(s Specification) bool { return s.Isolated })

	switch cause := causeOf(found.code, message); {
	case unrelatedCode.MatchString(found.code), found.code == "" && unrelatedText.MatchString(oneLine(failure.Message)):
		found.unrelated = true
	case message.aboutRequest:
		// The pool that the record names may be healthy.
	case cause == codeNoStock, cause == codeUnfulfillable, cause == codeUnsupported:
		// Neither a placement group, dedicated hardware nor a reservation draws on the shared pool.
		if !isolated && pool.CapacityType != capacity.Reserved {
			found.scopes, found.lacks = poolScopes(pool, cause, message, found.candidates)
		}
	case cause == codeSpotQuota:
		pool.CapacityType = capacity.Spot
		found.scopes, found.lacks = quotaScopes(pool, found.candidates)
	case cause == codeVCPUQuota:
		found.scopes, found.lacks = quotaScopes(pool, found.candidates)
	case cause == codeNoSpotRole:
		// An on-demand launch can only have lacked the role of some other service.
		if cmp.Or(pool.CapacityType, capacity.Spot) == capacity.Spot {
			found.scopes = []capacity.Scope{{CapacityType: capacity.Spot}}
		}
		found.lacks.market = pool.CapacityType == ""
	case cause == codeSubnetFull:
		found.scopes, found.lacks.place = lo.Compact([]capacity.Scope{{SubnetID: pool.SubnetID}}), pool.SubnetID == ""
	case cause == codeReservationFull:
		found.scopes, found.lacks.reservation = lo.Compact([]capacity.Scope{{ReservationID: pool.ReservationID}}), pool.ReservationID == ""
	}
	return found
}

// codeOf returns the code to report: the record's, or else the one that the message gives.
func codeOf(failure Failure, message parsedMessage) string {
	code := cmp.Or(strings.TrimSpace(failure.Code), message.code, message.impliedCode)
	if code == "" && message.empty {
		return CodeUnreadable
	}
	// CloudTrail and termination reasons put whose fault it was before the code.
	return strings.TrimPrefix(strings.TrimPrefix(code, "Server."), "Client.")
}

// causeOf maps the codes that mean the same thing to one of them, and uses the
// message where a code has several meanings. It returns "" for a refused setting.
func causeOf(code string, message parsedMessage) string {
	switch code {
	case codeNoStock, codeUnfulfillable:
		return lo.Ternary(message.impliedCode == codeReservationFull, codeReservationFull, code)
	case codeSpotNoStock, codeSpotOverbooked:
		return codeUnfulfillable
	case codeUnsupported, codeBadFleet:
		notOffered := message.impliedCode == codeUnsupported || (code == codeUnsupported && message.empty)
		return lo.Ternary(notOffered, codeUnsupported, "")
	}
	return code
}

// poolScopes blocks a type in a zone. Capacity belongs to a zone, so a subnet
// only stands in for a zone that is not known.
func poolScopes(pool Pool, cause string, message parsedMessage, candidates Definition) ([]capacity.Scope, lacking) {
	lacks := lacking{instanceType: pool.InstanceType == "", market: pool.CapacityType == "", place: pool.Zone == "" && pool.SubnetID == ""}
	if lacks.instanceType || (lacks.place && !message.everyZone) {
		return nil, lacks
	}
	if cause == codeUnfulfillable {
		pool.CapacityType = cmp.Or(pool.CapacityType, capacity.Spot)
	}
	places := []Pool{pool}
	if lacks.place {
		// A pool without a place covers every zone.
		places = lo.CoalesceSliceOrEmpty(candidates.places(), places)
	}
	return lo.Map(places, func(place Pool, _ int) capacity.Scope {
		return capacity.Scope{
			InstanceType: capacity.Pattern(pool.InstanceType), CapacityType: pool.CapacityType,
			Zone: place.Zone, SubnetID: lo.Ternary(place.Zone == "", place.SubnetID, ""),
		}
	}), lacks
}

// quotaScopes blocks a quota class in one market. The class can be known when the type is not.
func quotaScopes(pool Pool, candidates Definition) ([]capacity.Scope, lacking) {
	class := quotaClassOf(pool.InstanceType)
	if pool.InstanceType == "" {
		class = candidates.quotaClass()
	}
	if class == "" || (pool.CapacityType != capacity.OnDemand && pool.CapacityType != capacity.Spot) {
		return nil, lacking{instanceType: class == "" && pool.InstanceType == "", market: pool.CapacityType == ""}
	}
	return []capacity.Scope{{InstanceType: capacity.Pattern(pool.InstanceType), QuotaClass: class, CapacityType: pool.CapacityType}}, lacking{}
}

func quotaClassOf(instanceType string) capacity.QuotaClass {
	parts, _ := capacity.ParseName(instanceType)
	return parts.QuotaClass()
}
