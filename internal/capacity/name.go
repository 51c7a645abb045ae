package capacity

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ryanuber/go-glob"
	"github.com/samber/lo"
)

// NameParts is what the name of an instance type says. A zero field is one
// that the name does not give.
type NameParts struct {
	Family     string
	Size       string
	Category   string
	Generation int64
}

var (
	typeName = regexp.MustCompile(`^([a-z][a-z0-9-]*)\.([a-z0-9][a-z0-9-]*)$`)
	// The optional group skips the memory size in names such as u-6tb1.
	familyName = regexp.MustCompile(`^([a-z]+)(?:(?:-[0-9]+tb)?([0-9]+))?`)
)

// ParseName splits a lower-case name such as m5d.large. It reports false for
// text that is not shaped like the name of an instance type.
func ParseName(name string) (NameParts, bool) {
	halves := typeName.FindStringSubmatch(name)
	if halves == nil {
		return NameParts{}, false
	}
	family := familyName.FindStringSubmatch(halves[1])
	parts := NameParts{Family: halves[1], Size: halves[2], Category: family[1]}
	if generation, err := strconv.ParseInt(family[2], 10, 32); err == nil {
		parts.Generation = generation
	}
	return parts, true
}

// Pattern is the name of an instance type, in which * stands for any run of characters.
type Pattern string

// Matches reports whether the pattern covers a name. It never backtracks.
func (p Pattern) Matches(name string) bool { return glob.Glob(string(p), name) }

// NamesFamily reports whether the pattern spells out its family.
func (p Pattern) NamesFamily() bool {
	family, _, _ := strings.Cut(string(p), ".")
	return !strings.Contains(family, "*")
}

// AnyMatches reports whether one of the patterns covers a name.
func AnyMatches[P ~string](patterns []P, name string) bool {
	for _, pattern := range patterns {
		if Pattern(pattern).Matches(name) {
			return true
		}
	}
	return false
}

// Matching returns the types that one of the patterns covers, or all if there is
// no pattern. The types must be sorted by name, so that a pattern is tried only on
// those that start as it does.
func Matching(patterns []string, types []*InstanceType) []*InstanceType {
	if len(patterns) == 0 {
		return types
	}
	var matching []*InstanceType
	for _, pattern := range patterns {
		parts := strings.Split(pattern, "*")
		longest := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
		first, _ := slices.BinarySearchFunc(types, parts[0], func(t *InstanceType, start string) int { return strings.Compare(t.Name, start) })
		for _, t := range types[first:] {
			if !strings.HasPrefix(t.Name, parts[0]) {
				break
			}
			if strings.Contains(t.Name, longest) && Pattern(pattern).Matches(t.Name) {
				matching = append(matching, t)
			}
		}
	}
	return lo.Uniq(matching)
}

// NoSuchType says that the catalog lacks a type, in words that can follow "is".
func (c *Catalog) NoSuchType(name string) string {
	return fmt.Sprintf("not an instance type of %s; the nearest name is %s", c.Region, Nearest(name, Names(c.Types)))
}
