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
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
)

// diagnose words a failed read: what went wrong, on which argument, and what to do.
func (r *run) diagnose(err error) diag.Diagnostic {
	if tooFew, ok := errors.AsType[*selection.TooFewError](err); ok {
		return errorOn(tooFew.Argument, "Too few instance types match", describeTooFew(tooFew))
	}
	if wrong, ok := errors.AsType[*selection.ArgumentError](err); ok {
		return errorOn(wrong.Argument, "Invalid "+wrong.Argument, wrong.Message)
	}
	if failed, ok := errors.AsType[*inventory.FetchError](err); ok {
		return errorOn(failed.Argument, "Cannot read "+failed.What, paragraphs(r.describeCause(failed), pricingAdvice(failed)))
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
	at := path.Empty()
	for name := range strings.SplitSeq(argument, ".") {
		at = at.AtName(name)
	}
	return diag.NewAttributeErrorDiagnostic(at, summary, detail)
}

func (r *run) describeCause(failed *inventory.FetchError) string {
	needer := lo.Ternary(failed.Argument == "", "This data source", "The argument "+failed.Argument)
	if call, ok := errors.AsType[*awsapi.Error](failed); ok {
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
	case errors.Is(failed, context.Canceled):
		return "The read was cancelled."
	}
	return sentence(failed.Err.Error())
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
	if failed.What != inventory.OnDemandPricesNeed || !outOfReach {
		return ""
	}
	advice := `Set pricing_region to call the Pricing API in another region, or on_demand_prices = "snapshot" to do without it.`
	if called && strings.Contains(call.Message, "pricing-fips") {
		advice += " AWS lists no FIPS endpoint for it; endpoints.pricing can name the ordinary one."
	}
	return advice
}

func describeTooFew(e *selection.TooFewError) string {
	funnel := []string{fmt.Sprintf("Of the %d types in %s, these were rejected:", e.Considered, e.Region)}
	for _, row := range e.Rejected {
		funnel = append(funnel, fmt.Sprintf("  %5d  %s (%s)", row.Count, row.Reason, strings.Join(row.Examples, ", ")))
	}
	explanations := lo.Map(slices.Sorted(maps.Keys(e.Explanations)), func(name string, _ int) string { return "  " + name + ": " + e.Explanations[name] })
	unrecorded := slices.ContainsFunc(e.Rejected, func(row selection.Rejection) bool { return strings.HasPrefix(row.Reason, "snapshot_file:") })
	return paragraphs(
		e.Message, strings.Join(funnel, "\n"), strings.Join(explanations, "\n"), lo.Ternary(unrecorded, recordAdvice(e.Region), ""),
		"Destroy reads data sources too; `terraform destroy -refresh=false` skips them.",
	)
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
