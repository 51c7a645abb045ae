package awsfake

import "time"

// Now is the time on a server's clock, unless it has [WithRealClock].
var Now = time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)

// AccountID is a server's account, unless it has [WithAccountID].
const AccountID = "123456789012"

type settings struct {
	account    string
	now        func() time.Time
	delay      time.Duration
	tidy       bool
	throttling bool
	upstream   string
}

// Option configures a server.
type Option func(*settings)

// WithAccountID names the server's account.
func WithAccountID(id string) Option { return func(s *settings) { s.account = id } }

// WithRealClock is for clients that cannot be given [Now].
func WithRealClock() Option { return func(s *settings) { s.now = time.Now } }

// WithDelay makes every reply take at least this long.
func WithDelay(delay time.Duration) Option { return func(s *settings) { s.delay = delay } }

// WithTidyPaging turns off empty pages and superseded spot records, so that a
// listing takes as few requests as its page size allows.
func WithTidyPaging() Option { return func(s *settings) { s.tidy = true } }

// WithThrottling enforces AWS's published request rates, in real time.
func WithThrottling() Option { return func(s *settings) { s.throttling = true } }

// WithUpstream passes requests on to another emulator, such as moto. The server
// still answers for instance types, offerings, zones, images, prices, capacity
// reservations, quotas, CloudTrail and the Spot Advisor. Zone names agree with
// moto's in us-east-1; elsewhere see [Region.NameZones].
func WithUpstream(url string) Option { return func(s *settings) { s.upstream = url } }
