package capacity

// QuotaClass is a group of families that share a vCPU quota.
type QuotaClass string

// Quota names one vCPU quota of a region.
type Quota struct {
	Class QuotaClass
	// Market is OnDemand or Spot.
	Market Type
}

// quotaClasses is keyed by whole categories, so that inf, trn, dl and hpc are
// not taken for i, t, d and h. Macs run on Dedicated Hosts and have no vCPU quota.
var quotaClasses = map[string]QuotaClass{
	"a": "standard", "c": "standard", "d": "standard", "h": "standard", "i": "standard",
	"im": "standard", "is": "standard", "m": "standard", "r": "standard", "t": "standard", "z": "standard",
	"g": "g-and-vt", "gr": "g-and-vt", "vt": "g-and-vt",
	"p": "p", "f": "f", "x": "x", "inf": "inf", "trn": "trn", "dl": "dl", "hpc": "hpc", "u": "high-memory",
}

// QuotaClass returns the class that the type counts against, or "" if unknown.
func (p NameParts) QuotaClass() QuotaClass { return quotaClasses[p.Category] }

// Quota returns the one that an offering's instances count against.
func (o *Offering) Quota() Quota {
	return Quota{Class: o.InstanceType.QuotaClass(), Market: o.CapacityType}
}
