package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

type snapshotFlags struct {
	regions, platforms, tenancies             []string
	out, profile, pricingRegion, priceListURL string
	public                                    bool
	timeout                                   time.Duration
}

func newSnapshot(env Environment) *cobra.Command {
	var given snapshotFlags
	command := newCommand(&cobra.Command{
		Use:   "snapshot --region REGION --out FILE",
		Short: "Record types and prices in a file, for offline use",
		Long: `Record instance types, zones, and on-demand and spot prices in a file, for --snapshot-file and the
provider's snapshot_file. A failure leaves an existing file as it was.

With --public it needs no AWS account. Types and zones then come from the built-in catalog, and
on-demand prices from AWS's public price list, a download of up to about 450 MB for each region.
That list has no spot prices.`,
		Example: `  # With no account
  ec2capacity snapshot --public --region eu-west-1 --out prices.json.gz

  # From your account, with spot prices
  ec2capacity snapshot --region us-east-1,eu-west-1 --platform linux,windows --out capacity.json.gz`,
		RunE: func(command *cobra.Command, _ []string) error {
			job, err := given.check()
			if err != nil {
				return err
			}
			if err := job.run(command.Context(), env); err != nil {
				if _, fromAWS := errors.AsType[*inventory.FetchError](err); fromAWS {
					err = explain(command, job.timeout, err)
				}
				return failure{fmt.Errorf("%w\n%s was not changed", err, job.out)}
			}
			return nil
		},
	}, map[string]string{"regions": "region", "read-timeout": "timeout"})
	flags := command.Flags()
	flags.StringSliceVar(&given.regions, "region", nil, "a `region` to record; repeat it, or separate with commas")
	flags.StringVar(&given.out, "out", "", "the `file` to write: JSON, packed if the name ends in .gz")
	flags.StringSliceVar(&given.platforms, "platform", []string{"linux"}, "a `platform` to price: linux, windows, rhel or suse; repeatable")
	flags.StringSliceVar(&given.tenancies, "tenancy", []string{"default"}, "a `tenancy` to price: default or dedicated; repeatable")
	flags.BoolVar(&given.public, "public", false, "use AWS's public price list, which needs no credentials")
	flags.StringVar(&given.priceListURL, "price-list-url", "", "with --public, the `URL` of a copy of the price list, in place of AWS's host")
	flags.StringVar(&given.profile, "profile", "", "the AWS `profile` to use")
	flags.StringVar(&given.pricingRegion, "pricing-region", "", "the `region` in which to call the Pricing API")
	flags.DurationVar(&given.timeout, "timeout", 10*time.Minute, "how long one region may take")
	offer(command, "region", knownRegions)
	offer(command, "platform", wordsOf(capacity.Platforms))
	offer(command, "tenancy", wordsOf(capacity.Tenancies))
	return command
}

func knownTypes() []string {
	types, _ := inventory.BuiltInTypes()
	return capacity.Names(types)
}

func knownRegions() []string {
	builtIn, err := snapshot.BuiltIn()
	if err != nil {
		return nil
	}
	return builtIn.Regions()
}

type snapshotJob struct {
	public    bool
	files     awsapi.PriceFiles
	aws       query.Connection
	regions   []string
	platforms []capacity.Platform
	tenancies []capacity.Tenancy
	out       string
	timeout   time.Duration
}

func (f snapshotFlags) check() (job snapshotJob, err error) {
	if len(f.regions) == 0 || f.out == "" || len(f.platforms) == 0 || len(f.tenancies) == 0 {
		return job, errors.New("--region and --out are required, and no flag may be empty")
	}
	if f.timeout <= 0 {
		return job, errors.New("--timeout must be above 0")
	}
	if f.public && (f.profile != "" || f.pricingRegion != "") {
		return job, errors.New("--public uses no account, so --profile and --pricing-region do not go with it")
	}
	if !f.public && f.priceListURL != "" {
		return job, errors.New("--price-list-url needs --public")
	}
	if err := checkWritable(f.out); err != nil {
		return job, fmt.Errorf("--out: %w", err)
	}
	job = snapshotJob{public: f.public, out: f.out, timeout: f.timeout, aws: query.Connection{Profile: strings.TrimSpace(f.profile)}}
	var problems [5]error
	job.regions, problems[0] = parseAll("--region", f.regions, capacity.ParseRegion)
	job.platforms, problems[1] = parseAll("--platform", f.platforms, capacity.Platforms.Parse)
	job.tenancies, problems[2] = parseAll("--tenancy", f.tenancies, capacity.Tenancies.Parse)
	if f.pricingRegion != "" {
		job.aws.PricingRegion, err = capacity.ParseRegion(f.pricingRegion)
		problems[3] = inFlag("--pricing-region", err)
	}
	if f.priceListURL != "" {
		job.files.Host, err = awsapi.ParsePriceHost(f.priceListURL)
		problems[4] = inFlag("--price-list-url", err)
	}
	return job, errors.Join(problems[:]...)
}

