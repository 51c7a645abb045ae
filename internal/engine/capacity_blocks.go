package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// The kinds of warning about a search for Capacity Blocks.
const (
	BlocksNotSearched capacity.WarningKind = "blocks_not_searched"
	NoBlockTypes      capacity.WarningKind = "no_block_types"
)

// BlocksAnswer is what is for sale, and what could not be searched.
type BlocksAnswer struct {
	Blocks []rank.Block
	// Searched maps each region in which a search was answered to its types, sorted.
	Searched map[string][]string
	// Unknown maps a region, or a region and a type joined by a slash, to the reason.
	Unknown map[string]string
	// Skipped holds the regions that could not be read.
	Skipped []UnreadableRegion
	// NotEnabled holds the regions that the default leaves out. Nearly every account has some, so they would keep Unknown from ever being empty.
	NotEnabled []string
	// Currency is empty where nothing read says what it is.
	Currency string
	Warnings []capacity.Warning
}

// CapacityBlocks answers ec2capacity_capacity_blocks.
func CapacityBlocks(ctx context.Context, facts *inventory.Inventory, providerRegion string, q *query.Blocks) (*BlocksAnswer, error) {
	if facts.Offline() {
		return nil, &inventory.FetchError{Need: inventory.Need{What: inventory.BlockOfferings}, Region: providerRegion, Err: inventory.ErrOffline}
	}
	set, err := regionScope{q.RegionScope}.resolve(ctx, facts, providerRegion)
	if err != nil {
		return nil, err
	}
	terms, err := termsAt(set.home.Now(), q.BlockTerms)
	if err != nil {
		return nil, err
	}
	found, err := surveyRegions(ctx, set, q.SkipUnreadable, func(ctx context.Context, region string) (*regionBlocks, error) {
		return searchRegion(ctx, facts.Region(region), &q.Types, terms)
	})
	if err != nil {
		return nil, err
	}

	answer := &BlocksAnswer{Searched: map[string][]string{}, Unknown: map[string]string{}, Skipped: found.unreadable}
	if len(q.Regions) == 0 {
		answer.NotEnabled = set.passedOver
	} else {
		answer.Unknown = lo.SliceToMap(set.passedOver, func(region string) (string, string) { return region, NotEnabled })
	}
	for _, region := range slices.Sorted(maps.Keys(found.lacking)) {
		answer.Unknown[region] = found.lacking[region] + " names something that the region lacks"
		answer.Warnings = append(answer.Warnings, BlocksNotSearched.Warn("Could not search "+region+" for Blocks",
			"Some may be for sale there: %s. To search it, use filters that name nothing, such as min_gpus.", answer.Unknown[region]))
	}
	var warnings [][]capacity.Warning
	for _, in := range found.answers {
		answer.Blocks = append(answer.Blocks, in.answer.blocks...)
		if len(in.answer.searched) > 0 {
			answer.Searched[in.region] = in.answer.searched
		}
		for name, reason := range in.answer.unsearched {
			answer.Unknown[in.region+"/"+name] = reason
		}
		warnings = append(warnings, slices.Concat(in.answer.warnings, unsearchedWarnings(in.region, in.answer.unsearched)))
	}
	slices.SortFunc(answer.Blocks, rank.CompareBlocks)
	answer.Warnings = slices.Concat(set.warnings, answer.Warnings, mergeWarnings(warnings))
	if lo.EveryBy(found.answers, func(in inRegion[*regionBlocks]) bool { return len(in.answer.searched)+len(in.answer.unsearched) == 0 }) {
		answer.Warnings = append(answer.Warnings, NoBlockTypes.Warn("No matching type is sold as Capacity Blocks",
			"None of the types that pass the filters is sold as Blocks in the regions that were read. Only some P and Trn types are. Widen the filters or the regions."))
	}
	answer.Currency, err = oneCurrency(answer.Blocks, func(b rank.Block) (string, string) { return b.Region, b.Currency })
	answer.Currency = cmp.Or(answer.Currency, capacity.PartitionOf(set.home.Name()).Currency)
	return answer, err
}

