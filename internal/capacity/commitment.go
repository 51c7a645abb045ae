package capacity

import "time"

// CommitmentKind is a kind of commitment, in words for a message.
type CommitmentKind string

// The commitments that are bound to one family. A Compute Savings Plan follows any type, so it is none.
const (
	ReservedInstance       CommitmentKind = "Reserved Instance"
	EC2InstanceSavingsPlan CommitmentKind = "EC2 Instance Savings Plan"
)

// Commitment is on-demand use of a family in one region, which the account pays for whether it runs or not.
type Commitment struct {
	Family string
	Kind   CommitmentKind
	End    time.Time
}
