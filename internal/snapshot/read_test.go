package snapshot_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

func packed(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	lo.Must(writer.Write([]byte(text)))
	lo.Must0(writer.Close())
	return out.String()
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(version1Text()) }

func TestOpen_asEditorsSaveIt(t *testing.T) {
	text := version1Text()
	var tree map[string]any
	lo.Must0(json.Unmarshal([]byte(text), &tree))
	for name, content := range map[string]string{
		"bom.json":                "\uFEFF" + text,
		"crlf.json":               edited("\n", "\r\n"),
		"utf16.json":              lo.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		"sorted-on-one-line.json": string(lo.Must(json.Marshal(tree))),
		"reindented.json":         "\n" + string(lo.Must(json.MarshalIndent(tree, " ", "    "))) + "\n\n",
		"version-last.json":       edited(`"format_version": 1,`, "", "\n}", `,"format_version": 1}`),
		"bare-numbers.json":       regexp.MustCompile(`"([0-9.]+)"`).ReplaceAllString(text, "$1"),
		"typed-words.json":        edited(`"linux"`, `" Linux/UNIX"`, `"dedicated"`, `"Dedicated"`, `"USD"`, `"usd"`, `"0.11"`, `" 0.110 "`),
		"typed-types.json":        edited(`["i386", "x86_64"]`, `["AMD64", "i386"]`, `"intel"`, `"Intel "`, `"nitro"`, `"Nitro"`, `"efa"`, `"EFA"`, `"on-demand"`, `"OnDemand"`, `"gpu"`, `"GPU"`, `"nvidia"`, `"NVIDIA"`, `"x1"`, `"X1"`, `"ssd"`, `"SSD"`, `["ebs"]`, `["EBS"]`),
		"typed-names.json":        edited(`"m9.large": "0.11"`, `"M9.Large ": "0.11"`, `"g9.metal": {`, `"G9.metal": {`, `"us-west-2"`, `"US-West-2"`, `"local-zone"`, `"Local Zone"`),
		"zone-names.json":         edited(`["usw2-az1",`, `["us-west-2b",`, `{"usw2-az1":`, `{"US-West-2b":`),
		"repeated-zone.json":      edited(`["usw2-az1", "usw2-lax1-az1"]`, `["usw2-lax1-az1", "usw2-az1", "usw2-az1"]`),
		"later-fields.json":       edited(`"vcpus"`, `"later": [1], "vcpus"`, `"regions"`, `"later": {}, "regions"`),
		"packed.JSON.GZ":          packed("\uFEFF" + text),
	} {
		t.Run(name, func(t *testing.T) { checkFile(t, saved(t, name, content), version1Regions()) })
	}
}

func TestOpen_keepsWhatAWSHasAdded(t *testing.T) {
	text := edited(`"i386"`, `"riscv64"`, `"efa"`, `"not_yet_invented"`, `"g9.metal": []`, `"g9.metal": ["usw2-wl1-den-wlz1"]`)
	region, err := lo.Must(snapshot.Parse("the input", []byte(text))).Region("us-west-2")
	if err != nil || region.Catalog.Type("g9.metal").Architecture() != "riscv64" || !region.Catalog.Offers("g9.metal", "usw2-wl1-den-wlz1") {
		t.Errorf("got %v, %v", region, err)
	}
}

func checkRefused(t *testing.T, path, cause string) {
	t.Helper()
	file, err := snapshot.Open(path)
	if err == nil {
		_, err = file.Region("us-west-2")
	}
	if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v; want an error with the path and %q", err, cause)
	}
}

