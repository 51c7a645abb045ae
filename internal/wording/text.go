package wording

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Visible spells out the characters that a terminal would obey, or that would reorder or break a line.
// It writes them as JSON and HCL do, so inside a string of either they keep their meaning.
func Visible(text string) string {
	if !strings.ContainsFunc(text, invisible) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if invisible(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func invisible(r rune) bool {
	return unicode.IsControl(r) || (r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// markup matches what Markdown could take for markup, a link or a mention. An underscore inside a word is none.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~#@$]|\\b_+|_+\\b|://|www\\.")

func markdownText(text string) string {
	return markup.ReplaceAllStringFunc(Visible(text), func(found string) string {
		if found == "www." {
			return `www\.`
		}
		return `\` + strings.Join(strings.Split(found, ""), `\`)
	})
}
