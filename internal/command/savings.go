package command

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/zclconf/go-cty/cty"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/question"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

func newSavings(env Environment) *cobra.Command {
	command := newCommand(&cobra.Command{
		Use:   "savings",
		Short: "Report what an account's groups and instances could save",
		Long: `Report what each Auto Scaling group, EKS node group and unmanaged running instance could save.

A suggestion is cheaper, no worse on any point, and able to launch the object. Leaving a Reserved
Instance or an EC2 Instance Savings Plan does not count as a saving. The report is at list prices, and
cannot see how much of an instance is used, a payer account's commitments, or private prices.`,
		Example: `  # Every region that is enabled
  ec2capacity savings

  # One team's, for a spreadsheet
  ec2capacity savings --regions us-east-1,eu-west-1 --tags team=search --output csv

  # A keep block for each object, to paste into Terraform
  ec2capacity savings --regions us-east-1 --output hcl`,
	}, map[string]string{"region": "regions", "tag": "tags"})
	output := addOutput(command, "table", "json", "csv", "markdown", "hcl")
	a := newAsker(env, command, question.Savings())
	command.RunE = func(*cobra.Command, []string) error {
		if command.Flags().Changed("snapshot_file") {
			a.imply("on_demand_prices", query.Value{Text: new(string(query.FromSnapshot))})
		}
		answer, err := a.ask()
		if err != nil {
			return err
		}
		switch output.chosen {
		case "json":
			return a.printJSON(answer)
		case "csv":
			return env.printCSV(answer)
		case "markdown":
			return env.print(wording.SavingsMarkdown(answer))
		case "hcl":
			return env.print(keepBlocks(answer))
		}
		return env.print(wording.SavingsTable(answer))
	}
	return command
}

// formula matches a cell that a spreadsheet would run. No amount is negative.
var formula = regexp.MustCompile(`^[\s\p{Zs}]*[-=+@－＝＋＠]`)

// printCSV leaves the totals to standard error, so that every row is an object.
func (e Environment) printCSV(answer *engine.SavingsAnswer) error {
	out := csv.NewWriter(e.Stdout)
	err := question.SavingsRows(answer, func(cells []string) error {
		return out.Write(lo.Map(cells, func(cell string, _ int) string {
			return lo.Ternary(formula.MatchString(cell), "'", "") + wording.Visible(cell)
		}))
	})
	out.Flush()
	if err := errors.Join(err, out.Error()); err != nil {
		return failure{err}
	}
	e.say("%s", strings.Join(wording.SavingsTotals(answer), "\n"))
	return nil
}

// keepBlocks has a data source for each object. Each holds its object as it is, so pasting them changes nothing.
func keepBlocks(answer *engine.SavingsAnswer) string {
	var out strings.Builder
	comment := func(format string, values ...any) {
		out.WriteString("# " + wording.Visible(fmt.Sprintf(format, values...)) + "\n")
	}
	for _, line := range wording.SavingsTotals(answer) {
		comment("%s", line)
	}
	labels := labeller{}
	for _, o := range answer.Objects {
		out.WriteString("\n")
		advice := lo.CoalesceOrEmpty(wording.SavingsNote(o.Verdict), "nothing to save")
		if s := o.Suggested; len(s.InstanceTypes) > 0 {
			advice = fmt.Sprintf("%s would save %s %s a month", strings.Join(s.InstanceTypes, ", "), wording.PerMonth(s.SavingPerHour).Decimal.StringFixed(2), answer.Currency)
		}
		comment("The %s %q in %s: %s.", o.Kind.Noun(), o.ID, o.Region, advice)
		switch {
		case o.Unreadable != nil:
			comment("keep cannot hold it as it is.")
		case o.Ambiguous:
			comment("keep finds an object by its name, so give it a name of its own, without a *.")
		default:
			out.Write(keepBlock(labels.next(o.Name), o))
		}
	}
	return out.String()
}

func keepBlock(label string, o *engine.SavingsObject) []byte {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("data", []string{"ec2capacity_offerings", label}).Body()
	body.SetAttributeValue("region", cty.StringVal(o.Region))
	body.AppendNewline()
	keep := body.AppendNewBlock("keep", nil).Body()
	if o.Kind == capacity.NodeGroupKind {
		keep.SetAttributeValue("cluster_name", cty.StringVal(o.Cluster))
	}
	keep.SetAttributeValue((&query.Keep{Kind: o.Kind}).Argument(), cty.StringVal(o.Name))
	if tag := o.OwnTag; tag.Key != "" {
		// Unquoted, a first key such as "for" would be read as an expression.
		keep.SetAttributeRaw("tags", hclwrite.TokensForObject([]hclwrite.ObjectAttrTokens{{
			Name: hclwrite.TokensForValue(cty.StringVal(tag.Key)), Value: hclwrite.TokensForValue(cty.StringVal(tag.Value)),
		}}))
	}
	if o.Repair != nil {
		keep.SetAttributeValue("on_repair", cty.StringVal(string(query.WarnOfRepair)))
	}
	if len(o.Suggested.InstanceTypes) > 0 {
		keep.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte("# To take the saving: switch_at_savings_percent = 0\n")}})
	}
	return file.Bytes()
}

// labeller makes Terraform's labels from names. It counts how often each has been asked for.
type labeller map[string]int

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

func (l labeller) next(name string) string {
	label := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(name), "_"), "_")
	if label == "" || label[0] <= '9' {
		label = strings.TrimSuffix("object_"+label, "_")
	}
	// No label has a hyphen of its own, so a numbered one is never taken.
	if l[label]++; l[label] > 1 {
		return fmt.Sprint(label, "-", l[label])
	}
	return label
}
