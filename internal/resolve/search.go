package resolve

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Identity is what tells one object from the others of its kind.
type Identity struct {
	// ID is needed only where two objects can share a name.
	ID, Name string
	Created  time.Time
	Tags     map[string]string
	// SubnetIDs is empty for an object that is not a group.
	SubnetIDs []string
}

// Search is how a keep block matched the objects that exist.
type Search struct {
	// Matches is newest first. Two exist while one replaces the other.
	Matches []Identity
	// PassedOver names those whose name matches, but whose tags or subnets do not. It is sorted.
	PassedOver []string
	// NearMisses holds what the user may have meant to type, sorted, if no name matches.
	NearMisses []query.ObjectName
}

// Find returns the objects that a keep block names. The subnets are those that the data source was given, if any.
func Find(k *query.Keep, objects []Identity, subnetIDs []string) (search Search) {
	// Staging and production can share a name_prefix, but rarely a subnet.
	bySubnet := len(k.Tags) == 0 && k.Name.IsPattern() && len(subnetIDs) > 0
	for _, o := range objects {
		switch {
		case o.Name == "" || !k.Names(o.Name):
		case !capacity.HasTags(o.Tags, k.Tags), bySubnet && len(o.SubnetIDs) > 0 && !lo.Some(subnetIDs, o.SubnetIDs):
			search.PassedOver = append(search.PassedOver, o.Name)
		default:
			search.Matches = append(search.Matches, o)
		}
	}
	// With tags, batch-* also matches groups made from the name_prefix batch-gpu-.
	// If a group was made from exactly this name_prefix, ignore those made from longer prefixes.
	if slices.ContainsFunc(search.Matches, func(o Identity) bool { return query.PatternOf(o.Name) == k.Name }) {
		search.Matches = slices.DeleteFunc(search.Matches, func(o Identity) bool { return query.PatternOf(o.Name).IsPattern() && query.PatternOf(o.Name) != k.Name })
	}
	slices.SortFunc(search.Matches, func(a, b Identity) int {
		return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.Name, a.Name), cmp.Compare(a.ID, b.ID))
	})
	search.PassedOver = slices.Compact(slices.Sorted(slices.Values(search.PassedOver)))
	if len(search.Matches)+len(search.PassedOver) == 0 {
		search.NearMisses = NearMisses(k, lo.Map(objects, func(o Identity, _ int) string { return o.Name }))
	}
	return search
}

// NearMisses returns the names that differ from keep's only in case, spaces,
// the * and its dash, a suffix of another form, or one letter.
func NearMisses(k *query.Keep, names []string) []query.ObjectName {
	stem := func(n query.ObjectName) string { return strings.Trim(strings.ToLower(string(n)), " \t\r\n*-_") }
	wanted := stem(k.Name)
	prefix, generated := strings.CutSuffix(string(k.Name), "*")
	near := lo.FilterMap(lo.Compact(lo.Uniq(names)), func(name string, _ int) (query.ObjectName, bool) {
		pattern := query.PatternOf(name)
		otherSuffix := generated && !pattern.IsPattern() && strings.HasPrefix(name, prefix)
		return pattern, pattern != k.Name && (otherSuffix || levenshtein.Distance(wanted, stem(pattern), oneEdit) <= 1)
	})
	return slices.Compact(slices.Sorted(slices.Values(near)))
}

// oneEdit stops counting once the distance is above one.
var oneEdit = levenshtein.NewParams().MaxCost(1)
