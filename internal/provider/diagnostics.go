package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/keep"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank"
)

// diagnose words a failed read: what went wrong, on which argument, and what to do.
func (r *run) diagnose(err error) diag.Diagnostic {
	if errors.Is(err, context.Canceled) {
		return diag.NewErrorDiagnostic("The read was cancelled", "Terraform was interrupted.")
	}
	if diagnostic := r.diagnoseAcrossRegions(err); diagnostic != nil {
		return diagnostic
	}
	if tooFew, ok := errors.AsType[*rank.TooFewError](err); ok {
		return errorOn(tooFew.Argument, "Too few instance types match", describeTooFew(tooFew))
	}
	if repair, ok := errors.AsType[*keep.RepairError](err); ok {
		return errorOn("keep.on_repair", repair.Error(), paragraphs(`on_repair is "error", and the arguments or AWS do not permit what is deployed. A repair would be this:`+"\n"+repair.Detail,
			`Change the arguments to permit it, or set on_repair = "apply" for one apply.`))
	}
	if tooLarge, ok := errors.AsType[*filter.PodTooLargeError](err); ok {
		return describePodTooLarge(tooLarge)
	}
	if wrong, ok := errors.AsType[*capacity.ArgumentError](err); ok {
		return errorOn(wrong.Argument, "Invalid "+wrong.Argument, wrong.Message)
	}
	if failed, ok := errors.AsType[*inventory.FetchError](err); ok {
		return errorOn(failed.Argument, "Cannot read "+string(failed.What), paragraphs(r.describeCause(failed), pricingAdvice(failed), fipsAdvice(failed), blockSearchAdvice(failed)))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return diag.NewErrorDiagnostic("The read timed out", fmt.Sprintf("It took longer than read_timeout, which is %s.", r.readTimeout))
	}
	return diag.NewErrorDiagnostic("The read failed", sentence(err.Error()))
}

func errorOn(argument, summary, detail string) diag.Diagnostic {
	if argument == "" {
		return diag.NewErrorDiagnostic(summary, detail)
	}
	// An argument of a block that can repeat is reported on the blocks as a whole.
	argument, _, _ = strings.Cut(argument, "[*]")
	at := path.Empty()
	for name := range strings.SplitSeq(argument, ".") {
		at = at.AtName(name)
	}
	return diag.NewAttributeErrorDiagnostic(at, summary, detail)
}

func (r *run) describeCause(failed *inventory.FetchError) string {
	needer := lo.Ternary(failed.Argument == "", "This data source", "The argument "+failed.Argument)
	if call, ok := errors.AsType[*awsapi.Error](failed); ok {
		if call.TimedOut {
			return r.describeTimeout(call)
		}
		return describeCall(call, needer)
	}
	if missing, ok := errors.AsType[*inventory.NotRecordedError](failed); ok {
		return paragraphs(sentence(missing.Error()), recordAdvice(failed.Region))
	}
	switch {
	case errors.Is(failed, inventory.ErrOffline):
		return fmt.Sprintf("%s needs %s, which no snapshot holds, and the provider has offline = true. Do without it, or remove offline.", needer, failed.What)
	case errors.Is(failed, context.DeadlineExceeded):
		return fmt.Sprintf("No whole answer for %s came within read_timeout, which is %s. Check the network and the endpoints, or raise read_timeout.", failed.Region, r.readTimeout)
	}
	return sentence(failed.Err.Error())
}

func (r *run) describeTimeout(call *awsapi.Error) string {
	advice := "Check the network and the endpoints, or raise read_timeout."
	if call.Failure == awsapi.Throttled {
		advice = "AWS kept throttling it, and the whole account shares that limit. Try again, or raise read_timeout."
	}
	return paragraphs(
		fmt.Sprintf("No whole answer to %s in %s came within read_timeout, which is %s. %s", call.Action, call.Region, r.readTimeout, advice),
		lo.Ternary(call.Message == "", "", "Last failure: "+call.Message),
	)
}

