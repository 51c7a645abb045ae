package command

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// argumentFlags has a flag for each flat argument, and holds what they were given. Checking that is left to query.
type argumentFlags[Q any] struct {
	arguments query.Arguments[Q]
	given     map[string]query.Value
}

// headingAnnotation holds the heading under which the help lists a flag.
const headingAnnotation = "heading"

var placeholders = map[query.Form]string{
	query.TextForm: "text", query.NumberForm: "number", query.ListForm: "list", query.TextMapForm: "key=value", query.NumberMapForm: "key=number",
}

// addArguments gives flags to the named arguments or, if none is named, to all that are not blocks.
func addArguments[Q any](command *cobra.Command, arguments query.Arguments[Q], names ...string) *argumentFlags[Q] {
	a := &argumentFlags[Q]{arguments, map[string]query.Value{}}
	for _, d := range arguments.Declarations() {
		if d.Form == query.BlockForm || d.Form == query.BlocksForm || (len(names) > 0 && !slices.Contains(names, d.Name)) {
			continue
		}
		flag := command.Flags().VarPF(argumentFlag{d, a.given}, capacity.Kebab(d.Name), "", d.Description)
		flag.Annotations = map[string][]string{headingAnnotation: {d.Purpose}}
		if d.Form == query.FlagForm {
			flag.NoOptDefVal = "true"
			continue
		}
		offer(command, flag.Name, func() []string { return a.suggestions(d) })
	}
	return a
}

var quotedWord = regexp.MustCompile("`([a-z][a-z0-9_-]*)`")

// suggestions returns the values that the shell offers for an argument.
func (a *argumentFlags[Q]) suggestions(d query.Declaration) []string {
	switch d.Name {
	case "region", "regions", "pricing_region":
		return knownRegions()
	case "like", "explain", query.FilterAllowed, "excluded_instance_types":
		return knownTypes()
	}
	// Its text quotes the valid words, among others.
	return lo.Uniq(lo.FilterMap(quotedWord.FindAllStringSubmatch(d.Description, -1), func(match []string, _ int) (string, bool) {
		tried := map[string]query.Value{}
		err := argumentFlag{d, tried}.Set(match[1])
		_, problems := a.arguments.Decode(query.Value{Fields: tried})
		isName := slices.ContainsFunc(a.arguments.Declarations(), func(other query.Declaration) bool { return other.Name == match[1] })
		return match[1], err == nil && len(problems) == 0 && !isName
	}))
}

// decode returns the query, or all that is wrong with its flags.
func (a *argumentFlags[Q]) decode(command *cobra.Command, env Environment) (*Q, error) {
	q, problems := a.arguments.Decode(query.Value{Fields: a.given})
	var wrong []error
	for _, problem := range problems {
		if problem.Warning {
			env.warn(command, problem.Title, problem.Detail)
		} else {
			detail := strings.ReplaceAll(respell(command, problem.Detail), "use null", "omit the flag")
			wrong = append(wrong, fmt.Errorf("%s: %s", respell(command, problem.Title), detail))
		}
	}
	return q, errors.Join(wrong...)
}

// argumentFlag is the flag of one argument. A list or a map takes commas, and can be repeated.
type argumentFlag struct {
	query.Declaration
	given map[string]query.Value
}

func (argumentFlag) String() string { return "" }

func (f argumentFlag) Type() string { return placeholders[f.Form] }

func (f argumentFlag) Set(typed string) (err error) {
	value := f.given[f.Name]
	switch f.Form {
	case query.FlagForm:
		on, wrong := strconv.ParseBool(strings.ToLower(strings.TrimSpace(typed)))
		value.Flag, err = &on, lo.Ternary(wrong == nil, nil, errors.New("it must be true or false"))
	case query.NumberForm:
		value, err = numberValue(typed)
	case query.ListForm:
		// People paste lists from Terraform, with their brackets and quotes.
		entries := lo.Compact(lo.Map(strings.Split(typed, ","), func(entry string, _ int) string { return strings.Trim(entry, " \t\r\n[]\"") }))
		value.List = append(append([]query.Value{}, value.List...), lo.Map(entries, func(entry string, _ int) query.Value { return query.Value{Text: &entry} })...)
	case query.TextMapForm, query.NumberMapForm:
		value.Fields = lo.Assign(value.Fields)
		err = f.addPairs(typed, value.Fields)
	default:
		value.Text = &typed
	}
	f.given[f.Name] = value
	return err
}

