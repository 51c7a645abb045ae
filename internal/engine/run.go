// Package engine has one function for each question. Each gets its facts from the
// inventory, calls the stages in order, and returns the answer with its findings.
package engine

import (
	"context"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Run is what all the questions of one provider configuration, or of one command, share.
type Run struct {
	*inventory.Inventory
	// DefaultRegion may be empty, if each question names its own.
	DefaultRegion string
	ReadTimeout   time.Duration
	// IgnoresSnapshot is set if a snapshot file was given, and nothing in the default region will come from it.
	IgnoresSnapshot bool
}

// Open starts a run. It makes no request: facts are fetched when a question needs them.
func Open(ctx context.Context, settings query.Settings, version string, now time.Time) (*Run, error) {
	run := &Run{DefaultRegion: settings.Region, ReadTimeout: settings.ReadTimeout}
	options := inventory.Options{SnapshotFile: settings.SnapshotFile, OnDemandPrices: settings.OnDemandPrices, AllowedAccountIDs: settings.AllowedAccountIDs, Now: now}
	if !settings.Offline {
		settings.Version, settings.Now = version, now
		client, err := awsapi.New(ctx, settings.Connection)
		if err != nil {
			return nil, err
		}
		options.Client, run.DefaultRegion = client, client.Region()
		run.IgnoresSnapshot = settings.SnapshotFile != "" && settings.OnDemandPrices == "" && run.DefaultRegion != "" && client.PricingRegion(run.DefaultRegion) != ""
	} else if run.DefaultRegion == "" {
		run.DefaultRegion = awsapi.AmbientRegion(ctx, settings.Connection)
	}
	run.Inventory = inventory.New(options)
	return run, nil
}
