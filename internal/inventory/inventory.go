// Package inventory is the per-run core that every data source shares. It
// fetches each fact at most once, only when a read needs it, and joins the facts
// into what the pure packages take. Whatever it returns is shared, and read-only.
package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// PriceSource is where on-demand prices come from.
type PriceSource string

// The price sources.
const (
	FromAPI      PriceSource = "api"
	FromSnapshot PriceSource = "snapshot"
)

// PriceSources reads a price source.
var PriceSources = capacity.Vocabulary[PriceSource]{Words: []PriceSource{FromAPI, FromSnapshot}}

// Options is one provider configuration.
type Options struct {
	// Client is nil when offline.
	Client *awsapi.Client
	// SnapshotFile replaces the built-in catalog.
	SnapshotFile string
	// OnDemandPrices is empty to let the partition decide.
	OnDemandPrices    PriceSource
	AllowedAccountIDs []string
	// Now is the run's one reading of the clock.
	Now time.Time
}

// Inventory is one run's view of one account.
type Inventory struct {
	options  Options
	snapshot func() (*snapshot.File, error)
	account  once[string]
	advisor  once[*awsapi.SpotAdvisor]
	// staleWarning lets only one read report old prices.
	staleWarning sync.Once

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
	// client is nil when offline.
	client *awsapi.Client
	now    time.Time

	recorded func() (*snapshot.Region, error)
	catalogListings
	priceListings
	deployedListings
	reservationListings
	quotaListings
	shortageListings
}

// Region returns the view of a region.
func (i *Inventory) Region(name string) *Region {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.regions[name] == nil {
		region := &Region{name: name, inventory: i, client: i.options.Client, now: i.options.Now}
		region.recorded = sync.OnceValues(func() (*snapshot.Region, error) {
			file, err := i.snapshot()
			if err != nil {
				return nil, err
			}
			return file.Region(name)
		})
		i.regions[name] = region
	}
	return i.regions[name]
}

func (r *Region) offline() bool { return r.client == nil }

// ErrOffline is the cause when a fact can come only from the account.
var ErrOffline = errors.New("the provider is offline")

// Need says what was being read, and for which argument.
type Need struct {
	What string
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

func (r *Region) failed(need Need, err error) error {
	if _, explained := errors.AsType[*FetchError](err); err == nil || explained {
		return err
	}
	return &FetchError{Need: need, Region: r.name, Err: err}
}

// live is the one way to a fact in the account.
func live[K comparable, V any](ctx context.Context, r *Region, m *memo[K, V], key K, need Need, fetch func(context.Context) (V, error)) (value V, err error) {
	if r.offline() {
		return value, r.failed(need, ErrOffline)
	}
	if err := r.checkAccount(ctx); err != nil {
		return value, r.failed(Need{What: "the account ID"}, err)
	}
	value, err = m.get(ctx, key, fetch)
	return value, r.failed(need, err)
}

// listing is live for a fact that the region alone identifies.
func listing[V any](ctx context.Context, r *Region, m *once[V], need Need, fetch func(*awsapi.Client, context.Context, string) (V, error)) (V, error) {
	return live(ctx, r, m, struct{}{}, need, func(ctx context.Context) (V, error) { return fetch(r.client, ctx, r.name) })
}

func (r *Region) checkAccount(ctx context.Context) error {
	allowed := r.inventory.options.AllowedAccountIDs
	if len(allowed) == 0 {
		return nil
	}
	id, err := r.inventory.account.get(ctx, struct{}{}, func(ctx context.Context) (string, error) { return r.client.AccountID(ctx, r.name) })
	if err == nil && !slices.Contains(allowed, id) {
		return fmt.Errorf("the credentials belong to account %s, and allowed_account_ids permits only %s", id, strings.Join(allowed, ", "))
	}
	return err
}

// task is one step of a read, which leaves its result in a variable of the caller's.
type task = func(context.Context) error

// together runs tasks side by side. A failure cancels only the tasks after its
// own, and the first in order counts: so the message does not depend on timing,
// and a catalog that other reads need is not thrown away half fetched.
func together(ctx context.Context, tasks ...task) error {
	var group sync.WaitGroup
	failures := make([]error, len(tasks))
	for i, run := range tasks {
		own := ctx
		later, cancel := context.WithCancel(own)
		defer cancel()
		ctx = later
		group.Go(func() {
			if failures[i] = run(own); failures[i] != nil {
				cancel()
			}
		})
	}
	group.Wait()
	return cmp.Or(failures...)
}

// into makes a task that stores what a look-up returns.
func into[V any](target *V, get func(context.Context) (V, error)) task {
	return func(ctx context.Context) (err error) {
		*target, err = get(ctx)
		return err
	}
}

// maxParallel keeps a fan of look-ups well inside AWS's request bursts.
const maxParallel = 10

// each looks up every key, a few at a time, and returns the results in the keys' order.
func each[K, V any](ctx context.Context, keys []K, get func(context.Context, K) (V, error)) ([]V, error) {
	values := make([]V, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for i, key := range keys {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				values[i], err = get(ctx, key)
			}
			return err
		})
	}
	return values, group.Wait()
}