// addPairs reads key=value, or several with commas. A comma belongs to the value unless a pair follows it.
func (f argumentFlag) addPairs(typed string, entries map[string]query.Value) (err error) {
	var pairs []string
	for part := range strings.SplitSeq(typed, ",") {
		if last := len(pairs) - 1; last >= 0 && !strings.Contains(part, "=") {
			pairs[last] += "," + part
		} else {
			pairs = append(pairs, strings.TrimLeft(part, " "))
		}
	}
	for _, pair := range pairs {
		key, text, paired := strings.Cut(pair, "=")
		switch {
		case !paired || key == "":
			return fmt.Errorf("it must be %s", f.Type())
		case lo.HasKey(entries, key):
			return fmt.Errorf("the key %q is given twice, and can have only one value", key)
		case f.Form == query.TextMapForm:
			entries[key] = query.Value{Text: &text}
		default:
			if entries[key], err = numberValue(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// terraformPrecision is that at which Terraform reads a number, so that both faces get the same one.
const terraformPrecision = 512

func numberValue(typed string) (query.Value, error) {
	number, err := capacity.ParseDecimal(strings.TrimSpace(typed))
	if err != nil {
		return query.Value{}, err
	}
	return query.Value{Number: new(big.Float).SetPrec(terraformPrecision).SetRat(number.Rat())}, nil
}

// outputFlag is --output, which takes one of some words. The first is the default.
type outputFlag struct {
	capacity.Vocabulary[string]
	chosen string
}

func addOutput(command *cobra.Command, formats ...string) *outputFlag {
	output := &outputFlag{capacity.Vocabulary[string]{Words: formats}, formats[0]}
	command.Flags().VarP(output, "output", "o", "What to print: "+strings.Join(formats, ", ")+".")
	offer(command, "output", wordsOf(output.Vocabulary))
	return output
}

func (o *outputFlag) String() string { return o.chosen }

func (*outputFlag) Type() string { return "format" }

func (o *outputFlag) Set(typed string) (err error) {
	o.chosen, err = o.Parse(typed)
	return err
}

var codeSpan = regexp.MustCompile("`[^`]*`")

// plainHelp turns the Markdown of an argument's text into that of a flag.
func plainHelp(command *cobra.Command, text string) string {
	return respell(command, codeSpan.ReplaceAllStringFunc(text, func(span string) string {
		code := strings.Trim(span, "`")
		if flag := command.Flags().Lookup(code); flag != nil && code == strings.ToLower(code) {
			return "--" + flag.Name
		}
		return code
	}))
}

// helpWidth is that at which the help wraps.
const helpWidth = 120

// groupHelp lists a command's flags under the headings of the manual, with the names in their texts spelt as flags.
func groupHelp(command *cobra.Command) {
	command.SetUsageFunc(func(*cobra.Command) error {
		groups := map[string]*pflag.FlagSet{}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			heading := lo.FirstOrEmpty(flag.Annotations[headingAnnotation])
			if groups[heading] == nil {
				groups[heading] = pflag.NewFlagSet(heading, pflag.ContinueOnError)
				groups[heading].SortFlags = false
			}
			shown := *flag
			shown.Usage, shown.NoOptDefVal = plainHelp(command, flag.Usage), ""
			groups[heading].AddFlag(&shown)
		})
		help := fmt.Sprintf("Usage:\n  %s\n\nExamples:\n%s\n", command.UseLine(), command.Example)
		for _, heading := range query.Purposes {
			if group := groups[heading]; group != nil {
				help += fmt.Sprintf("\n%s:\n%s", lo.CoalesceOrEmpty(heading, "Flags"), group.FlagUsagesWrapped(helpWidth))
			}
		}
		_, err := fmt.Fprint(command.OutOrStdout(), help)
		return err
	})
}
