package capacity

import "time"

// ReservationType tells ordinary reservations from those that must be asked for.
type ReservationType string

// The types of reservation.
const (
	DefaultReservation       ReservationType = "default"
	CapacityBlock            ReservationType = "capacity-block"
	InterruptibleReservation ReservationType = "interruptible"
)

// ReservationTypes reads a type of reservation.
var ReservationTypes = Vocabulary[ReservationType]{
	Words:   []ReservationType{DefaultReservation, CapacityBlock, InterruptibleReservation},
	Aliases: map[string]ReservationType{"interruptible-capacity-reservation": InterruptibleReservation},
}

// MatchCriteria says whether a launch has to name a reservation to use it.
type MatchCriteria string

// The match criteria.
const (
	Open     MatchCriteria = "open"
	Targeted MatchCriteria = "targeted"
)

// MatchCriteriaWords reads match criteria.
var MatchCriteriaWords = Vocabulary[MatchCriteria]{Words: []MatchCriteria{Open, Targeted}}

// Reservation is an EC2 capacity reservation, the account's own or one shared with it.
type Reservation struct {
	ID           string
	ARN          string
	OwnerID      string
	InstanceType string
	ZoneID       string
	// ZoneName is set only where EC2 gave no ZoneID.
	ZoneName  string
	Platform  Platform
	Tenancy   Tenancy
	Type      ReservationType
	Match     MatchCriteria
	State     string
	Total     int64
	Available int64
	// Requested is the size of a Capacity Block or a future-dated reservation that has
	// not begun, when Total and Available are both 0. It is 0 if EC2 does not give it.
	Requested int64
	// Start and End are zero when EC2 gives none.
	Start, End        time.Time
	PlacementGroupARN string
	OutpostARN        string
	// Unlaunchable is set on UltraServer blocks that take no launches.
	Unlaunchable bool
	Tags         map[string]string
	// GroupARNs holds the reservation groups that it is in, where those were looked up.
	GroupARNs []string
}