func TestOpen_refusesContent(t *testing.T) {
	text := version1Text()
	for _, c := range []struct{ content, cause string }{
		{text[:len(text)/2], "it is truncated"},
		{"", "it is truncated"},
		{text + text, "not valid JSON at byte"},
		{edited(`"regions"`, "<<<<<<< HEAD\n"), "not valid JSON at byte"},
		{edited(`"g9.metal": "12.3456789012"`, `"m9.large": "1"`), "duplicate"},
		{packed(text), "its name must end in .gz"},
		{`{"version": 4, "resources": []}`, "no format_version"},
		{edited(`"format_version": 1`, `"format_version": 2`), "format version 2, and this release reads up to version 1"},
		{`{"regions": [], "format_version": 2}`, "format version 2"},
		{edited(`"0.11"`, `"-0.11"`), `m9.large": -0.11 is negative`},
		{edited(`"0.033"`, `-0.033`), `usw2-az1": -0.033 is negative`},
		{edited(`"0.11"`, `"0.00"`), "give m9.large a price of zero"},
		{edited(`"0.044"`, `0`), "spot prices give m9.large a price of zero"},
		{edited(`"0.11"`, `"0,11"`), `"0,11" is not a decimal number`},
		{edited(`"0.11"`, `null`), `"null" is not a decimal number`},
		{edited(`"0.11"`, `1e99`), "out of range"},
		{edited(`"vcpus": 96`, `"vcpus": "many"`), `g9.metal: at "/vcpus": the value is of the wrong kind`},
		{edited(`"iops": 40000`, `"iops": -1`), "g9.metal has a negative size"},
		{edited(`"g9.metal": []`, `"g8.metal": []`), "g8.metal is offered, but missing from instance_types"},
		{edited(`"id": "usw2-lax1-az1"`, `"id": "USW2-az1"`), "every zone needs its own id"},
		{edited(`"windows", "tenancy": "dedicated"`, `"Linux", "tenancy": "shared"`), "two tables of linux on-demand prices"},
		{edited(`"recorded_at": "2026-09-04T10:00:00Z",`, ""), "spot prices have no recorded_at"},
		{edited(`2026-09-04T10:00:00Z`, "04/09/2026"), `/spot_prices/0/recorded_at": "04/09/2026" is not a time such as 2026-07-06T14:20:00Z`},
		{edited(`["efa", "ena"]`, `["efa", null]`), "g9.metal: features has a null"},
		{edited(`"accelerators": [`, `"accelerators": [null,`), "g9.metal: the type of an accelerator has a null"},
		{edited(`"spot"`, `"spots"`), `g9.metal: usage_classes: "spots" is not one of`},
		{edited(`"x86_64"`, `"x8664"`), `g9.metal: architectures: "x8664" is not one of`},
		{edited(`["usw2-az1",`, `["usw2-az7",`), `m9.large is offered in "usw2-az7", which is not among its zones`},
		{edited(`["usw2-az1",`, `["us-west-2z",`), `m9.large is offered in "us-west-2z"`},
		{edited(`["usw2-az1",`, `[null,`), `m9.large is offered in ""`},
		{edited(`{"usw2-az1": "0.033", "usw2-lax1-az1": "0.044"}`, `{"usw2-az7": "0.033"}`), `m9.large has a spot price in "usw2-az7"`},
		{edited(`"g9.metal": "12.3456789012"`, `"M9.large": "1"`), "on_demand_prices has m9.large twice"},
		{edited(`"intel"`, `"intel."`), `g9.metal: cpu_manufacturer: "intel." is not one of`},
		{edited(`"USD"`, `"$"`), `the currency "$" is not a code`},
		{edited(`"us-west-2"`, `"us-west-1"`), "has no region us-west-2; it has: cn-north-1, us-west-1"},
	} {
		checkRefused(t, saved(t, "plain.json", c.content), c.cause)
		if c.content != packed(text) {
			checkRefused(t, saved(t, "packed.json.gz", packed(c.content)), c.cause)
		}
	}
}

func TestOpen_refusesFiles(t *testing.T) {
	whole := packed(version1Text())
	checkRefused(t, saved(t, "cut.gz", whole[:len(whole)/2]), "truncated or damaged")
	checkRefused(t, saved(t, "checksum.gz", whole[:len(whole)-8]+"12345678"), "truncated or damaged")
	checkRefused(t, saved(t, "plain.gz", version1Text()), "not a gzip file")
	checkRefused(t, t.TempDir(), "not a regular file")
	checkRefused(t, "absent.json", "no such file")
}

func TestOpen_refusesAnOversizedFileInBoundedMemory(t *testing.T) {
	const mebibyte = 1 << 20
	sparse := saved(t, "large.json", version1Text())
	lo.Must0(os.Truncate(sparse, snapshot.MaxBytes+1))
	bomb := saved(t, "large.json.gz", strings.Repeat(packed(strings.Repeat(" ", mebibyte)), 4*snapshot.MaxBytes/mebibyte))
	for _, path := range []string{sparse, bomb} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		checkRefused(t, path, "larger than the limit of 256 MiB")
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4*mebibyte {
			t.Errorf("refusing %s allocated %d bytes", path, allocated)
		}
	}
}

// Whatever the reader accepts has only positive prices, and survives being written and read again.
func FuzzParse(f *testing.F) {
	f.Add([]byte(version1Text()))
	f.Add([]byte("\uFEFF" + `{"format_version":1,"regions":{"r":{"offerings":{"a.b":null},"instance_types":{"a.b":{}}}}}`))
	f.Add([]byte(`{"format_version":2}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		regions, err := parseAll(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "the input") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for _, table := range lo.FlatMap(regions, func(r snapshot.Region, _ int) []snapshot.OnDemandTable { return r.OnDemand }) {
			for name, price := range table.Prices {
				if !price.IsPositive() {
					t.Fatalf("%s costs %s", name, price)
				}
			}
		}
		again, err := parseAll(lo.Must(snapshot.Marshal(nil, regions)))
		// A decimal such as 1e40 is too long to read once it is written out.
		if err != nil && strings.Contains(err.Error(), "too long") {
			return
		}
		if diff := cmp.Diff(regions, again, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("%v (-first +second):\n%s", err, diff)
		}
	})
}

func parseAll(text []byte) ([]snapshot.Region, error) {
	file, err := snapshot.Parse("the input", text)
	if err != nil {
		return nil, err
	}
	return decodeAll(file)
}

// BenchmarkOpen is what an offline plan pays: a whole catalog opened, and one region decoded.
func BenchmarkOpen(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		lo.Must(lo.Must(snapshot.Open("catalog.json.gz")).Region("us-east-1"))
	}
}
