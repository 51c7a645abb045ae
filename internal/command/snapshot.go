// Package command is what the provider's binary does when a person runs it.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/pflag"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

const usage = `Usage: terraform-provider-ec2capacity snapshot --region R [--region ...] --out FILE

Records instance types, zones, offerings, and on-demand and spot prices, for the
provider's snapshot_file argument. It finds credentials as the AWS CLI does.
Without arguments, this program is a Terraform plugin. With -debug alone, it
serves the plugin for a debugger, and prints how to attach Terraform to it.

`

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

type snapshotFlags struct {
	regions, platforms, tenancies []string
	out, profile, pricingRegion   string
	timeout                       time.Duration
}

// Run carries out a command line, and returns the exit status.
func Run(ctx context.Context, args []string, env Environment) int {
	var given snapshotFlags
	flags := pflag.NewFlagSet("snapshot", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringSliceVar(&given.regions, "region", nil, "a `region` to record; repeat it, or separate with commas")
	flags.StringVar(&given.out, "out", "", "the `file` to write: JSON, packed if the name ends in .gz")
	flags.StringSliceVar(&given.platforms, "platform", []string{"linux"}, "a `platform` to price: linux, windows, rhel or suse; repeatable")
	flags.StringSliceVar(&given.tenancies, "tenancy", []string{"default"}, "a `tenancy` to price: default or dedicated; repeatable")
	flags.StringVar(&given.profile, "profile", "", "the AWS `profile` to use")
	flags.StringVar(&given.pricingRegion, "pricing-region", "", "the `region` in which to call the Pricing API")
	flags.DurationVar(&given.timeout, "timeout", 10*time.Minute, "how long one region may take")
	help := flags.BoolP("help", "h", false, "print this text")

	err := flags.Parse(args)
	if *help || slices.Equal(flags.Args(), []string{"help"}) {
		_, _ = fmt.Fprint(env.Stdout, usage, flags.FlagUsages())
		return 0
	}
	var job snapshotJob
	if err == nil {
		job, err = given.check(flags.Args())
	}
	if err != nil {
		_, _ = fmt.Fprintf(env.Stderr, "Error: %v\n\n%s%s", err, usage, flags.FlagUsages())
		return exitUsage
	}
	if err := job.run(ctx, env); err != nil {
		_, _ = fmt.Fprintf(env.Stderr, "Error: %v\n%s was not changed.\n", err, job.out)
		return exitFailure
	}
	return 0
}

type snapshotJob struct {
	aws       awsapi.Config
	regions   []string
	platforms []capacity.Platform
	tenancies []capacity.Tenancy
	out       string
	timeout   time.Duration
}

func (f snapshotFlags) check(words []string) (job snapshotJob, err error) {
	if !slices.Equal(words, []string{"snapshot"}) {
		return job, fmt.Errorf("the only command is snapshot, with flags; got %q", words)
	}
	if len(f.regions) == 0 || f.out == "" || len(f.platforms) == 0 || len(f.tenancies) == 0 {
		return job, errors.New("--region and --out are required, and no flag may be empty")
	}
	if f.timeout <= 0 {
		return job, errors.New("--timeout must be above 0")
	}
	if err := checkWritable(f.out); err != nil {
		return job, fmt.Errorf("--out: %w", err)
	}
	job = snapshotJob{out: f.out, timeout: f.timeout, aws: awsapi.Config{Profile: strings.TrimSpace(f.profile)}}
	var problems [4]error
	job.regions, problems[0] = parseAll("--region", f.regions, capacity.ParseRegion)
	job.platforms, problems[1] = parseAll("--platform", f.platforms, capacity.Platforms.Parse)
	job.tenancies, problems[2] = parseAll("--tenancy", f.tenancies, capacity.Tenancies.Parse)
	if f.pricingRegion != "" {
		job.aws.PricingRegion, problems[3] = capacity.ParseRegion(f.pricingRegion)
	}
	return job, errors.Join(problems[:]...)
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
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	slices.Sort(words)
	return slices.Compact(words), nil
}

func (j snapshotJob) run(ctx context.Context, env Environment) error {
	j.aws.Region, j.aws.Version, j.aws.Now, j.aws.ReadTimeout = j.regions[0], env.Version, env.Now, j.timeout
	client, err := awsapi.New(ctx, j.aws)
	if err != nil {
		return err
	}
	progress := func(format string, values ...any) { _, _ = fmt.Fprintf(env.Stderr, format+"\n", values...) }
	core := inventory.New(inventory.Options{Client: client})
	sources := []snapshot.Source{{Name: "the AWS EC2 and Pricing APIs", Facts: "instance types, zones, offerings and prices"}}
	var regions []snapshot.Region
	for i, name := range j.regions {
		progress("Reading %s (%d of %d)", name, i+1, len(j.regions))
		region, err := j.record(ctx, core.Region(name))
		if err != nil {
			return err
		}
		progress("  %d types in %d zones, %d types priced on-demand, %d as spot", len(region.Catalog.Types), len(region.Catalog.Zones),
			lo.SumBy(region.OnDemand, func(t snapshot.OnDemandTable) int { return len(t.Prices) }),
			lo.SumBy(region.Spot, func(t snapshot.SpotTable) int { return len(t.Prices) }))
		if client.PricingRegion(name) == "" {
			progress("  Its partition has no Pricing API, so the on-demand prices are the built-in catalog's, under their own date.")
			builtIn, err := snapshot.BuiltIn()
			if err != nil {
				return err
			}
			sources = lo.Union(sources, builtIn.Sources())
		}
		regions = append(regions, region)
	}
	if err := snapshot.WriteFile(j.out, sources, regions); err != nil {
		return err
	}
	progress("Wrote %s", j.out)
	return nil
}

func (j snapshotJob) record(ctx context.Context, region *inventory.Region) (snapshot.Region, error) {
	bounded, cancel := context.WithTimeout(ctx, j.timeout)
	defer cancel()
	recorded, err := region.Record(bounded, j.platforms, j.tenancies)
	call, called := errors.AsType[*awsapi.Error](err)
	switch {
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("%w; --timeout is %s", err, j.timeout)
	case called && call.Failure == awsapi.NoCredentials:
		err = fmt.Errorf("%w\nThere are no working AWS credentials: give --profile, or set the AWS environment variables", err)
	case called && call.Failure == awsapi.BadCredentials:
		err = fmt.Errorf("%w\nAWS answers so for expired credentials, and for a region that is not enabled: check that the account has opted in to %s", err, call.Region)
	case called && call.Action == "pricing:GetProducts":
		err = fmt.Errorf("%w\n--pricing-region calls the Pricing API in another region", err)
	}
	return recorded, err
}