func describeCall(call *awsapi.Error, needer string) string {
	var advice string
	switch call.Failure {
	case awsapi.NoCredentials:
		advice = "The provider has no working AWS credentials. Set profile, or access_key and secret_key, or the AWS environment variables, " +
			"and check any role that it assumes. To plan without an account, set offline = true."
	case awsapi.BadCredentials:
		advice = fmt.Sprintf("AWS refused the credentials for %s in %s. Renew them if they have expired, and check that the region exists and is enabled for the account.", call.Action, call.Region)
	case awsapi.Denied:
		advice = fmt.Sprintf("AWS denied %s in %s. %s needs it: allow that action in IAM.", call.Action, call.Region, needer)
	case awsapi.Throttled:
		advice = fmt.Sprintf("AWS kept throttling %s in %s. Try again, or raise max_retries.", call.Action, call.Region)
	case awsapi.Unreachable:
		advice = fmt.Sprintf("Could not reach AWS for %s in %s. Check that the region exists, and the network, proxy and endpoints settings.", call.Action, call.Region)
	default:
		advice = fmt.Sprintf("%s failed in %s, so there is no whole answer.", call.Action, call.Region)
	}
	return paragraphs(advice, "Cause: "+call.Message)
}

func recordAdvice(region string) string {
	return fmt.Sprintf("Either read live from AWS (remove offline, and any on_demand_prices), or record what is missing with "+
		"`terraform-provider-ec2capacity snapshot --region %s --out FILE` (--platform and --tenancy add prices) and set snapshot_file.", region)
}

// pricingAdvice names the ways around a Pricing API that policy or the network puts out of reach.
func pricingAdvice(failed *inventory.FetchError) string {
	call, called := errors.AsType[*awsapi.Error](failed)
	outOfReach := errors.Is(failed, context.DeadlineExceeded) || errors.Is(failed, awsapi.ErrNoPricingAPI) || (called && call.Failure != awsapi.NoCredentials)
	if failed.What != inventory.OnDemandPrices || !outOfReach {
		return ""
	}
	return `Set pricing_region to call the Pricing API in another region, or on_demand_prices = "snapshot" to do without it.`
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

func describeTooFew(e *rank.TooFewError) string {
	funnel := []string{fmt.Sprintf("Of the %d types in %s, these were rejected:", e.Considered, e.Region)}
	for _, row := range e.Rejected {
		funnel = append(funnel, fmt.Sprintf("  %5d  %s (%s)", row.Count, row.Cause, strings.Join(row.Examples, ", ")))
	}
	explanations := lo.Map(slices.Sorted(maps.Keys(e.Explanations)), func(name string, _ int) string { return "  " + name + ": " + e.Explanations[name] })
	return paragraphs(
		e.Message, lo.Ternary(len(e.Rejected) > 0, strings.Join(funnel, "\n"), ""), strings.Join(explanations, "\n"),
		lo.Ternary(e.Unrecorded, recordAdvice(e.Region), ""),
		"If this stops a destroy, `terraform destroy -refresh=false` skips data sources.",
	)
}

func describePodTooLarge(e *filter.PodTooLargeError) diag.Diagnostic {
	at, subject, free := path.Root("kubernetes").AtName("pod").AtListIndex(e.Pod), fmt.Sprintf("pod[%d]", e.Pod), " free, after DaemonSets and headroom,"
	if e.Pod == node.DaemonSets {
		at, subject, free = path.Root("kubernetes").AtName("daemonset"), "the daemonset blocks", ""
	}
	candidates := "any type that passes the filters" + lo.Ternary(e.Combined, " and meets the other requests", "")
	advice := lo.Ternary(e.Resource == node.ResourceEphemeralStorage, "Lower the request, or raise root_volume_gib.", "Lower the request, or widen the filters.")
	return diag.NewAttributeErrorDiagnostic(at, "No instance type has room for "+subject,
		fmt.Sprintf("The request of %s for %s is %s. The most that %s has%s is %s. %s", subject, e.Resource, &e.Asked, candidates, free, &e.Available, advice))
}

func paragraphs(parts ...string) string { return strings.Join(lo.Compact(parts), "\n\n") }

// sentence turns the text of a Go error into a sentence. A first word that is a name keeps its case.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); !strings.ContainsAny(first, `._-:/"0123456789`) && first == strings.ToLower(first) {
		text = lo.Capitalize(first) + text[len(first):]
	}
	if strings.HasSuffix(text, "?") {
		return text
	}
	return strings.TrimSuffix(text, ".") + "."
}
