package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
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
	// Meant is an object that the user must have meant: its name differs only in case, spaces or the suffix of name_prefix, or its ID was given.
	Meant *Identity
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
		search.NearMisses = nearMisses(k, lo.Map(objects, func(o Identity, _ int) string { return o.Name }))
		meant := lo.Filter(objects, func(o Identity, _ int) bool {
			return capacity.HasTags(o.Tags, k.Tags) && lo.Contains(lo.Compact([]string{stem(query.PatternOf(o.Name)), o.ID}), stem(k.Name))
		})
		if len(meant) > 0 {
			search.Meant = new(slices.MinFunc(meant, func(a, b Identity) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) }))
		}
	}
	return search
}

func stem(n query.ObjectName) string { return strings.Trim(strings.ToLower(string(n)), " \t\r\n*-_") }

// nearMisses returns the names that differ from keep's only in case, spaces,
// the * and its dash, a suffix of another form, or one letter.
func nearMisses(k *query.Keep, names []string) []query.ObjectName {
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

// CheckFound refuses to choose afresh where a running object may have been missed: the name is a near
// miss, or the arguments say nothing of size, so that the smallest type there is would be chosen.
func CheckFound(q *query.Offerings, deployed *capacity.Deployed, search Search, region string) error {
	if q.Keep == nil || len(lo.FromPtr(deployed).InstanceTypes) > 0 {
		return nil
	}
	argument := "keep." + q.Keep.Argument()
	missing := lo.Ternary(deployed == nil, fmt.Sprintf("There is no %s in %s", q.Keep.Object(), region), fmt.Sprintf("The %s names no instance type", q.Keep.Object()))
	if meant := search.Meant; meant != nil && !q.Keep.Reselect {
		if meant.Name == "" {
			return capacity.InvalidArgument(argument, "%s. That is the ID of an instance, and %s takes its Name tag. Give it one.", missing, q.Keep.Argument())
		}
		return capacity.InvalidArgument(argument, "%s, but there is %q. Did you mean `%s`? If this is another object that is yet to be made, set reselect = true for one apply.",
			missing, meant.Name, query.PatternOf(meant.Name))
	}
	if statesSize(q) {
		return nil
	}
	var hint string
	if others := lo.Slice(slices.Concat(search.PassedOver, capacity.Strings(search.NearMisses)), 0, 5); len(others) > 0 {
		hint = " These come near, or lack the tags or subnets: " + strings.Join(others, ", ") + "."
	}
	return capacity.InvalidArgument(argument, "%s, and the block states no size to choose by.%s If it runs already, check the name, the region and the account. "+
		"If it is yet to be made, say what it needs: set min_vcpus and min_memory_gib, or like.", missing, hint)
}

// statesSize reports whether some argument keeps the choice from simply being the smallest type.
func statesSize(q *query.Offerings) bool {
	k := lo.FromPtr(q.Kubernetes)
	hasMinimum := func(measure string) bool { return q.Filters["min_"+measure].Number.IsPositive() }
	sizeMeasures := []string{"vcpus", "memory_gib", "local_storage_gb", "network_bandwidth_gbps", "ebs_bandwidth_mbps"}
	sizeLabels := []string{node.LabelInstanceType, node.LabelSize, node.LabelCPU, node.LabelMemory}
	return q.Like != "" || q.Has(query.FilterAllowed) || slices.ContainsFunc(sizeMeasures, hasMinimum) ||
		(intent{Offerings: q}).wantsAccelerators() || cmp.Or(q.Unit, query.PerInstance) != query.PerInstance || slices.ContainsFunc(sizeLabels, q.Requirements.Mention) ||
		k.HasPods() || k.MinPods > 0 || k.MinAllocatableCPU.IsPositive() || k.MinAllocatableMemoryGiB.IsPositive() ||
		len(q.Selectors) > 0 || slices.Equal(q.Wanted(), []capacity.Type{capacity.Reserved})
}
