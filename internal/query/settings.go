package query

import (
	"cmp"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const defaultReadTimeout = 2 * time.Minute

// PriceSource is where on-demand prices come from.
type PriceSource string

// The price sources.
const (
	FromAPI      PriceSource = "api"
	FromSnapshot PriceSource = "snapshot"
)

// PriceSources reads a price source.
var PriceSources = capacity.Vocabulary[PriceSource]{Words: []PriceSource{FromAPI, FromSnapshot}}

// Settings is the provider block: the account to read, or the snapshot that takes its place.
type Settings struct {
	Connection
	AllowedAccountIDs []string
	Offline           bool
	SnapshotFile      string
	// OnDemandPrices is empty to let the partition decide.
	OnDemandPrices PriceSource
}

// SettingsArguments is what the provider block takes.
func SettingsArguments() Arguments[Settings] {
	type s = *Settings
	return Arguments[Settings]{
		arguments: append(partOf(awsArguments(), func(s s) *Connection { return &s.Connection }),
			argumentOf("allowed_account_ids", nonEmptyList(textOf(parseAccountID)), "Reading any other account is an error. Default: any.",
				func(s s) *[]string { return &s.AllowedAccountIDs }),
			argumentOf("offline", trueOrFalse, "Answer from recorded data, with no network or credentials. Whatever needs the account is an error. Default: false.",
				func(s s) *bool { return &s.Offline }),
			argumentOf("snapshot_file", pathSetting, "A file from `ec2capacity snapshot`, for `offline` and `on_demand_prices = \"snapshot\"`. "+
				"Default: the built-in catalog, which has no spot prices and knows zones by ID only.",
				func(s s) *string { return &s.SnapshotFile }),
			argumentOf("on_demand_prices", textOrEmpty(PriceSources.Parse),
				"Where on-demand prices come from: `api` or `snapshot`. Default: `api`, or `snapshot` where the partition has no Pricing API.",
				func(s s) *PriceSource { return &s.OnDemandPrices }),
			argumentOf("read_timeout", textOrEmpty(durationUpTo(24*time.Hour)), "Time limit for one read, retries included, such as `30s`. Default: `2m`.",
				func(s s) *time.Duration { return &s.ReadTimeout }),
		),
		check: func(b block, s s) {
			s.ReadTimeout = cmp.Or(s.ReadTimeout, defaultReadTimeout)
			if s.Offline && s.OnDemandPrices == FromAPI {
				b.refuse("on_demand_prices", "the Pricing API cannot be used with offline = true")
			}
			if key := s.AccessKey; b.known("access_key", "secret_key") && ((key == "") != (s.SecretKey == "") || (s.Token != "" && key == "")) {
				b.refuse("access_key", "access_key and secret_key go together, and token needs both")
			}
		},
	}
}
