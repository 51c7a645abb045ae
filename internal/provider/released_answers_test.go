package provider_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

var recordAnswers = flag.Bool("record-answers", false, "rewrite "+releasedAnswers)

const (
	// releasedAnswers has a paragraph for each seed: its configuration, and then its answer.
	releasedAnswers = "testdata/answers.txt"
	releasedSeeds   = 600
)

// An upgrade must plan no change, so a result may change only where it was wrong. Warnings and explanations may be reworded.
func TestReleasedAnswers(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	zones := map[string][]string{}
	for _, region := range seededRegions {
		fake.Update(region, furnishSeededAccount)
		zones[region] = zoneIDs(fake.Region(region))
	}
	server := acctest.NewServer()
	schemas := lo.Must(server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})).DataSourceSchemas
	endpoints := lo.SliceToMap([]string{"ec2", "pricing", "eks", "autoscaling", "servicequotas", "savingsplans", "sts", "cloudtrail"}, func(service string) (string, string) { return service, fake.URL })
	endpoints["spot_advisor"] = fake.SpotAdvisorURL()
	settings := block{"access_key": "made-up", "secret_key": "made-up", "endpoints": endpoints}
	acctest.Equal(t, "diagnostics", len(lo.Must(server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: settings.wire()})).Diagnostics), 0)

	answers := lo.Times(releasedSeeds, func(seed int) string {
		dataSource, config := seededConfiguration(seed, zones)
		reply := lo.Must(server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{TypeName: dataSource, Config: config.wire()}))
		heading := fmt.Sprintf("%03d %s %s", seed, strings.TrimPrefix(dataSource, "ec2capacity_"), strings.ReplaceAll(string(config.wire().JSON), `"`, ""))
		return strings.Join(append([]string{heading}, answerLines(reply, schemas[dataSource].ValueType())...), "\n  ")
	})
	if *recordAnswers {
		lo.Must0(os.WriteFile(releasedAnswers, []byte(strings.Join(answers, "\n\n")+"\n"), 0o600))
	}
	recorded := strings.Split(strings.TrimSpace(string(lo.Must(os.ReadFile(releasedAnswers)))), "\n\n")
	acctest.Equal(t, "number of answers", len(answers), len(recorded))
	for i, pair := range lo.Zip2(answers, recorded) {
		acctest.Equal(t, fmt.Sprint("answer ", i), strings.Split(pair.A, "\n"), strings.Split(pair.B, "\n"))
	}
}

// answerLines prints the results that are neither null nor empty, and the diagnostics.
func answerLines(reply *tfprotov6.ReadDataSourceResponse, stateType tftypes.Type) (lines []string) {
	for _, d := range reply.Diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			cause, _, _ := strings.Cut(d.Detail, "\n")
			return []string{fmt.Sprintf("error on %s: %s: %s", strings.NewReplacer(`AttributeName("`, "", `")`, "").Replace(d.Attribute.String()), d.Summary, cause)}
		}
		lines = append(lines, "warning: "+d.Summary)
	}
	state := members(lo.Must(reply.State.Unmarshal(stateType)))
	add := func(name, text string) {
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, name+": "+text)
		}
	}
	for _, name := range strings.Fields(`keep_status potential_savings_percent instance_types usable_availability_zone_ids usable_subnet_ids cost_per_hour explanations`) {
		add(name, printValue(state[name]))
	}
	add("selected", printFields(state["selected"], "instance_type capacity_type capacity_reservation_id market_type eks_capacity_type availability_zone subnet_id price_per_hour available_instance_count"))
	add("weights", printRows(state["overrides"], "weighted_capacity"))
	add("allocation", printRows(state["allocation"], "instance_count instance_type availability_zone capacity_type capacity_reservation_id"))
	add("node", printFields(state["node"], "eks_ami_type max_pods allocatable"))
	add("effective prices", printRows(state["offerings"], "effective_price_per_hour"))
	if overrides := len(elements(state["fleet_overrides"])); overrides > 0 {
		add("fleet_overrides", fmt.Sprint(overrides))
	}
	add("rejected", printRows(state["rejected"], "count"))
	return lines
}

func members(value tftypes.Value) (fields map[string]tftypes.Value) {
	if !value.IsNull() {
		lo.Must0(value.As(&fields))
	}
	return fields
}

func elements(value tftypes.Value) (list []tftypes.Value) {
	if !value.IsNull() {
		lo.Must0(value.As(&list))
	}
	return list
}

func printFields(object tftypes.Value, names string) string {
	return strings.Join(lo.Compact(lo.Map(strings.Fields(names), func(name string, _ int) string { return printValue(members(object)[name]) })), " ")
}

func printRows(list tftypes.Value, names string) string {
	return strings.Join(lo.Compact(lo.Map(elements(list), func(row tftypes.Value, _ int) string { return printFields(row, names) })), ", ")
}

// printValue prints nothing for a null.
func printValue(value tftypes.Value) string {
	var (
		text   string
		number big.Float
	)
	switch {
	case value.IsNull():
		return ""
	case value.As(&text) == nil:
		return text
	case value.As(&number) == nil:
		return number.Text('g', 30)
	case value.Type().Is(tftypes.List{}):
		return strings.Join(lo.Map(elements(value), func(element tftypes.Value, _ int) string { return printValue(element) }), " ")
	}
	fields := members(value)
	return strings.Join(lo.Map(slices.Sorted(maps.Keys(fields)), func(name string, _ int) string { return name + " = " + printValue(fields[name]) }), "; ")
}

// block is a block of configuration, whose values are of any of Terraform's types.
type block map[string]any

func (b block) wire() *tfprotov6.DynamicValue {
	return &tfprotov6.DynamicValue{JSON: lo.Must(json.Marshal(b))}
}

// The state was written by the first release, from the configuration beside it.
func TestAccReleasedStatePlansNoChange(t *testing.T) {
	t.Parallel()
	workspace := acctest.New(t, acctest.Offline)
	workspace.Write("terraform.tfstate", string(lo.Must(os.ReadFile("testdata/state_0f3d28b.json"))))
	acctest.Equal(t, "changes", workspace.Plan(string(lo.Must(os.ReadFile("testdata/state_0f3d28b.tf")))).Succeeded().Changes, nil)
}
