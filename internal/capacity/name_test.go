package capacity_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

func builtInTypes(t *testing.T) []*capacity.InstanceType {
	t.Helper()
	file, err := snapshot.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	types, err := file.InstanceTypes()
	if err != nil || len(types) < 1000 {
		t.Fatalf("the built-in catalog has %d types: %v", len(types), err)
	}
	return types
}

func TestParseName(t *testing.T) {
	for name, want := range map[string]capacity.NameParts{
		"m5d.large":           {Family: "m5d", Size: "large", Category: "m", Generation: 5},
		"is4gen.medium":       {Family: "is4gen", Size: "medium", Category: "is", Generation: 4},
		"m7i-flex.large":      {Family: "m7i-flex", Size: "large", Category: "m", Generation: 7},
		"u-6tb1.56xlarge":     {Family: "u-6tb1", Size: "56xlarge", Category: "u", Generation: 1},
		"u7in-16tb.224xlarge": {Family: "u7in-16tb", Size: "224xlarge", Category: "u", Generation: 7},
		"p6-b200.48xlarge":    {Family: "p6-b200", Size: "48xlarge", Category: "p", Generation: 6},
		"c7i.metal-24xl":      {Family: "c7i", Size: "metal-24xl", Category: "c", Generation: 7},
		"mac2-m1ultra.metal":  {Family: "mac2-m1ultra", Size: "metal", Category: "mac", Generation: 2},
		"mac-m4.metal":        {Family: "mac-m4", Size: "metal", Category: "mac"},
		"m10g.large":          {Family: "m10g", Size: "large", Category: "m", Generation: 10},
		"m99999999999.large":  {Family: "m99999999999", Size: "large", Category: "m"},
	} {
		if got, ok := capacity.ParseName(name); !ok || got != want {
			t.Errorf("%s: got %+v, %t; want %+v", name, got, ok, want)
		}
	}
}

func TestParseNameRefuses(t *testing.T) {
	for _, text := range []string{"", ".", "m5", "m5.", ".large", "5m.large", "db.m5.large", "m5.*", "M5.large", " m5.large", "m5.large\n"} {
		if got, ok := capacity.ParseName(text); ok || got != (capacity.NameParts{}) {
			t.Errorf("%q: got %+v, %t", text, got, ok)
		}
	}
}

func TestEveryCatalogNameParses(t *testing.T) {
	for _, it := range builtInTypes(t) {
		parts, ok := capacity.ParseName(it.Name)
		if !ok || parts.Family+"."+parts.Size != it.Name || (parts.Generation == 0) != strings.HasPrefix(it.Name, "mac-") {
			t.Errorf("%s: got %+v, %t", it.Name, parts, ok)
		}
	}
}

func FuzzParseName(f *testing.F) {
	for _, seed := range []string{"m5.large", "u-6tb1.56xlarge", "mac-m4.metal", "p6-b200.48xlarge", "a.b.c", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		parts, ok := capacity.ParseName(name)
		if !ok {
			if parts != (capacity.NameParts{}) {
				t.Errorf("%q was refused, yet gave %+v", name, parts)
			}
			return
		}
		if parts.Family+"."+parts.Size != name || parts.Category == "" || !strings.HasPrefix(name, parts.Category) || parts.Generation < 0 {
			t.Errorf("%q gave %+v", name, parts)
		}
	})
}

func TestPatternMatches(t *testing.T) {
	for pattern, want := range map[capacity.Pattern]bool{
		"m5d.large": true, "m5d.*": true, "m5*": true, "*.large": true, "*": true, "m*d.*e": true, "m5d.large*": true,
		"m5.*": false, "m5d": false, "*.xlarge": false, "m5d?large": false, "m[45]d.large": false, "m5d.large*e": false, "": false,
	} {
		if got := pattern.Matches("m5d.large"); got != want {
			t.Errorf("%q: got %t", pattern, got)
		}
	}
	if !capacity.AnyMatches([]string{"c5.*", "m5d.*"}, "m5d.large") || capacity.AnyMatches([]string{"c5.*"}, "m5d.large") {
		t.Error("AnyMatches must hold exactly when one pattern matches")
	}
}

// A matcher that backtracks would not finish this.
func TestPatternWithManyStars(t *testing.T) {
	stars, name := strings.Repeat("a*", 500), strings.Repeat("a", 2000)
	if capacity.Pattern(stars+"b").Matches(name) || !capacity.Pattern(stars+"a").Matches(name) {
		t.Error("the last letter must decide the match")
	}
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[ab.*]{0,6}`).Draw(t, "pattern")
		name := rapid.StringMatching(`[ab.]{0,6}`).Draw(t, "name")
		want := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(name)
		if got := capacity.Pattern(pattern).Matches(name); got != want {
			t.Fatalf("%q on %q: got %t", pattern, name, got)
		}
	})
}

func TestPatternNamesFamily(t *testing.T) {
	for pattern, want := range map[capacity.Pattern]bool{"t4g.*": true, "m5.metal": true, "t*.micro": false, "m5*": false, "*": false} {
		if got := pattern.NamesFamily(); got != want {
			t.Errorf("%q: got %t", pattern, got)
		}
	}
}
