// Package filter finds the instance types and reservations that some criteria
// allow, and counts what each criterion rejected. It is pure, with no I/O and no
// clock, and knows nothing of prices.
package filter

import (
	"cmp"
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// Criteria is what both selecting data sources ask of a type.
type Criteria struct {
	// Filters holds the filters that are set, by name.
	Filters      map[string]Value
	Like         string
	ImageID      string
	Requirements []node.Requirement
	Kubernetes   *Kubernetes
	Place        Place
	ZoneMatch    ZoneMatch
	Explain      []string
	// CPUPerformance holds the user's own figures.
	CPUPerformance capacity.CPUPerformance
	// Limit is the most types to return; 0 means all.
	Limit int
	// Platform and Tenancy are empty when unset.
	Platform capacity.Platform
	Tenancy  capacity.Tenancy

	// Adopted names the deployed types, whose architecture and kind stand in for the defaults.
	Adopted []string
	// AdoptedZone is the zone that the deployed object fixes, if any. It counts even if it is a Local Zone.
	AdoptedZone string
	// AcrossRegions is set when many regions are asked the same question.
	AcrossRegions bool
	// NeedsGPU is set when capacity is counted in GPUs.
	NeedsGPU bool
	// Mentions holds the names of types in other arguments, to check their spelling.
	Mentions []Mention
}

// Mention is the names of types in one argument.
type Mention struct {
	Argument string
	Names    []string
}

// Site is the facts that Criteria are judged against.
type Site struct {
	Catalog *capacity.Catalog
	// Subnets is needed only when the place speaks of subnets.
	Subnets []capacity.Subnet
	Image   *capacity.Image
	// Elsewhere is other regions' types, sorted by name. They tell a misspelt word from one that
	// only this region lacks, and are needed only when Criteria.HasUnknownWords.
	Elsewhere []*capacity.InstanceType
}

// ZoneMatch says in how many of the given zones a type must be available.
type ZoneMatch string

// The zone matches.
const (
	AllZones ZoneMatch = "all"
	AnyZone  ZoneMatch = "any"
)

// ZoneMatches reads a zone match.
var ZoneMatches = capacity.Vocabulary[ZoneMatch]{Words: []ZoneMatch{AllZones, AnyZone}}

func (c *Criteria) has(filters ...string) bool {
	return slices.ContainsFunc(filters, func(name string) bool {
		_, set := c.Filters[name]
		return set
	})
}

// Requires reports whether some requirement is about a label.
func (c *Criteria) Requires(key string) bool {
	return slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool { return r.Key == key })
}

// RequiresValue reports whether a requirement asks for a label's value by name.
func (c *Criteria) RequiresValue(key, value string) bool {
	return slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool {
		return r.Key == key && r.Operator == node.In && slices.Contains(r.Values, value)
	})
}

// Allows reports whether every requirement on a label accepts a value.
func (c *Criteria) Allows(key, value string) bool {
	return !slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool {
		return r.Key == key && !r.Matches(map[string]string{key: value})
	})
}

// PlatformFor returns the platform to price: the argument, else the image's,
// else Windows where Kubernetes settings ask for it, else Linux.
func (c *Criteria) PlatformFor(image *capacity.Image) capacity.Platform {
	switch {
	case c.Platform != "":
		return c.Platform
	case image != nil:
		return image.Platform
	case c.Kubernetes != nil && c.Kubernetes.AMIFamily == node.Windows, !c.Allows(node.LabelOS, "linux"):
		return capacity.Windows
	}
	return capacity.Linux
}

// TenancyInEffect returns the argument, else what the requirements leave.
func (c *Criteria) TenancyInEffect() capacity.Tenancy {
	if !c.Allows(node.LabelTenancy, string(capacity.DefaultTenancy)) {
		return cmp.Or(c.Tenancy, capacity.DedicatedTenancy)
	}
	return cmp.Or(c.Tenancy, capacity.DefaultTenancy)
}
