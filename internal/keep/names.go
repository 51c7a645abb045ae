package keep

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"
	"github.com/ryanuber/go-glob"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// ObjectName is a name, or a pattern with *.
type ObjectName string

// generatedSuffix is what Terraform appends to a name_prefix.
var generatedSuffix = regexp.MustCompile(`[0-9a-f]{26}$`)

// IsPattern reports whether the name has a *.
func (n ObjectName) IsPattern() bool { return strings.Contains(string(n), "*") }

// Matches reports whether an object has this name. A * matches only a generated
// suffix, so that web-* never adopts web-api's objects.
func (n ObjectName) Matches(name string) bool {
	prefix, generated := strings.CutSuffix(string(n), "*")
	if !generated {
		return name == prefix
	}
	return strings.HasPrefix(name, prefix) && patternOf(name) == n
}

// patternOf returns the name by which a configuration knows an object: its own, or its name_prefix and a *.
func patternOf(name string) ObjectName {
	return ObjectName(generatedSuffix.ReplaceAllString(name, "*"))
}

// Names reports whether the request names an object. With tags to tell objects apart, a * is any text.
func (r *Request) Names(name string) bool {
	if len(r.Tags) > 0 {
		return glob.Glob(string(r.Name), name)
	}
	return r.Name.Matches(name)
}

// Identity is what tells one object from the others of its kind.
type Identity struct {
	// ID is needed only where two objects can share a name.
	ID, Name string
	Created  time.Time
	Tags     map[string]string
	// SubnetIDs is empty for an object that is not a group.
	SubnetIDs []string
}

// Search is how a request matched the objects that exist.
type Search struct {
	// Matches is newest first. Two exist while one replaces the other.
	Matches []Identity
	// PassedOver names those whose name matches, but whose tags or subnets do not. It is sorted.
	PassedOver []string
	// NearMisses holds what the user may have meant to type, sorted, if no name matches.
	NearMisses []ObjectName
}

// Found is the outcome of looking an object up.
type Found struct {
	// Deployed is nil if there is no such object.
	Deployed *Deployed
	Search
}

// Search finds the objects that the request names. The subnets are those that the data source was given, if any.
func (r *Request) Search(objects []Identity, subnetIDs []string) (search Search) {
	// Staging and production can share a name_prefix, but rarely a subnet.
	bySubnet := len(r.Tags) == 0 && r.Name.IsPattern() && len(subnetIDs) > 0
	for _, o := range objects {
		switch {
		case o.Name == "" || !r.Names(o.Name):
		case !capacity.HasTags(o.Tags, r.Tags), bySubnet && len(o.SubnetIDs) > 0 && !lo.Some(subnetIDs, o.SubnetIDs):
			search.PassedOver = append(search.PassedOver, o.Name)
		default:
			search.Matches = append(search.Matches, o)
		}
	}
	// With tags, batch-* also matches what the name_prefix batch-gpu- made. Beside the group of batch-, that is a sibling and no successor.
	if slices.ContainsFunc(search.Matches, func(o Identity) bool { return patternOf(o.Name) == r.Name }) {
		search.Matches = slices.DeleteFunc(search.Matches, func(o Identity) bool { return patternOf(o.Name).IsPattern() && patternOf(o.Name) != r.Name })
	}
	slices.SortFunc(search.Matches, func(a, b Identity) int {
		return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.Name, a.Name), cmp.Compare(a.ID, b.ID))
	})
	search.PassedOver = slices.Compact(slices.Sorted(slices.Values(search.PassedOver)))
	if len(search.Matches)+len(search.PassedOver) == 0 {
		search.NearMisses = r.NearMisses(lo.Map(objects, func(o Identity, _ int) string { return o.Name }))
	}
	return search
}

// NearMisses returns the names that differ from the request's only in case, spaces,
// the * and its dash, a suffix of another form, or one letter.
func (r *Request) NearMisses(names []string) []ObjectName {
	stem := func(n ObjectName) string { return strings.Trim(strings.ToLower(string(n)), " \t\r\n*-_") }
	wanted := stem(r.Name)
	prefix, generated := strings.CutSuffix(string(r.Name), "*")
	near := lo.FilterMap(lo.Compact(lo.Uniq(names)), func(name string, _ int) (ObjectName, bool) {
		pattern := patternOf(name)
		otherSuffix := generated && !pattern.IsPattern() && strings.HasPrefix(name, prefix)
		return pattern, pattern != r.Name && (otherSuffix || levenshtein.Distance(wanted, stem(pattern), oneEdit) <= 1)
	})
	return slices.Compact(slices.Sorted(slices.Values(near)))
}

// oneEdit stops counting once the distance is above one.
var oneEdit = levenshtein.NewParams().MaxCost(1)
