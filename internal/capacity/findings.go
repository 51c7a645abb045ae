package capacity

import (
	"fmt"
	"strings"

	"github.com/samber/lo"
)

// WarningKind says what a warning is about. Code tells warnings apart by their
// kind, and never by their text. Each package declares the kinds that it raises.
type WarningKind string

// Warning is something that the user should know, and that stops nothing.
type Warning struct {
	Kind WarningKind
	// Title names the object and the gist, since Terraform shows only one of the
	// warnings that share a title.
	Title  string
	Detail string
}

// Warn makes a warning of this kind.
func (k WarningKind) Warn(title, format string, values ...any) Warning {
	return Warning{Kind: k, Title: title, Detail: fmt.Sprintf(format, values...)}
}

// ArgumentError is an argument that the facts show to be wrong.
type ArgumentError struct {
	// Argument is a name, or a block and a name joined by a dot.
	Argument string
	Message  string
}

func (e *ArgumentError) Error() string { return e.Argument + ": " + e.Message }

// InvalidArgument makes an ArgumentError.
func InvalidArgument(argument, format string, values ...any) error {
	return &ArgumentError{Argument: argument, Message: fmt.Sprintf(format, values...)}
}

// Sentence turns the text of a Go error into a sentence. A first word that is a name keeps its case.
func Sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); !strings.ContainsAny(first, `._-:/"0123456789`) && first == strings.ToLower(first) {
		text = lo.Capitalize(first) + text[len(first):]
	}
	if strings.HasSuffix(text, "?") {
		return text
	}
	return strings.TrimSuffix(text, ".") + "."
}
