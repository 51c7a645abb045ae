// Package command is what the provider's binary does when a person runs it.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// The exit statuses other than success.
const (
	exitFailure = 1
	exitUsage   = 2
)

// Environment is what a command takes from its process.
type Environment struct {
	Version        string
	Now            time.Time
	Stdout, Stderr io.Writer
}

// failure is an error that a command met after it accepted its flags. Any other error is a wrong command line.
type failure struct{ error }

var errInterrupted = errors.New("interrupted")

// Run carries out a command line, and returns the exit status.
func Run(ctx context.Context, args []string, env Environment) int {
	root := newRoot(env)
	// Given nil, cobra would read the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	ran, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	env.say("Error: %s", strings.TrimSpace(err.Error()))
	if _, accepted := errors.AsType[failure](err); accepted {
		return exitFailure
	}
	env.say("\nRun '%s --help' for usage.", ran.CommandPath())
	return exitUsage
}

func newRoot(env Environment) *cobra.Command {
	root := &cobra.Command{
		Use: "ec2capacity",
		Long: `Choose EC2 instance types, and find what an account could save. It never changes anything in AWS.

Credentials and the default region are found as the AWS CLI finds them. This program is also the
Terraform provider; with -debug alone, it serves the provider for a debugger.`,
		Example: `  # The cheapest types of 8 vCPUs, with no AWS account
  ec2capacity select --offline --region us-east-1 --min-vcpus 8

  # What could be swapped for something cheaper that is no worse
  ec2capacity savings --regions us-east-1,eu-west-1

  # Current prices for another region, with no AWS account
  ec2capacity snapshot --public --region eu-west-1 --out prices.json.gz`,
		Version:       env.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(newSelect(env), newSavings(env), newSnapshot(env))
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		if command.HasSubCommands() {
			// Cobra answers a wrong word, such as an unknown shell, with success unless the command can run.
			command.RunE = func(c *cobra.Command, _ []string) error { return c.Help() }
		}
	}
	return root
}

// newCommand completes a command that takes flags only. It accepts them as Terraform spells them too,
// and under the given other names.
func newCommand(command *cobra.Command, aliases map[string]string) *cobra.Command {
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.Args = func(_ *cobra.Command, words []string) error {
		if len(words) > 0 {
			return fmt.Errorf("%q belongs to no flag; separate the values of a list with commas, and turn a switch off with --flag=false", words[0])
		}
		return nil
	}
	command.Flags().SortFlags = false
	command.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = capacity.Kebab(name)
		if meant, ok := aliases[name]; ok {
			name = meant
		}
		return pflag.NormalizedName(name)
	})
	return command
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	typed := capacity.Kebab(unknown.GetSpecifiedName())
	var all, containing []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		all = append(all, flag.Name)
		if strings.Contains(flag.Name, typed) {
			containing = append(containing, flag.Name)
		}
	})
	if len(containing) == 0 || len(containing) > 4 {
		containing = []string{capacity.Nearest(typed, all)}
	}
	return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(containing, " or --"))
}

// offer has the shell complete a flag with these words.
func offer(command *cobra.Command, flag string, words func() []string) {
	// It fails only for a flag that does not exist, or that is registered twice.
	_ = command.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var offered []string
		for _, word := range words() {
			offered = append(offered, earlier+word)
		}
		return offered, cobra.ShellCompDirectiveNoFileComp
	})
}

func wordsOf[W ~string](vocabulary capacity.Vocabulary[W]) func() []string {
	return func() []string { return capacity.Strings(vocabulary.Words) }
}
