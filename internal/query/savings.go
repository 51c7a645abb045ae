package query

// Savings asks what the groups and instances of some regions could save.
type Savings struct {
	RegionScope
	// Tags are those that an object must have.
	Tags map[string]string
}

// SavingsArguments is what ec2capacity_savings takes.
func SavingsArguments() Arguments[Savings] {
	type q = *Savings
	return Arguments[Savings]{arguments: under("", append(
		partOf(regionScopeArguments("those enabled in the account", "skipped_regions"), func(q q) *RegionScope { return &q.RegionScope }),
		argumentOf("tags", tagsToMatch, "Only groups and instances with all of these tags. The value `*` asks only for the key. Default: none.",
			func(q q) *map[string]string { return &q.Tags }),
	)...)}
}
