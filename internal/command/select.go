package command

import (
	"context"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/zclconf/go-cty/cty"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/question"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

type selector struct {
	*asker[query.Offerings, *engine.OfferingsAnswer]
}

func newSelect(env Environment) *cobra.Command {
	command := newCommand(&cobra.Command{
		Use:   "select",
		Short: "Find the cheapest instance types that meet your requirements",
		Long: `Find the instance types that meet your requirements, cheapest first.

The answer is that of the data source ec2capacity_offerings, and each of its flat arguments is a flag.
A list takes commas, or the flag again. --snapshot-file alone means --offline.`,
		Example: `  # With no AWS account
  ec2capacity select --offline --region us-east-1 --min-vcpus 8 --min-memory-gib 32

  # Graviton, with on-demand and spot prices side by side
  ec2capacity select --min-vcpus 8 --architectures arm64 --capacity-types on-demand,spot

  # What can stand in for a type, as a block for Terraform
  ec2capacity select --like m5.xlarge --output hcl`,
	}, nil)
	output := addOutput(command, "table", "json", "hcl")
	s := selector{newAsker(env, command, question.Offerings(), "region", "offline")}
	command.RunE = func(*cobra.Command, []string) error {
		// The provider warns of a file that it does not use. Nobody types one here unless they mean it to be.
		if flags := command.Flags(); flags.Changed("snapshot_file") && !flags.Changed("on_demand_prices") {
			s.imply("offline", query.Value{Flag: new(true)})
		}
		answer, err := s.ask()
		switch {
		case err != nil:
			return err
		case output.chosen == "json":
			return s.printJSON(answer)
		case output.chosen == "hcl":
			return s.print(s.block())
		}
		return s.printTable(answer)
	}
	return command
}

func (s selector) printTable(answer *engine.OfferingsAnswer) error {
	text := wording.Table(answer)
	for _, name := range answer.Query.Explain {
		text += name + ": " + respell(s.command, answer.Explanations[name]) + "\n"
	}
	if err := s.print(text); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.command.Context(), s.run.ReadTimeout)
	defer cancel()
	done := s.spin("Looking for cheaper kinds")
	hidden := engine.HiddenKinds(ctx, s.run.Inventory, s.run.DefaultRegion, answer)
	done()
	if s.command.Context().Err() != nil {
		return failure{errInterrupted}
	}
	return s.print(lo.Reduce(hidden, func(hints string, kind engine.Hidden, _ int) string {
		return hints + respell(s.command, wording.HiddenKind(kind, answer.Currency)) + "\n"
	}, ""))
}

// block returns the data source that asks the same question.
func (s selector) block() string {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("data", []string{"ec2capacity_offerings", "this"}).Body()
	if s.command.Flags().Changed("region") {
		body.SetAttributeValue("region", cty.StringVal(s.run.DefaultRegion))
	}
	for _, d := range s.question.Arguments.Declarations() {
		if value, given := s.arguments.given[d.Name]; given {
			body.SetAttributeValue(d.Name, hclValue(value))
		}
	}
	return string(file.Bytes())
}

func hclValue(v query.Value) cty.Value {
	switch {
	case v.Text != nil:
		return cty.StringVal(*v.Text)
	case v.Number != nil:
		return cty.NumberVal(v.Number)
	case v.Flag != nil:
		return cty.BoolVal(*v.Flag)
	case v.Fields != nil:
		return cty.ObjectVal(lo.MapValues(v.Fields, func(entry query.Value, _ string) cty.Value { return hclValue(entry) }))
	}
	return cty.TupleVal(lo.Map(v.List, func(entry query.Value, _ int) cty.Value { return hclValue(entry) }))
}
