package command_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func priceFiles(t *testing.T, regions ...string) (*awsfake.Server, awsfake.PriceFiles) {
	t.Helper()
	fake := awsfake.New(t)
	for _, region := range regions {
		fake.Update(region, func(r *awsfake.Region) { r.KeepTypes("m5.large", "m5.metal", "c6g.xlarge") })
	}
	return fake, fake.PriceFiles(t, 0, regions...)
}

func oldFile(t *testing.T) (path string, checkUntouched func()) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "old.json")
	lo.Must0(os.WriteFile(path, []byte("old"), 0o600))
	return path, func() {
		t.Helper()
		acctest.Equal(t, "the old file", string(lo.Must(os.ReadFile(path))), "old")
		acctest.Equal(t, "files in the folder", len(lo.Must(os.ReadDir(filepath.Dir(path)))), 1)
	}
}

func TestAccPublicSnapshot_holdsTheListsPrices(t *testing.T) {
	t.Parallel()
	regions := []string{"eu-west-1", "cn-northwest-1", "us-gov-west-1"}
	fake, files := priceFiles(t, regions...)
	p := run(t, nil, "snapshot --public --platform linux,windows --tenancy default,dedicated --out a.json.gz --region "+strings.Join(regions, ","), "--price-list-url", files.URL+"/").
		said(0, "Reading eu-west-1 (2 of 3)", "prices only", "Wrote a.json.gz")
	file := lo.Must(snapshot.Open(filepath.Join(p.Dir, "a.json.gz")))
	acctest.Equal(t, "credits", lo.Map(file.Sources(), func(s snapshot.Source, _ int) string { return strings.Fields(s.Name)[0] }), []string{"moto", "AWS's"})
	text := func(prices map[string]decimal.Decimal) map[string]string {
		return lo.MapValues(prices, func(price decimal.Decimal, _ string) string { return price.String() })
	}
	for _, name := range regions {
		region, listed := lo.Must(file.Region(name)), fake.Region(name)
		acctest.Equal(t, "tables in "+name, len(region.OnDemand), 4)
		acctest.Equal(t, "types are known in "+name, len(region.Catalog.Types) > 0, name == "eu-west-1")
		for _, table := range region.OnDemand {
			want := lo.Ternary(table.Tenancy == capacity.DedicatedTenancy, listed.Dedicated, listed.OnDemand)[table.Platform]
			acctest.Equal(t, "prices in "+name, text(table.Prices), text(want))
			acctest.Equal(t, "currency in "+name, table.Currency, lo.Ternary(name == "cn-northwest-1", "CNY", "USD"))
			acctest.Equal(t, "date in "+name, table.RecordedAt.Format("2006-01-02"), "2026-09-10")
		}
	}
}

func TestAccPublicSnapshot_takesAnyOrderAndOneBadReply(t *testing.T) {
	t.Parallel()
	_, files := priceFiles(t, "eu-west-1")
	record := func(address string) string {
		p := run(t, nil, "snapshot --public --region eu-west-1 --out a.json --price-list-url "+address).said(0)
		return string(lo.Must(os.ReadFile(filepath.Join(p.Dir, "a.json"))))
	}
	want := record(files.URL)

	var parts map[string]json.RawMessage
	lo.Must0(json.Unmarshal(lo.Must(os.ReadFile(files.Paths["eu-west-1"])), &parts))
	termsFirst := `{"terms":` + string(parts["terms"]) + "," + string(lo.Must(json.Marshal(lo.OmitByKeys(parts, []string{"terms"})))[1:])
	lo.Must0(os.WriteFile(files.Paths["eu-west-1"], []byte(termsFirst), 0o600))
	var requests atomic.Int64
	mirror := httptest.NewServer(http.StripPrefix("/copy", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		httputil.NewSingleHostReverseProxy(lo.Must(url.Parse(files.URL))).ServeHTTP(w, r)
	})))
	t.Cleanup(mirror.Close)
	acctest.Equal(t, "the second file", record(mirror.URL+"/copy"), want)
}

func TestAccPublicSnapshot_refusesACutOrForeignFile(t *testing.T) {
	t.Parallel()
	_, files := priceFiles(t, "eu-west-1", "us-west-2")
	path := files.Paths["us-west-2"]
	whole := lo.Must(os.ReadFile(path))
	const cut, foreign = "cut short", "not a file of EC2's price list"
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{nil, cut},
		{whole[:bytes.Index(whole, []byte(`"terms"`))+1], cut},
		{whole[:bytes.Index(whole, []byte(`"Reserved"`))+500], cut},
		{whole[:len(whole)-2], cut},
		{[]byte("<html>Sign in to this network</html>"), foreign},
		{[]byte("{}"), foreign},
		{[]byte("[]"), foreign},
		{bytes.Repeat(whole, 2), foreign},
		{bytes.Replace(whole, []byte("AmazonEC2"), []byte("AmazonRDS"), 1), foreign},
		{lo.Must(os.ReadFile(files.Paths["eu-west-1"])), "no linux on-demand prices at default tenancy for us-west-2"},
	} {
		lo.Must0(os.WriteFile(path, c.content, 0o600))
		out, checkUntouched := oldFile(t)
		run(t, nil, "snapshot --public --region eu-west-1,us-west-2 --price-list-url "+files.URL, "--out", out).said(1, c.want, "was not changed")
		checkUntouched()
	}
}

func TestAccPublicSnapshot_namesWhatIsWrong(t *testing.T) {
	t.Parallel()
	_, files := priceFiles(t, "eu-west-1")
	const start = "snapshot --public --out a.json --region eu-west-1 --price-list-url "
	withPassword := strings.Replace(files.URL, "//", "//me:made-up-secret@", 1)
	run(t, nil, start+files.URL+" --region eu-wets-1").said(1, "no region eu-wets-1", "is eu-west-1")
	run(t, nil, start+withPassword+"/absent").said(1, "/absent/offers/", "status 404")
	run(t, nil, start+strings.TrimPrefix(withPassword, "http://")).said(2, "--price-list-url: it must be a URL")
	run(t, nil, start+files.URL+" --profile work").said(2, "uses no account")
	run(t, nil, start+files.URL+" --public=false").said(2, "needs --public")
}

func TestAccPublicSnapshot_endsAStalledDownload(t *testing.T) {
	t.Parallel()
	stalled := make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "region_index.json") {
			_, _ = w.Write([]byte(`{"regions": {"eu-west-1": {"currentVersionUrl": "/file.json"}}}`))
			return
		}
		_, _ = w.Write([]byte(`{"products": {`))
		_ = http.NewResponseController(w).Flush()
		stalled <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	out, checkUntouched := oldFile(t)
	line := "snapshot --public --region eu-west-1 --price-list-url " + server.URL
	p := prepare(t, nil, line, "--out", out)
	lo.Must0(p.Start())
	<-stalled
	lo.Must0(p.Process.Signal(os.Interrupt))
	_ = p.Wait()
	p.said(1, "interrupted")
	run(t, nil, line+" --timeout 200ms", "--out", out).said(1, "--timeout is 200ms")
	checkUntouched()
}
