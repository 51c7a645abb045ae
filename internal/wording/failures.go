package wording

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

// whatHappened says in a few words how a call failed. The call is named by its IAM action, and perhaps its region.
func whatHappened(call *awsapi.Error, action string) string {
	switch {
	case call.Failure == awsapi.Denied:
		return "AWS denied " + action
	case call.Failure == awsapi.BadCredentials:
		return "AWS refused the credentials for " + action
	case call.Failure == awsapi.Throttled:
		return "AWS kept throttling " + action
	case call.TimedOut, call.Failure == awsapi.Unreachable:
		return "no answer to " + action
	}
	return action + " failed"
}

// Brief says why a region could not be read. It goes into state, so it leaves out AWS's own message, which can hold a request's ID or a session's name.
func Brief(err error) string {
	failed, fetched := errors.AsType[*inventory.FetchError](err)
	if !fetched {
		return engine.NotEnabled
	}
	if missing, ok := errors.AsType[*inventory.NotRecordedError](failed); ok {
		return fmt.Sprintf("%s lacks its %s", missing.Snapshot, failed.What)
	}
	if call, ok := errors.AsType[*awsapi.Error](failed); ok {
		return whatHappened(call, call.Action+lo.Ternary(call.Region == failed.Region, "", " in "+call.Region))
	}
	return lo.Ternary(errors.Is(failed, context.DeadlineExceeded), fmt.Sprintf("its %s did not come within read_timeout", failed.What), failed.Err.Error())
}

func (f Face) describeFetch(failed *inventory.FetchError) string {
	return paragraphs(f.describeCause(failed), f.pricingAdvice(failed), fipsAdvice(failed), blockSearchAdvice(failed))
}

func (f Face) describeCall(call *awsapi.Error, needer string) string {
	action := call.Action + " in " + call.Region
	happened, cause := capacity.Sentence(whatHappened(call, action)), "Cause: "+call.Message
	switch {
	case call.TimedOut:
		advice := lo.Ternary(call.Failure == awsapi.Throttled,
			"AWS kept throttling it, and the whole account shares that limit. Try again, or raise read_timeout.", "Check the network and the endpoints, or raise read_timeout.")
		return paragraphs(fmt.Sprintf("No whole answer to %s came within read_timeout, which is %s. %s", action, f.ReadTimeout, advice), lo.Ternary(call.Message == "", "", "Last failure: "+call.Message))
	case call.Failure == awsapi.NoCredentials:
		return paragraphs("There are no working AWS credentials. Set profile, "+f.advise("access_key", "or access_key and secret_key, ")+"or the AWS environment variables, and check any role that is assumed.",
			f.advise("offline", "To do without an account, set offline = true. ")+f.advise("snapshot_file", "`ec2capacity snapshot --public` records current on-demand prices for any region, and needs no credentials.")+
				lo.Ternary(f.HasFlag != nil && f.HasFlag("public"), "snapshot --public needs no account.", ""), cause)
	case call.Failure == awsapi.BadCredentials:
		return paragraphs(happened+" Renew them if they have expired, and check that the region exists and is enabled for the account.", cause)
	case call.Failure == awsapi.Denied:
		return paragraphs(happened+" "+needer+" needs it: allow that action in IAM.", cause)
	case call.Failure == awsapi.Throttled:
		return paragraphs(happened+" Try again"+f.advise("max_retries", ", or raise max_retries")+".", cause)
	case call.Failure == awsapi.Unreachable:
		return paragraphs("Could not reach AWS for "+action+". Check that the region exists, and the network, proxy and endpoints settings.", cause)
	}
	return paragraphs(fmt.Sprintf("%s failed in %s, so there is no whole answer.", call.Action, call.Region), cause)
}

func (f Face) describeCause(failed *inventory.FetchError) string {
	needer := lo.Ternary(failed.Argument == "", lo.Ternary(f.HasFlag == nil, "This data source", "This command"), "The argument "+failed.Argument)
	if call, ok := errors.AsType[*awsapi.Error](failed); ok {
		return f.describeCall(call, needer)
	}
	if missing, ok := errors.AsType[*inventory.NotRecordedError](failed); ok {
		return paragraphs(capacity.Sentence(missing.Error()), recordAdvice(failed.Region, failed.What == inventory.OnDemandPrices))
	}
	if absent, ok := errors.AsType[*snapshot.NoRegionError](failed); ok {
		return paragraphs(capacity.Sentence(absent.Error()), recordAdvice(failed.Region, true))
	}
	switch {
	case errors.Is(failed, inventory.ErrOffline):
		return fmt.Sprintf("%s needs %s, which no snapshot holds, and offline = true is set. Do without it, or remove offline.", needer, failed.What)
	case errors.Is(failed, context.DeadlineExceeded):
		return fmt.Sprintf("No whole answer for %s came within read_timeout, which is %s. Check the network and the endpoints, or raise read_timeout.", failed.Region, f.ReadTimeout)
	}
	return capacity.Sentence(failed.Err.Error())
}

// recordAdvice says how to get what a snapshot lacks. Of that, only on-demand prices are public.
func recordAdvice(region string, public bool) string {
	return fmt.Sprintf("Either read live from AWS (remove offline, and any on_demand_prices), or record what is missing and set snapshot_file:\n"+
		"  ec2capacity snapshot%s --region %s --out FILE\n%s --platform and --tenancy add prices.", lo.Ternary(public, " --public", ""), region,
		lo.Ternary(public, "That needs no account. Without --public it reads yours, for spot prices too.", "That needs an AWS account."))
}

// pricingAdvice names the ways around a Pricing API that policy or the network puts out of reach.
func (f Face) pricingAdvice(failed *inventory.FetchError) string {
	call, called := errors.AsType[*awsapi.Error](failed)
	outOfReach := errors.Is(failed, context.DeadlineExceeded) || errors.Is(failed, awsapi.ErrNoPricingAPI) || (called && call.Failure != awsapi.NoCredentials)
	if failed.What != inventory.OnDemandPrices || !outOfReach {
		return ""
	}
	return "Set pricing_region to call the Pricing API in another region" + f.advise("on_demand_prices", `, or on_demand_prices = "snapshot" to do without it`) +
		". `ec2capacity snapshot --public` records the prices without that API."
}

// withoutFIPS names the services that have no FIPS endpoint in the commercial regions, by their IAM prefix.
var withoutFIPS = map[string]string{"pricing": "the Pricing API", "servicequotas": "Service Quotas"}

func fipsAdvice(failed *inventory.FetchError) string {
	call, called := errors.AsType[*awsapi.Error](failed)
	if !called || !call.FIPS || (call.Failure != awsapi.Unreachable && !call.TimedOut) {
		return ""
	}
	prefix, _, _ := strings.Cut(call.Action, ":")
	if service, lacks := withoutFIPS[prefix]; lacks {
		return fmt.Sprintf("AWS lists no FIPS endpoint for %s; endpoints.%s can name the ordinary one.", service, prefix)
	}
	return ""
}

// blockSearchAdvice names a cause of running out of time that is no fault of the network's.
func blockSearchAdvice(failed *inventory.FetchError) string {
	if failed.What != inventory.BlockOfferings || !errors.Is(failed, context.DeadlineExceeded) {
		return ""
	}
	return "AWS takes these searches only slowly, so each type of each search has two seconds to itself in a region. Fewer types, or fewer searches, end sooner."
}
