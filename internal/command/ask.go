package command

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/question"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// asker is a command that asks one of the data sources' questions.
type asker[Query, Answer any] struct {
	Environment
	command   *cobra.Command
	question  *question.Question[Query, Answer]
	settings  *argumentFlags[query.Settings]
	arguments *argumentFlags[Query]
	// run is set by ask.
	run *engine.Run
}

// newAsker gives a command the flags of a question, and those of the named settings. Keys
// are never among them, since a command line is saved in history and seen by other users.
func newAsker[Query, Answer any](env Environment, command *cobra.Command, q *question.Question[Query, Answer], settings ...string) *asker[Query, Answer] {
	settings = append(settings, "profile", "snapshot_file", "on_demand_prices", "pricing_region", "read_timeout", "max_retries")
	groupHelp(command)
	return &asker[Query, Answer]{
		Environment: env, command: command, question: q,
		settings: addArguments(command, query.SettingsArguments(), settings...), arguments: addArguments(command, q.Arguments),
	}
}

// ask returns the answer, after it has printed the warnings.
func (a *asker[Query, Answer]) ask() (answer Answer, _ error) {
	settings, wrongSettings := a.settings.decode(a.command, a.Environment)
	q, wrongArguments := a.arguments.decode(a.command, a.Environment)
	if err := errors.Join(wrongSettings, wrongArguments); err != nil {
		return answer, err
	}
	ctx := a.command.Context()
	run, err := engine.Open(ctx, *settings, a.Version, a.Now)
	if err != nil {
		return answer, failure{fmt.Errorf("cannot load the AWS configuration: %w", err)}
	}
	if a.run = run; run.DefaultRegion == "" && !a.question.AcrossRegions {
		return answer, errors.New("there is no region: give --region, or set AWS_REGION")
	}
	done := a.spin("Reading")
	answer, err = a.question.Ask(ctx, run, run.DefaultRegion, q)
	done()
	if err != nil {
		err = explain(a.command, run.ReadTimeout, err)
		if _, wrongFlag := errors.AsType[flagError](err); !wrongFlag {
			err = failure{err}
		}
		return answer, err
	}
	for _, warning := range a.question.Warnings(answer) {
		a.warn(a.command, warning.Title, warning.Detail)
	}
	return answer, nil
}

// imply sets a setting that the user has not.
func (a *asker[Query, Answer]) imply(setting string, value query.Value) {
	if !a.command.Flags().Changed(setting) {
		a.settings.given[setting] = value
	}
}

func (a *asker[Query, Answer]) printJSON(answer Answer) error {
	results := jsontext.Value(a.question.JSON(a.run.DefaultRegion, answer))
	if err := results.Indent(jsontext.WithIndent("  ")); err != nil {
		return failure{err}
	}
	return a.print(string(results))
}

// print writes the answer to standard output, in lines that no terminal will take for commands.
func (e Environment) print(text string) error {
	out := bufio.NewWriter(e.Stdout)
	for line := range strings.Lines(text) {
		// Flush reports the first error.
		_, _ = fmt.Fprintln(out, wording.Visible(strings.TrimSuffix(line, "\n")))
	}
	if err := out.Flush(); err != nil {
		return failure{err}
	}
	return nil
}

func (e Environment) warn(command *cobra.Command, title, detail string) {
	e.say("Warning: %s\n%s\n", respell(command, title), respell(command, detail))
}

// flagError is a flag that only the facts could show to be wrong, such as a type that does not exist.
type flagError struct{ error }

// explain words an error of the engine for the command line.
func explain(command *cobra.Command, timeout time.Duration, err error) error {
	if command.Context().Err() != nil {
		return errInterrupted
	}
	face := wording.Face{ReadTimeout: timeout, HasFlag: func(argument string) bool { return command.Flags().Lookup(argument) != nil }}
	problem := face.Error(err)
	worded := fmt.Errorf("%s\n%s", respell(command, problem.Title), respell(command, problem.Detail))
	_, wrongArgument := errors.AsType[*capacity.ArgumentError](err)
	if _, unknownWord := errors.AsType[*engine.UnknownWordError](err); wrongArgument || unknownWord {
		return flagError{worded}
	}
	return worded
}
