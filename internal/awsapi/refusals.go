package awsapi

import (
	"errors"
	"strings"

	"github.com/samber/lo"
)

// Refusal is a reason of its own for which EC2 gives no placement scores or Capacity Blocks.
type Refusal int

// The refusals.
const (
	NotRefused Refusal = iota
	// DailyScoreCap is the limit on new configurations that an account may have scored in 24 hours.
	DailyScoreCap
	// ScoreTargetCeiling is the limit on the target, which follows the account's recent use of spot.
	ScoreTargetCeiling
	// RegionWithoutScores is a region that gives no scores. Another can still rate it.
	RegionWithoutScores
	// TypeWithoutBlocks is a type that the region does not sell as Blocks.
	TypeWithoutBlocks
	// RegionWithoutBlocks is a region that does not know the search.
	RegionWithoutBlocks
	// AccountUnverified is an account that AWS has yet to clear for Blocks in the region.
	AccountUnverified
	// BlockSearchLimit is the search's own rate limit. It says nothing of what is for sale.
	BlockSearchLimit
	BadBlockStart
	BadBlockEnd
	// BadBlockTerms is any other value that the search does not take, such as too many instances or too late a start for the type.
	BadBlockTerms
)

// RefusalOf tells which refusal an error is.
func RefusalOf(err error) Refusal {
	failed, ok := errors.AsType[*Error](err)
	unsupported := hasCode(err, "InvalidAction", "UnsupportedOperation")
	switch {
	case !ok:
		return NotRefused
	// AWS documents these two with the suffix Exception, and sends them without it.
	case strings.HasPrefix(failed.code, "MaxConfigLimitExceeded"):
		return DailyScoreCap
	case strings.HasPrefix(failed.code, "TargetCapacityLimitExceeded"):
		return ScoreTargetCeiling
	case failed.Action == getScores && unsupported:
		return RegionWithoutScores
	case failed.Action != "ec2:"+searchBlocks:
		return NotRefused
	case failed.code == blockSearchLimitCode:
		return BlockSearchLimit
	case unsupported:
		return RegionWithoutBlocks
	case failed.code == "PendingVerification":
		return AccountUnverified
	case failed.code != "InvalidParameterValue":
		return NotRefused
	// The rest share one code, so only the message tells them apart.
	case strings.Contains(failed.Message, "is not supported for Capacity Blocks"):
		return TypeWithoutBlocks
	case strings.Contains(failed.Message, "date is not valid for "):
		return BadBlockTerms
	case strings.Contains(failed.Message, "start date is not valid"):
		return BadBlockStart
	case strings.Contains(failed.Message, "end date is not valid"):
		return BadBlockEnd
	}
	return BadBlockTerms
}

// UnscoredTypes returns those of a request's types for which EC2 refused to score it. Its message lists them in brackets.
func UnscoredTypes(err error, asked []string) []string {
	failed, ok := errors.AsType[*Error](err)
	if !ok || failed.Action != getScores || failed.code != "InvalidParameterValue" || !strings.Contains(failed.Message, "not valid") {
		return nil
	}
	_, listed, _ := strings.Cut(failed.Message, "[")
	listed, _, _ = strings.Cut(listed, "]")
	return lo.Intersect(asked, strings.Fields(strings.ReplaceAll(listed, ",", " ")))
}
