// Package capacity is the vocabulary that every other package shares: instance
// types, zones, prices, offerings and reservations.
package capacity

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/samber/lo"
)

// Vocabulary is a closed list of words, read the way people type them.
type Vocabulary[W ~string] struct {
	// Words holds the spellings that results use.
	Words []W
	// Aliases holds other accepted spellings.
	Aliases map[string]W
}

// Parse returns the word that text spells, or an error that lists the valid ones.
func (v Vocabulary[W]) Parse(text string) (W, error) {
	folded := Kebab(text)
	for _, word := range v.Words {
		if Kebab(string(word)) == folded {
			return word, nil
		}
	}
	for alias, word := range v.Aliases {
		if Kebab(alias) == folded {
			return word, nil
		}
	}
	return "", fmt.Errorf("%q is not one of: %s", text, strings.Join(Strings(v.Words), ", "))
}

// ParseOrKeep is for lists that AWS adds to: text that spells no word stays as it is.
func (v Vocabulary[W]) ParseOrKeep(text W) W {
	if word, err := v.Parse(string(text)); err == nil {
		return word
	}
	return text
}

// Untyped returns the same vocabulary over plain strings.
func (v Vocabulary[W]) Untyped() Vocabulary[string] {
	return Vocabulary[string]{
		Words:   Strings(v.Words),
		Aliases: lo.MapValues(v.Aliases, func(word W, _ string) string { return string(word) }),
	}
}

// Strings converts a list of typed words.
func Strings[W ~string](words []W) []string {
	return lo.Map(words, func(word W, _ int) string { return string(word) })
}

// Kebab lowers text and joins its words with hyphens, so that spellings which
// differ in case, spaces or underscores compare equal.
func Kebab(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(text), "_", " ")), "-")
}

// Nearest returns the candidate that needs the fewest edits to become text.
func Nearest(text string, candidates []string) string {
	// The distance is quadratic, and no name worth suggesting is this long.
	text = lo.Substring(text, 0, 128)
	best, bestDistance := "", 0
	for _, candidate := range candidates {
		if distance := levenshtein.Distance(text, candidate, nil); best == "" || distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Markdown lists the words for the manual.
func (v Vocabulary[W]) Markdown() string { return "`" + strings.Join(Strings(v.Words), "`, `") + "`" }
