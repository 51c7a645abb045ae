package awsfake

import "time"

// Now is the time on a server's clock, unless it has [WithRealClock].
var Now = time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)

// AccountID is a server's account, unless it has [WithAccountID].
const AccountID = "123456789012"

type settings struct {
	account           string
	now               func() time.Time
	checksSigningTime bool
	delay             time.Duration
	tidy              bool
	unthrottled       bool
	directSpotLookups bool
	upstream          string
}

// Option configures a server.
type Option func(*settings)

// WithAccountID names the server's account.
func WithAccountID(id string) Option { return func(s *settings) { s.account = id } }

// WithRealClock is for clients that cannot be given [Now].
func WithRealClock() Option { return WithClockOffset(0) }

// WithClockOffset runs the server's clock ahead of the real one, or behind it.
// The server then refuses a request that was signed too far from its own time.
func WithClockOffset(offset time.Duration) Option {
	return func(s *settings) {
		s.now, s.checksSigningTime = func() time.Time { return time.Now().Add(offset) }, true
	}
}

// WithDelay makes every reply take at least this long.
func WithDelay(delay time.Duration) Option { return func(s *settings) { s.delay = delay } }

// WithTidyPaging turns off empty pages and superseded spot records, so that a test
// can know the pages of a listing. Filters still save none.
func WithTidyPaging() Option { return func(s *settings) { s.tidy = true } }

// WithoutThrottling lifts AWS's request rates, for a test that repeats a read
// faster than any plan would. Such a server refuses to count requests.
func WithoutThrottling() Option { return func(s *settings) { s.unthrottled = true } }

// WithDirectSpotLookups lets the types and the zone that DescribeSpotPriceHistory
// is given save pages. That is likely of AWS, but unconfirmed.
func WithDirectSpotLookups() Option { return func(s *settings) { s.directSpotLookups = true } }

// WithUpstream passes requests on to another emulator, such as moto. The server
// still answers for instance types, offerings, zones, images, prices, capacity
// reservations, quotas, CloudTrail and the Spot Advisor. Zone names agree with
// moto's in us-east-1; elsewhere see [Region.NameZones].
func WithUpstream(url string) Option { return func(s *settings) { s.upstream = url } }
