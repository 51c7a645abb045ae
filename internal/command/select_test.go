package command_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const offline = "select --offline --region us-east-1 "

// shop sells a few types at prices that are easy to check.
func shop(t *testing.T) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t, awsfake.WithRealClock())
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		prices := map[string][2]string{"m5.large": {"0.10", "0.03"}, "m6a.large": {"0.09", "0.04"}, "m7g.large": {"0.08", "0.05"}, "t3.large": {"0.07", "0.02"}}
		r.KeepTypes(lo.Keys(prices)...)
		for name, price := range prices {
			r.SetOnDemandPrice(name, price[0])
			r.SetSpotPrice(name, price[1])
		}
	})
	return fake
}

// squeezed checks standard output without the padding of its tables.
func (p *process) squeezed(fragments ...string) *process {
	p.t.Helper()
	return p.expect(0, regexp.MustCompile(` +`).ReplaceAllString(p.stdout.String(), " "), fragments)
}

// sameAsState checks that the JSON which a command printed has the results that a data source has.
func (p *process) sameAsState(applied *acctest.Run, address string, arguments []query.Declaration) {
	p.t.Helper()
	var printed map[string]any
	if err := json.Unmarshal(p.said(0).stdout.Bytes(), &printed); err != nil {
		p.t.Fatalf("%v in:\n%s", err, &p.stdout)
	}
	names := lo.Map(arguments, func(d query.Declaration, _ int) string { return d.Name })
	acctest.Equal(p.t, "the JSON", printed, lo.OmitByKeys(acctest.Data[map[string]any](applied, address), names))
}

func TestAccSelect_answersAsItsBlockDoes(t *testing.T) {
	t.Parallel()
	fake := shop(t)
	const odd = "a \"b\" ${c} %{d}, e\\f\n\u009b31m\u202e"
	fake.Update(acctest.Region, func(r *awsfake.Region) { r.Subnets[0].Tags = map[string]string{"team name": odd, "tier": "web"} })
	const line = "select --region US-East-1 --min_vcpus 2 --capacity-types spot --capacity-types On-Demand --max-price-per-hour 0.09 --check-quotas=false " +
		"--cpu-performance-by-family m5=1.5,m6a=2 --target-capacity 3 --explain m7g.large"
	more := []string{"--architectures", `["x86_64", "arm64"]`, "--subnet-tags", "tier=*,team name=" + odd, "--output"}
	block := run(t, fake, line, append(more, "hcl")...).printed(`data "ec2capacity_offerings" "this"`).stdout.String()
	applied := acctest.NewWithBinary(t, acctest.Provider(fake)).Apply(block).Quiet()
	acctest.Equal(t, "the types", applied.Offerings("this").InstanceTypes, []string{"m5.large", "m6a.large", "m7g.large"})
	run(t, fake, line, append(more, "JSON")...).sameAsState(applied, "ec2capacity_offerings.this", query.OfferingsArguments().Declarations())
}

func TestAccSelect_table(t *testing.T) {
	t.Parallel()
	fake := shop(t)
	both := run(t, fake, "select --capacity-types on-demand,spot --explain t3.large").squeezed(
		"CPU PERF", "ON-DEMAND USD/HOUR SPOT USD/HOUR\nm5.large 2 8 1.00 ", " 0.10000 0.03000\nm6a.large ", " 0.09000 0.04000\n",
		"t3.large: rejected by --burstable", "hides t3.large, which is cheaper at 0.02000 USD an hour. To see its kind, set --burstable included.")
	acctest.Equal(t, "Graviton, which is dearer as spot, is named", strings.Contains(both.stdout.String(), "m7g"), false)
	run(t, fake, "select").printed("hides m7g.large", "--architectures arm64")
	decided := run(t, fake, "select --burstable excluded --architectures x86_64").printed("m6a.large")
	acctest.Equal(t, "a kind that the user left out is named", strings.Contains(decided.stdout.String(), "hides"), false)
	acctest.Equal(t, "rows", strings.Count(run(t, nil, offline+"--limit 30").printed().stdout.String(), " on-demand "), 30)
}

