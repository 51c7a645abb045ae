package inventory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type typesByName = map[string]*capacity.InstanceType

type typeListings struct {
	typeNames once[[]string]
	// knownNames holds the names of the region's types, once some listing has given them.
	knownNames   atomic.Pointer[[]string]
	described    batches[*capacity.InstanceType]
	plainListing once[[]*capacity.InstanceType]
	types        once[[]*capacity.InstanceType]
}

var needTypes = Need{What: "instance types"}

func (r *Region) listTypeNames(ctx context.Context) ([]string, error) {
	names, err := listing(ctx, r, &r.typeNames, needTypes, (*awsapi.Client).InstanceTypeNames)
	if err == nil {
		r.knownNames.Store(&names)
	}
	return names, err
}

// Types describes all of the region's types, sorted by name. They come sooner than the rest of the catalog.
func (r *Region) Types(ctx context.Context) ([]*capacity.InstanceType, error) {
	return live(ctx, r, &r.types, struct{}{}, needTypes, func(ctx context.Context) ([]*capacity.InstanceType, error) {
		names, err := r.listTypeNames(ctx)
		if err != nil {
			return nil, err
		}
		return r.NamedTypes(ctx, names)
	})
}

// NamedTypes describes those of some types that the region has, sorted by name.
func (r *Region) NamedTypes(ctx context.Context, names []string) ([]*capacity.InstanceType, error) {
	described, err := r.describe(ctx, names, lo.FromPtr(r.knownNames.Load()))
	return sortedByName(described), err
}

func (r *Region) describe(ctx context.Context, names, rest []string) (typesByName, error) {
	return byName(ctx, r, &r.described, names, needTypes, batching[*capacity.InstanceType]{groupsOf(awsapi.TypesPerRequest), r.fetchTypes, rest})
}

// fetchTypes gets around a name that the region lacks, which fails its whole request. The plain listing
// is the last resort, since it is a dozen pages in a row. It is also all that a policy may allow.
func (r *Region) fetchTypes(ctx context.Context, names []string) (typesByName, error) {
	types, err := r.client.InstanceTypes(ctx, r.name, names...)
	if errors.Is(err, awsapi.ErrUnknownType) {
		if offered, unlisted := r.listTypeNames(ctx); unlisted == nil && !lo.Every(offered, names) {
			if names = lo.Intersect(offered, names); len(names) == 0 {
				return nil, nil
			}
			types, err = r.client.InstanceTypes(ctx, r.name, names...)
		}
	}
	if errors.Is(err, awsapi.ErrUnknownType) {
		types, err = r.plainListing.get(ctx, struct{}{}, func(ctx context.Context) ([]*capacity.InstanceType, error) {
			return r.client.InstanceTypes(ctx, r.name)
		})
	}
	return lo.KeyBy(types, func(t *capacity.InstanceType) string { return t.Name }), err
}

// describeInTurn makes one request at a time, for when many regions run side by side. Reading a reply takes megabytes.
func (r *Region) describeInTurn(ctx context.Context, names []string) (typesByName, error) {
	records := typesByName{}
	for turn := range slices.Chunk(names, awsapi.TypesPerRequest) {
		described, err := r.describe(ctx, turn, nil)
		if err != nil {
			return nil, err
		}
		maps.Copy(records, described)
	}
	return records, nil
}

// describeAnywhere returns a record of each type from whichever region was first to need it. If that one
// fails, or takes a quarter of the read's time, this region describes them itself: one region's fault stays its own.
func (r *Region) describeAnywhere(ctx context.Context, names []string) (typesByName, error) {
	// A deadline would be remembered as the fetch's failure. A cancellation ends only this wait.
	patient, giveUp := context.WithCancel(ctx)
	defer giveUp()
	if deadline, limited := ctx.Deadline(); limited {
		defer time.AfterFunc(time.Until(deadline)/4, giveUp).Stop()
	}
	shared, err := r.inventory.described.get(patient, names, batching[*capacity.InstanceType]{
		group: groupsOf(awsapi.TypesPerRequest),
		fetch: func(ctx context.Context, names []string) (typesByName, error) { return r.describe(ctx, names, nil) },
	})
	if err != nil {
		return r.describeInTurn(ctx, names)
	}
	return shared, nil
}

func sortedByName(types typesByName) []*capacity.InstanceType {
	return slices.SortedFunc(maps.Values(types), func(a, b *capacity.InstanceType) int { return strings.Compare(a.Name, b.Name) })
}
