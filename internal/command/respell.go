package command

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// mention matches quoted text, which is the user's own, or else a word that could be an argument's name, with the value that follows it.
var mention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|([\w./:-]+\w)(?: = (true|false|\d+|"[\w-]*"|\["[\w-]*"\]))?`)

// A name that is also a plain word, such as limit, counts as a name only beside one of these.
var (
	beforeName = regexp.MustCompile(`(?i)\b(set|remove|raise|lower|argument|invalid|use) $`)
	afterName  = regexp.MustCompile(`^(: | \(\d)`)
)

// respell turns the names of arguments in a text that both faces share into the command's flags.
func respell(command *cobra.Command, text string) string {
	var out strings.Builder
	done := 0
	for _, at := range mention.FindAllStringSubmatchIndex(text, -1) {
		if at[2] < 0 {
			continue
		}
		name, hasValue := text[at[2]:at[3]], at[4] >= 0
		flag := command.Flags().Lookup(name)
		if flag == nil || (flag.Name != name && !strings.Contains(name, "_")) || name != strings.ToLower(name) || strings.Contains(name, "-") {
			continue
		}
		if !hasValue && !strings.Contains(name, "_") && !beforeName.MatchString(text[max(0, at[0]-12):at[0]]) && !afterName.MatchString(text[at[1]:]) {
			continue
		}
		out.WriteString(text[done:at[0]] + "--" + flag.Name)
		if done = at[1]; hasValue && text[at[4]:at[5]] != "true" {
			separator := " "
			if flag.NoOptDefVal != "" {
				separator = "="
			}
			out.WriteString(separator + strings.Trim(text[at[4]:at[5]], `[]"`))
		}
	}
	return out.String() + text[done:]
}
