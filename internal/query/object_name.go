package query

import (
	"regexp"
	"strings"

	"github.com/ryanuber/go-glob"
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
	return strings.HasPrefix(name, prefix) && PatternOf(name) == n
}

// PatternOf returns the name by which a configuration knows an object: its own, or its name_prefix and a *.
func PatternOf(name string) ObjectName {
	return ObjectName(generatedSuffix.ReplaceAllString(name, "*"))
}

// Names reports whether the block names an object. With tags to tell objects apart, a * is any text.
func (k *Keep) Names(name string) bool {
	if len(k.Tags) > 0 {
		return glob.Glob(string(k.Name), name)
	}
	return k.Name.Matches(name)
}
