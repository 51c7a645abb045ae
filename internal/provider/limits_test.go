//go:build linux

package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const limitsMostEntries = 1000

// limitsWorkspace runs the real binary, which the kernel ends if it passes
// 512 MiB of data or 60 s of CPU time.
func limitsWorkspace(t *testing.T, providerBlock string) *acctest.Workspace {
	t.Helper()
	w := acctest.NewWithBinary(t, providerBlock)
	const script = "capped/terraform-provider-ec2capacity"
	w.Write(script, fmt.Sprintf("#!/bin/sh\nulimit -d 524288 && ulimit -t 60 && exec %q\n", acctest.Binary(t)))
	if err := os.Chmod(filepath.Join(w.Dir, script), 0o700); err != nil {
		t.Fatal(err)
	}
	w.Write("cli.tfrc", fmt.Sprintf("provider_installation {\n dev_overrides {\n \"ec2capacity/ec2capacity\" = %q\n }\n}\n", filepath.Join(w.Dir, "capped")))
	return w
}

// limitsRepeat joins so many copies of a format, each with its own number.
func limitsRepeat(count int, format, separator string) string {
	return strings.Join(lo.Times(count, func(i int) string { return fmt.Sprintf(format, i+1) }), separator)
}

// limitsArguments holds arguments of that size which leave the answer as it is, by name.
func limitsArguments(size int) map[string]string {
	return map[string]string{
		"excluded_instance_types": "excluded_instance_types = [" + limitsRepeat(size, `"*q%d*"`, ", ") + "]",
		"explain":                 "explain = [" + limitsRepeat(size, `"q%d.large"`, ", ") + "]",
		"unavailable":             limitsRepeat(size, `unavailable { instance_type = "q%d*" }`, "\n"),
		"reservation_selector":    limitsRepeat(size, `reservation_selector { id = "cr-%017d" }`, "\n"),
		"discount":                limitsRepeat(size, "discount {\n percent = 5\n instance_types = [\"q%d*\", "+limitsRepeat(19, `"*q%d*"`, ", ")+"]\n}", "\n"),
		"requirement":             limitsRepeat(size, "requirement {\n key = \"karpenter.k8s.aws/instance-family\"\n operator = \"NotIn\"\n values = [\"q%d\"]\n}", "\n"),
	}
}

func limitsConfig(arguments map[string]string) string {
	return strings.Join(lo.MapToSlice(arguments, func(name, argument string) string {
		return fmt.Sprintf("data \"ec2capacity_offerings\" %q {\n min_vcpus = 4\n%s\n}\n", name, argument)
	}), "")
}

func TestAccLimits_atTheMostEntries(t *testing.T) {
	t.Parallel()
	arguments := limitsArguments(limitsMostEntries)
	arguments["plain"] = ""
	run := limitsWorkspace(t, acctest.Offline).Apply(limitsConfig(arguments)).Succeeded()
	for name := range arguments {
		acctest.Equal(t, name, run.Offerings(name).InstanceTypes, run.Offerings("plain").InstanceTypes)
	}
	acctest.Equal(t, "explanations", len(run.Offerings("explain").Explanations), limitsMostEntries)
}

func TestAccLimits_pastTheMostEntries(t *testing.T) {
	t.Parallel()
	arguments := limitsArguments(limitsMostEntries + 1)
	arguments["subnet_tags"] = "subnet_tags = {" + limitsRepeat(limitsMostEntries+1, `key%d = "x"`, ", ") + "}"
	run := limitsWorkspace(t, acctest.Offline).Validate(limitsConfig(arguments))
	for name := range arguments {
		run.FailedWith(name, "at most 1000", "1001")
	}
	acctest.Equal(t, "errors", len(run.Errors), len(arguments))
}

func TestAccLimits_listingThatNeverEnds(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t, awsfake.WithoutThrottling())
	fake.Inject(awsfake.Fault{Kind: awsfake.EndlessTokens, Action: "DescribeCapacityReservations"})
	limitsWorkspace(t, acctest.Provider(fake, `read_timeout = "1h"`)).Plan(`data "ec2capacity_reservations" "all" {}`).
		FailedWith("ec2:DescribeCapacityReservations", "limit of 10000 pages")
}

// A matcher that backtracks would try every way to spread the name over the stars.
func TestAccLimits_patternMadeToBacktrack(t *testing.T) {
	t.Parallel()
	name := "m5" + strings.Repeat("a", 60) + ".large"
	fake := awsfake.New(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.KeepTypes("m5.large")
		r.AddType(name, "m5.large", "0.01")
	})
	nearMiss, match := strings.Repeat("*a", 30)+"*b", strings.Repeat("*a", 30)+"*e"
	run := limitsWorkspace(t, acctest.Provider(fake)).Apply(fmt.Sprintf(`
	  data "ec2capacity_instance_types" "near_miss" { excluded_instance_types = [%q, %q] }
	  data "ec2capacity_instance_types" "match" { allowed_instance_types = [%q] }
	`, nearMiss, strings.Repeat("*", 100)+"b", match)).Succeeded()
	acctest.Equal(t, "after a near miss", run.InstanceTypes("near_miss").InstanceTypes, []string{"m5.large", name})
	acctest.Equal(t, "after a match", run.InstanceTypes("match").InstanceTypes, []string{name})
}
