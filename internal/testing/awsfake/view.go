package awsfake

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"
)

// view is a region between two changes, with what has been worked out from it.
type view struct {
	*Region
	seed      string
	listings  memo[listing]
	spotPools memo[[]spotPool]
	products  func() []*product
}

func (s *Server) newView(region *Region) *view {
	return &view{Region: region, seed: strconv.FormatUint(s.seed, 10), products: sync.OnceValue(func() []*product { return products(region) })}
}

// viewOf returns nil for a region that does not exist. The caller holds s.content.
func (s *Server) viewOf(name string) *view {
	return s.regions.get(name, func() *view {
		if !slices.Contains(knownRegions(), name) {
			return nil
		}
		if slices.Contains(s.startDisabled, name) {
			return s.newView(defaultRegion(name).disabled())
		}
		return s.newView(defaultRegion(name))
	})
}

// viewsInUse returns the regions that have been read or changed, sorted by name.
func (s *Server) viewsInUse() []*view {
	views := lo.Compact(s.regions.values())
	slices.SortFunc(views, func(a, b *view) int { return strings.Compare(a.Name, b.Name) })
	return views
}

// Region returns a copy of a region, for working out what a test should expect.
func (s *Server) Region(name string) *Region {
	s.content.RLock()
	defer s.content.RUnlock()
	return s.copyOf(name)
}

func (s *Server) copyOf(name string) *Region {
	if v := s.viewOf(name); v != nil {
		return v.clone()
	}
	return defaultRegion(name).clone()
}

// Update changes a region. The function must neither keep the region nor call
// the server. The catalog's regions and those of China exist from the start;
// any other comes into being here, with a borrowed list of types.
func (s *Server) Update(name string, change func(*Region)) {
	s.content.Lock()
	defer s.content.Unlock()
	region := s.copyOf(name)
	change(region)
	s.regions.set(name, s.newView(region))
	s.advice.clear()
}

// Shuffle changes the order of rows and of nested lists. The first seed is 0.
func (s *Server) Shuffle(seed uint64) {
	s.content.Lock()
	defer s.content.Unlock()
	s.seed = seed
	for _, v := range s.viewsInUse() {
		s.regions.set(v.Name, s.newView(v.Region))
	}
}

// shuffled returns the values in an order that depends only on their keys and the seed.
func shuffled[T any](v *view, values []T, key func(T) string) []T {
	ranks := lo.Map(values, func(value T, _ int) uint64 { return hash(v.seed, key(value)) })
	order := lo.Range(len(values))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(ranks[a], ranks[b]), a-b) })
	return lo.Map(order, func(i, _ int) T { return values[i] })
}

// hash is the source of everything that varies, and is the same in every run.
func hash(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

// pick returns a number from 0 to n-1.
func pick(n uint64, parts ...string) int64 { return int64(hash(parts...) % n) }

// memo computes the value for each key once. Its zero value is ready for use.
type memo[T any] struct {
	mu      sync.Mutex
	entries map[string]func() T
}

func (m *memo[T]) get(key string, compute func() T) T { return m.entry(key, compute, false)() }

func (m *memo[T]) set(key string, value T) { m.entry(key, func() T { return value }, true) }

func (m *memo[T]) entry(key string, compute func() T, replace bool) func() T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[string]func() T{}
	}
	if replace || m.entries[key] == nil {
		m.entries[key] = sync.OnceValue(compute)
	}
	return m.entries[key]
}

func (m *memo[T]) values() []T {
	m.mu.Lock()
	entries := lo.Values(m.entries)
	m.mu.Unlock()
	return lo.Map(entries, func(entry func() T, _ int) T { return entry() })
}

func (m *memo[T]) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
}
