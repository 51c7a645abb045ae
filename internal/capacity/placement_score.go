package capacity

// ScoreUnit is what the target of a spot placement score is counted in.
type ScoreUnit string

// The units, as EC2 spells them.
const (
	ScoreInstances ScoreUnit = "units"
	ScoreVCPUs     ScoreUnit = "vcpu"
	ScoreMemoryMiB ScoreUnit = "memory-mib"
)

// EC2's limits on one request for scores.
const (
	MaxScoreTarget  = 2_000_000_000
	MaxScoreRegions = 10
)

// ScoreRequest is the spot request that EC2 is asked to rate.
type ScoreRequest struct {
	InstanceTypes []string
	Target        int64
	Unit          ScoreUnit
	// SingleZone rates each zone by itself, and not each region as a whole.
	SingleZone bool
}

// PlacementScore is how likely a spot request is to succeed in one place, from 1 to 10.
type PlacementScore struct {
	Region string
	// Zone is empty in a score of the whole region. EC2 gives only its ID.
	Zone  Zone
	Score int64
}
