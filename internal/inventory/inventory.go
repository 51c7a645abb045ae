// Package inventory holds the facts of one run. It fetches each at most once, and
// only when a read needs it. Whatever it returns is shared, and read-only.
package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// Options is one provider configuration.
type Options struct {
	// Client is nil when offline.
	Client *awsapi.Client
	// SnapshotFile replaces the built-in catalog.
	SnapshotFile string
	// OnDemandPrices is empty to let the partition decide.
	OnDemandPrices    query.PriceSource
	AllowedAccountIDs []string
	// Now is the time of an offline run. A client has a clock of its own.
	Now time.Time
}

// Inventory is one run's view of one account.
type Inventory struct {
	options  Options
	snapshot func() (*snapshot.File, error)
	account  once[string]
	advisor  once[*awsapi.SpotAdvisor]
	// described shares the hardware of types between regions.
	described batches[*capacity.InstanceType]

	mutex   sync.Mutex
	regions map[string]*Region
}

// New starts a run. It reads nothing yet.
func New(options Options) *Inventory {
	inventory := &Inventory{options: options, snapshot: snapshot.BuiltIn, regions: map[string]*Region{}}
	if options.SnapshotFile != "" {
		inventory.snapshot = sync.OnceValues(func() (*snapshot.File, error) { return snapshot.Open(options.SnapshotFile) })
	}
	return inventory
}

// Region is the run's view of one region.
type Region struct {
	name      string
	inventory *Inventory
	// client is nil when offline, which admit then reports.
	client *awsapi.Client
	// admit must pass before anything is asked of the account.
	admit func(context.Context, Need) error
	source
	onDemandSource

	catalogListings
	typeListings
	versionListings
	regionListings
	priceListings
	deployedListings
	launchListings
	commitmentListings
	reservationListings
	reservationGroupListings
	quotaListings
	shortageListings
}

// Region returns the view of a region.
func (i *Inventory) Region(name string) *Region {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.regions[name] == nil {
		region := &Region{name: name, inventory: i, client: i.options.Client}
		region.chooseSources()
		i.regions[name] = region
	}
	return i.regions[name]
}

// Name returns the region's name.
func (r *Region) Name() string { return r.name }

// ErrOffline is the cause when a fact can come only from the account.
var ErrOffline = errors.New("the provider is offline")

// Fact names something that can be read, in words that can follow "cannot read".
type Fact string

// Need says what was being read, and for which argument.
type Need struct {
	What Fact
	// Argument is a name, or a block and a name joined by a dot. It is empty
	// for what the data source always reads.
	Argument string
}

// FetchError is a fact that could not be had.
type FetchError struct {
	Need
	Region string
	Err    error
}

func (e *FetchError) Error() string {
	return fmt.Sprintf("reading %s in %s: %v", e.What, e.Region, e.Err)
}

func (e *FetchError) Unwrap() error { return e.Err }

// DeniedAction returns the IAM action that AWS denied, or "" for any other outcome.
// Savings Plans have no FIPS endpoint, which denies them just as surely.
func DeniedAction(err error) string {
	if call, ok := errors.AsType[*awsapi.Error](err); ok && (call.Failure == awsapi.Denied || (call.FIPS && call.Action == awsapi.SavingsPlansAction)) {
		return call.Action
	}
	return ""
}

func (r *Region) failed(need Need, err error) error {
	if _, explained := errors.AsType[*FetchError](err); err == nil || explained {
		return err
	}
	return &FetchError{Need: need, Region: r.name, Err: err}
}

// live is the one way to a fact in the account.
func live[K comparable, V any](ctx context.Context, r *Region, m *memo[K, V], key K, need Need, fetch func(context.Context) (V, error)) (value V, err error) {
	if err := r.admit(ctx, need); err != nil {
		return value, err
	}
	value, err = m.get(ctx, key, fetch)
	return value, r.failed(need, err)
}

// listing is live for a fact that the region alone identifies.
func listing[V any](ctx context.Context, r *Region, m *once[V], need Need, fetch func(*awsapi.Client, context.Context, string) (V, error)) (V, error) {
	return live(ctx, r, m, struct{}{}, need, func(ctx context.Context) (V, error) { return fetch(r.client, ctx, r.name) })
}

func (r *Region) checkAccount(ctx context.Context, _ Need) error {
	allowed := r.inventory.options.AllowedAccountIDs
	if len(allowed) == 0 {
		return nil
	}
	id, err := r.inventory.account.get(ctx, struct{}{}, func(ctx context.Context) (string, error) { return r.client.AccountID(ctx, r.name) })
	if err == nil && !slices.Contains(allowed, id) {
		err = fmt.Errorf("the credentials belong to account %s, and allowed_account_ids permits only %s", id, strings.Join(allowed, ", "))
	}
	return r.failed(Need{What: "the account ID"}, err)
}
