package provider_test

import (
	"crypto/sha256"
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

var (
	recordAnswers = flag.Bool("record-answers", false, "rewrite "+releasedAnswers)
	printAnswer   = flag.Int("print-answer", -1, "print the configuration and the whole answer of this `seed`")
)

const (
	// releasedAnswers has a line for each seed: the outcome, a digest of the results,
	// a digest of the prose, and the first types.
	releasedAnswers = "testdata/answers.txt"
	releasedSeeds   = 600
)

// releasedResults are the results that the recording covers. Later ones are left
// out, so that adding one changes no line.
var releasedResults = strings.Fields(`instance_types details node offerings selected overrides fleet_overrides
	usable_availability_zones usable_availability_zone_ids usable_subnet_ids allocation cost_per_hour currency
	on_demand_price_source snapshot_date keep_status potential_savings_percent`)

// proseResults may be reworded, which changes only the second digest.
var proseResults = []string{"summary", "rejected", "explanations"}

// An upgrade must plan no change, so the first three fields of a line may change only where the answer was wrong.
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
	endpoints := lo.SliceToMap([]string{"ec2", "pricing", "eks", "autoscaling", "servicequotas"}, func(service string) (string, string) { return service, fake.URL })
	endpoints["spot_advisor"] = fake.SpotAdvisorURL()
	settings := block{"access_key": "made-up", "secret_key": "made-up", "endpoints": endpoints}
	acctest.Equal(t, "diagnostics", len(lo.Must(server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: settings.wire()})).Diagnostics), 0)

	lines := lo.Times(releasedSeeds, func(seed int) string {
		dataSource, config := seededConfiguration(seed, zones)
		reply := lo.Must(server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{TypeName: dataSource, Config: config.wire()}))
		answer := readAnswer(reply, schemas[dataSource].ValueType())
		if seed == *printAnswer {
			t.Logf("%s\n%s\n%s", config.wire().JSON, answer.results, answer.prose)
		}
		return strings.TrimSpace(fmt.Sprintf("%03d %-8s %s %s %s", seed, answer.outcome, digest(answer.results), digest(answer.prose), answer.firstTypes))
	})
	if *recordAnswers {
		lo.Must0(os.WriteFile(releasedAnswers, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	}
	acctest.Equal(t, "answers (-print-answer shows one)", lines, strings.Split(strings.TrimSpace(string(lo.Must(os.ReadFile(releasedAnswers)))), "\n"))
}

type answer struct{ outcome, firstTypes, results, prose string }

func readAnswer(reply *tfprotov6.ReadDataSourceResponse, stateType tftypes.Type) answer {
	a := answer{outcome: "fresh"}
	for _, d := range reply.Diagnostics {
		a.prose += fmt.Sprintln(d.Severity, d.Summary, d.Detail)
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			a.outcome, a.results = "error", d.Attribute.String()
			return a
		}
	}
	var state map[string]tftypes.Value
	lo.Must0(lo.Must(reply.State.Unmarshal(stateType)).As(&state))
	lines := func(names []string) string {
		return strings.Join(lo.Map(names, func(name string, _ int) string { return name + " = " + printValue(state[name]) }), "\n")
	}
	a.results, a.prose = lines(releasedResults), a.prose+lines(proseResults)
	a.firstTypes = strings.Join(lo.Slice(strings.Fields(strings.Trim(printValue(state["instance_types"]), "[]")), 0, 3), " ")
	if status := state["keep_status"]; !status.IsNull() {
		a.outcome = printValue(status)
	}
	return a
}

func printValue(value tftypes.Value) string {
	var (
		text    string
		truth   bool
		number  big.Float
		list    []tftypes.Value
		members map[string]tftypes.Value
	)
	switch {
	case value.IsNull():
		return "null"
	case value.As(&text) == nil:
		return text
	case value.As(&truth) == nil:
		return fmt.Sprint(truth)
	case value.As(&number) == nil:
		return number.Text('g', 30)
	case value.As(&list) == nil:
		return fmt.Sprint(lo.Map(list, func(element tftypes.Value, _ int) string { return printValue(element) }))
	}
	lo.Must0(value.As(&members))
	return fmt.Sprint(lo.Map(slices.Sorted(maps.Keys(members)), func(name string, _ int) string { return name + ":" + printValue(members[name]) }))
}

func digest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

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
