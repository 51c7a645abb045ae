// Package assumptions checks what the provider takes for granted about AWS and
// AWS does not document. Every check only reads. `make testacc` runs them against an account.
package assumptions

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
)

// Verdict is what came of one check.
type Verdict string

// The verdicts.
const (
	Held   Verdict = "held"
	Broken Verdict = "DID NOT HOLD"
	// Slower is for an assumption on which only speed depends.
	Slower Verdict = "did not hold (speed only)"
	// Unchecked is for a call that IAM denies, or an account with nothing to look at.
	Unchecked Verdict = "not checked"
)

// Outcome is one row of the report.
type Outcome struct {
	Assumption string
	Verdict    Verdict
	Observed   string
	Requests   int64
	Took       time.Duration
}

// account is where the checks look.
type account struct {
	*awsapi.Client
	region string
}

// observation is what a check saw, and whether that bears the assumption out.
type observation struct {
	held bool
	text string
}

func observed(held bool, format string, values ...any) (observation, error) {
	return observation{held, fmt.Sprintf(format, values...)}, nil
}

type assumption struct {
	name      string
	speedOnly bool
	check     func(context.Context, account) (observation, error)
}

var errNothingToCheck = errors.New("the account has nothing to check it on")

// Check makes every check in turn, so that each one's requests can be counted.
func Check(ctx context.Context, client *awsapi.Client, region string) []Outcome {
	var outcomes []Outcome
	for _, assumptions := range [][]assumption{aboutListings, aboutPrices(), aboutTheAccount, aboutRegions} {
		for _, a := range assumptions {
			outcomes = append(outcomes, a.outcome(ctx, account{client, region}))
		}
	}
	return outcomes
}

func (a assumption) outcome(ctx context.Context, in account) Outcome {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	started, before := time.Now(), in.Requests()
	seen, err := a.check(ctx, in)
	outcome := Outcome{Assumption: a.name, Verdict: Broken, Observed: seen.text, Requests: in.Requests() - before, Took: time.Since(started)}
	switch {
	case whyUnchecked(err) != "":
		outcome.Verdict, outcome.Observed = Unchecked, whyUnchecked(err)
	case err != nil:
		outcome.Observed = err.Error()
	case seen.held:
		outcome.Verdict = Held
	case a.speedOnly:
		outcome.Verdict = Slower
	}
	return outcome
}

// whyUnchecked returns "" unless the error says nothing about the assumption.
func whyUnchecked(err error) string {
	if call, called := errors.AsType[*awsapi.Error](err); called && call.Failure == awsapi.Denied {
		return call.Action + " is denied"
	}
	if errors.Is(err, errNothingToCheck) || errors.Is(err, awsapi.ErrNoPricingAPI) {
		return err.Error()
	}
	return ""
}

// Table prints outcomes for a person.
func Table(outcomes []Outcome) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ASSUMPTION\tVERDICT\tREQUESTS\tSECONDS\tOBSERVED")
	for _, o := range outcomes {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%.1f\t%s\n", o.Assumption, o.Verdict, o.Requests, o.Took.Seconds(), o.Observed)
	}
	_ = table.Flush()
	return text.String()
}

// mostOf allows for the few types that AWS lists before it prices them.
func mostOf(part, whole int) bool { return whole > 0 && 10*part >= 9*whole }
