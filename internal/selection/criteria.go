// Package selection decides: it filters instance types, ranks offerings, keeps
// what is deployed and allocates a target. It is pure, with no I/O and no clock,
// so the same facts always give the same answer.
package selection

import (
	"fmt"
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
	// Limit is the most types to return; 0 means all.
	Limit int
}

// Site is the facts that Criteria are judged against.
type Site struct {
	Catalog *capacity.Catalog
	// Subnets is needed only when the place speaks of subnets.
	Subnets []capacity.Subnet
	Image   *capacity.Image
	// Elsewhere is other regions' types, sorted by name. They tell a misspelt word from one that
	// only this region lacks, and are needed only when Request.HasUnknownWords.
	Elsewhere []*capacity.InstanceType
}

// ZoneMatch says in how many of the place's zones a type must be available.
type ZoneMatch string

// The zone matches.
const (
	AllZones ZoneMatch = "all"
	AnyZone  ZoneMatch = "any"
)

// ZoneMatches reads a zone match.
var ZoneMatches = capacity.Vocabulary[ZoneMatch]{Words: []ZoneMatch{AllZones, AnyZone}}

// ArgumentError is an argument that the facts show to be wrong.
type ArgumentError struct {
	// Argument is a name, or a block and a name joined by a dot.
	Argument string
	Message  string
}

func (e *ArgumentError) Error() string { return e.Argument + ": " + e.Message }

func argumentError(argument, format string, values ...any) error {
	return &ArgumentError{Argument: argument, Message: fmt.Sprintf(format, values...)}
}

// Warning is something that the user should know, and that stops nothing.
type Warning struct {
	Summary, Detail string
}

func (c *Criteria) has(filters ...string) bool {
	return slices.ContainsFunc(filters, func(name string) bool {
		_, set := c.Filters[name]
		return set
	})
}

func (c *Criteria) requires(key string) bool {
	return slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool { return r.Key == key })
}

// requiresValue reports whether a requirement asks for a label's value by name.
func (c *Criteria) requiresValue(key, value string) bool {
	return slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool {
		return r.Key == key && r.Operator == node.In && slices.Contains(r.Values, value)
	})
}

// allows reports whether every requirement on a label accepts a value.
func (c *Criteria) allows(key, value string) bool {
	return !slices.ContainsFunc(c.Requirements, func(r node.Requirement) bool {
		return r.Key == key && !r.Matches(map[string]string{key: value})
	})
}
