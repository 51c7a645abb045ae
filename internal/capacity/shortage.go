package capacity

// Scope is the capacity that a shortage covers. An empty field matches everything.
type Scope struct {
	InstanceType Pattern
	// QuotaClass, when set, replaces InstanceType: a quota stops every family in its class.
	QuotaClass QuotaClass
	// Zone is a name or an ID.
	Zone          string
	CapacityType  Type
	SubnetID      string
	ReservationID string
}

// Covers reports whether the scope includes an offering, launched in its SubnetID.
func (s Scope) Covers(o *Offering) bool {
	switch {
	case s.Zone != "" && !o.Zone.Is(s.Zone),
		s.CapacityType != "" && s.CapacityType != o.CapacityType,
		s.SubnetID != "" && s.SubnetID != o.SubnetID,
		s.ReservationID != "" && s.ReservationID != o.ReservationID():
		return false
	case s.QuotaClass != "":
		return s.QuotaClass == o.InstanceType.QuotaClass()
	}
	return s.InstanceType == "" || s.InstanceType.Matches(o.InstanceType.Name)
}