// soonestBlock is less than the half hour in which AWS starts no Block, and more than a search takes.
const soonestBlock = 15 * time.Minute

// termsAt drops an earliest start that every Block meets. EC2 would refuse one in the past, and a fixed date gets there.
func termsAt(now time.Time, terms capacity.BlockTerms) (capacity.BlockTerms, error) {
	if terms.EarliestStart.Before(now.Add(soonestBlock)) {
		terms.EarliestStart = time.Time{}
	}
	if !terms.LatestEnd.IsZero() && !terms.FitsBetween(now, terms.LatestEnd) {
		return terms, capacity.InvalidArgument("latest_end", "No Block of that duration can end by %s, even if it starts today.", terms.LatestEnd.Format(time.RFC3339))
	}
	return terms, nil
}

// regionBlocks is the outcome of one region's searches.
type regionBlocks struct {
	blocks   []rank.Block
	searched []string
	// unsearched maps a type to the reason.
	unsearched map[string]string
	warnings   []capacity.Warning
}

// searchRegion takes one type after another, since the region's rate limit would queue them anyway.
func searchRegion(ctx context.Context, region *inventory.Region, q *query.Types, terms capacity.BlockTerms) (*regionBlocks, error) {
	criteria, shortlist, err := shortlistTypes(ctx, region, q, catalogFor(region, &query.Offerings{Types: *q}))
	if err != nil {
		return nil, err
	}
	found := &regionBlocks{unsearched: map[string]string{}, warnings: criteria.Warnings}
	// Once the region itself has refused, further searches would only be refused too.
	var refusal string
	for _, t := range lo.Filter(shortlist.Types, func(t *capacity.InstanceType, _ int) bool { return t.SoldAsBlock() }) {
		if refusal == "" {
			if refusal, err = found.search(ctx, region, t, terms); err != nil {
				return nil, err
			}
		}
		if refusal != "" {
			found.unsearched[t.Name] = refusal
		}
	}
	return found, nil
}

// search notes the outcome for one type. It returns a reason if the region refuses searches as such.
func (found *regionBlocks) search(ctx context.Context, region *inventory.Region, t *capacity.InstanceType, terms capacity.BlockTerms) (refusal string, err error) {
	offerings, err := region.BlockOfferings(ctx, t.Name, terms)
	if err == nil {
		found.searched = append(found.searched, t.Name)
		found.blocks = append(found.blocks, lo.Map(offerings, func(o capacity.BlockOffering, _ int) rank.Block { return rank.PriceBlock(o, t) })...)
		return "", nil
	}
	call, _ := errors.AsType[*awsapi.Error](err)
	switch awsapi.RefusalOf(err) {
	case awsapi.TypeWithoutBlocks:
		return "", nil
	case awsapi.BadBlockTerms:
		found.unsearched[t.Name] = "AWS refused the search (" + call.Message + ")"
		return "", nil
	case awsapi.BlockSearchLimit:
		return "AWS kept refusing the search as too frequent; the account may have no quota for Blocks there", nil
	case awsapi.RegionWithoutBlocks:
		return "the region does not know the search for Blocks", nil
	case awsapi.AccountUnverified:
		return "AWS has yet to verify the account for the region", nil
	case awsapi.BadBlockStart:
		return "", capacity.InvalidArgument("earliest_start", "%s", dateRefusal(call))
	case awsapi.BadBlockEnd:
		return "", capacity.InvalidArgument("latest_end", "%s", dateRefusal(call))
	}
	return "", err
}

func dateRefusal(call *awsapi.Error) string {
	return fmt.Sprintf("AWS refused the date in %s. Blocks start at most eight weeks ahead, and sooner for some accounts.\n\nCause: %s", call.Region, call.Message)
}

func unsearchedWarnings(region string, unsearched map[string]string) []capacity.Warning {
	if len(unsearched) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(unsearched))
	reasons := lo.Uniq(lo.Map(names, func(name string, _ int) string { return unsearched[name] }))
	return []capacity.Warning{BlocksNotSearched.Warn("Could not search "+region+" for Blocks of "+strings.Join(names, ", "),
		"Some may be for sale there: %s.", strings.Join(reasons, "; "))}
}