func TestAccSelect_hasAFlagForEachFlatArgument(t *testing.T) {
	t.Parallel()
	help := run(t, nil, "select --help").printed("Size:", "--profile", "--offline", "--snapshot-file").stdout.String()
	for _, d := range query.OfferingsArguments().Declarations() {
		acctest.Equal(t, "a flag for "+d.Name, strings.Contains(help, "\n      --"+capacity.Kebab(d.Name)+" "), d.Nested == nil)
	}
	acctest.Equal(t, "the help has Markdown or a key", strings.Contains(help, "`") || strings.Contains(help, "--secret-key"), false)
	run(t, nil, "__complete select --burstable", "").printed("included\nexcluded\nrequired\n:")
}

func TestAccSelect_errorsNameTheFlag(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{offline + "--min-vcpus 8 --max-vcpus 4", 2, "--min-vcpus (8) is above --max-vcpus (4)"},
		{offline + "--min-instance-types 3 --limit 2", 2, "--min-instance-types (3) is above --limit (2)"},
		{offline + "--min-memory-gib 8GB", 2, `"--min-memory-gib" flag: "8GB" is not a decimal number`},
		{offline + "--min-vcpus 1e99999", 2, "--min-vcpus"},
		{offline + "--architectures min_vcpus", 2, `Invalid --architectures: "min_vcpus" is not one of`},
		{offline + "--architectures=", 2, "omit the flag"},
		{offline + "--subnet-tags web", 2, "it must be key=value"},
		{offline + "--subnet-tags a=1 --subnet-tags a=2", 2, "given twice"},
		{offline + "--like m5.xlarg", 2, "Invalid --like\nm5.xlarg is not"},
		{offline + "--vcpus 4", 2, "did you mean --min-vcpus or --max-vcpus?"},
		{offline + "--output yaml", 2, "table, json, hcl"},
		{offline + "--min-vcpus 9000", 1, " --min-vcpus: "},
		{offline + "--vpc-id vpc-0123", 1, "--vpc-id needs subnets"},
		{offline + "--capacity-types spot", 1, "ec2capacity snapshot --region us-east-1"},
		{"select --offline", 2, "give --region"},
		{"select --offline --region eu-west-1", 1, "ec2capacity snapshot --public --region eu-west-1"},
		{"select --region us-east-1", 1, "set --offline. `ec2capacity snapshot --public`"},
		{"select --region us-east-1 --profile misspelt", 1, "misspelt"},
	} {
		if said := run(t, nil, c.line).said(c.status, c.want).stderr.String(); strings.Contains(said, "terraform") {
			t.Errorf("%s speaks of Terraform:\n%s", c.line, said)
		}
	}
}

func TestAccSelect_usesAPublicSnapshot(t *testing.T) {
	t.Parallel()
	fake, files := priceFiles(t, "eu-west-1")
	list := files.Paths["eu-west-1"]
	lo.Must0(os.WriteFile(list, []byte(strings.Replace(string(lo.Must(os.ReadFile(list))), "2026-09-10", "2020-01-01", 1)), 0o600))
	out := filepath.Join(t.TempDir(), "prices.json.gz")
	run(t, nil, "snapshot --public --region eu-west-1 --price-list-url "+files.URL, "--out", out).said(0)
	run(t, nil, "select --region eu-west-1 --min-vcpus 2", "--snapshot-file", out).
		printed("m5.large", fake.Region("eu-west-1").OnDemand[capacity.Linux]["m5.large"].StringFixed(5)).
		said(0, "Warning: The recorded prices for eu-west-1 are old", "snapshot --public", "--snapshot-file")
}

func TestAccSelect_endsOnCtrlC(t *testing.T) {
	t.Parallel()
	fake := shop(t)
	fault := fake.Inject(awsfake.Fault{Kind: awsfake.Silent, Action: "GetProducts"})
	p := prepare(t, fake, "select")
	lo.Must0(p.Start())
	<-fault.Struck()
	lo.Must0(p.Process.Signal(os.Interrupt))
	_ = p.Wait()
	p.said(1, "interrupted")
}