func inFlag(flag string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", flag, err)
}

// checkWritable fails now on what would otherwise fail after minutes of recording.
func checkWritable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	folder := filepath.Dir(path)
	probe, err := os.CreateTemp(folder, ".snapshot")
	if err != nil {
		return fmt.Errorf("cannot write in the folder %s: %w", folder, cmp.Or(errors.Unwrap(err), err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// parseAll sorts, so that the order of the flags cannot change the file.
func parseAll[W ~string](flag string, texts []string, parse func(string) (W, error)) ([]W, error) {
	words, err := lo.MapErr(texts, func(text string, _ int) (W, error) { return parse(text) })
	slices.Sort(words)
	return slices.Compact(words), inFlag(flag, err)
}

func (j snapshotJob) run(ctx context.Context, env Environment) error {
	sources, regions, err := lo.Ternary(j.public, j.fromPriceFiles, j.fromAccount)(ctx, env)
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w; --timeout is %s", err, j.timeout)
	case err != nil:
		return err
	}
	if err := snapshot.WriteFile(j.out, sources, regions); err != nil {
		return err
	}
	env.say("Wrote %s", j.out)
	return nil
}

// eachRegion records one region after another, each within the timeout.
func (j snapshotJob) eachRegion(ctx context.Context, env Environment, record func(context.Context, string) (snapshot.Region, error)) ([]snapshot.Region, error) {
	return lo.MapErr(j.regions, func(name string, i int) (snapshot.Region, error) {
		env.say("Reading %s (%d of %d)", name, i+1, len(j.regions))
		ctx, cancel := context.WithTimeout(ctx, j.timeout)
		defer cancel()
		region, err := record(ctx, name)
		if err != nil {
			return region, err
		}
		env.say("  %d types in %d zones, %d on-demand prices, %d types priced as spot", len(region.Catalog.Types), len(region.Catalog.Zones),
			lo.SumBy(region.OnDemand, func(t snapshot.OnDemandTable) int { return len(t.Prices) }),
			lo.SumBy(region.Spot, func(t snapshot.SpotTable) int { return len(t.Prices) }))
		return region, nil
	})
}

func (j snapshotJob) fromAccount(ctx context.Context, env Environment) ([]snapshot.Source, []snapshot.Region, error) {
	j.aws.Region, j.aws.Version, j.aws.Now, j.aws.ReadTimeout = j.regions[0], env.Version, env.Now, j.timeout
	client, err := awsapi.New(ctx, j.aws)
	if err != nil {
		return nil, nil, err
	}
	core := inventory.New(inventory.Options{Client: client})
	sources := []snapshot.Source{{Name: "the AWS EC2 and Pricing APIs", Facts: "instance types, zones, offerings and prices"}}
	regions, err := j.eachRegion(ctx, env, func(ctx context.Context, name string) (snapshot.Region, error) {
		if client.PricingRegion(name) == "" {
			env.say("  Its partition has no Pricing API, so the on-demand prices are the built-in catalog's, under their own date. --public has current ones.")
			builtIn, err := snapshot.BuiltIn()
			if err != nil {
				return snapshot.Region{}, err
			}
			sources = lo.Union(sources, builtIn.Sources())
		}
		defer env.spin("  Calling AWS")()
		return core.Region(name).Record(ctx, j.platforms, j.tenancies)
	})
	return sources, regions, err
}
