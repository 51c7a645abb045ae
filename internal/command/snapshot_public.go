package command

import (
	"context"
	"io"
	"net/url"
	"slices"

	"github.com/samber/lo"
	"github.com/schollz/progressbar/v3"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// fromPriceFiles joins the built-in catalog's types and zones to the public price list's prices.
func (j snapshotJob) fromPriceFiles(ctx context.Context, env Environment) ([]snapshot.Source, []snapshot.Region, error) {
	builtIn, err := snapshot.BuiltIn()
	if err != nil {
		return nil, nil, err
	}
	addresses, err := j.locate(ctx)
	if err != nil {
		return nil, nil, err
	}
	regions, err := j.eachRegion(ctx, env, func(ctx context.Context, name string) (region snapshot.Region, err error) {
		region.Catalog = &capacity.Catalog{Region: name}
		if slices.Contains(builtIn.Regions(), name) {
			known, err := builtIn.Region(name)
			if err != nil {
				return region, err
			}
			region.Catalog, region.RecordedAt = known.Catalog, known.RecordedAt
		}
		if len(region.Catalog.Types) == 0 {
			env.say(`  The built-in catalog has no types or zones here, so the file will hold prices only. They serve a provider with credentials and on_demand_prices = "snapshot".`)
		}
		region.OnDemand, err = j.download(ctx, env, addresses[name], name)
		return region, err
	})
	// Of the catalog's own sources, only those of types and zones have a part in this file.
	sources := lo.Reject(builtIn.Sources(), func(s snapshot.Source, _ int) bool { return s.Facts == "Linux on-demand prices" })
	return append(sources, snapshot.Source{Name: "AWS's public price list files", Facts: "on-demand prices"}), regions, err
}

// locate finds every region's file first, so that a misspelt region does not fail after minutes of downloading.
func (j snapshotJob) locate(ctx context.Context) (addresses map[string]*url.URL, err error) {
	ctx, cancel := context.WithTimeout(ctx, j.timeout)
	defer cancel()
	addresses = map[string]*url.URL{}
	for _, name := range j.regions {
		if addresses[name], err = j.files.Locate(ctx, name); err != nil {
			return nil, err
		}
	}
	return addresses, nil
}

func (j snapshotJob) download(ctx context.Context, env Environment, address *url.URL, region string) (tables []snapshot.OnDemandTable, err error) {
	done := func() {}
	file, err := j.files.Read(ctx, address, region, j.platforms, j.tenancies, func(size int64) (bar io.Writer) {
		bar, done = env.progress("  Downloading", lo.Ternary(size > 0, size, -1), progressbar.OptionShowBytes(true), progressbar.OptionShowCount())
		return bar
	})
	done()
	for _, table := range file.Tables {
		// The list's own date, so that a stale copy does not pass for new.
		tables = append(tables, snapshot.OnDemandTable{Platform: table.Platform, Tenancy: table.Tenancy, Currency: table.Currency, RecordedAt: file.PublishedAt, Prices: table.ByType})
	}
	return tables, err
}
