package wording

import (
	"fmt"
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
