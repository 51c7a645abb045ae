package provider_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// accountWith returns an account that is sold only these types, and a workspace for it.
func accountWith(t *testing.T, types string, change func(*awsfake.Region)) (*acctest.Workspace, *awsfake.Server) {
	t.Helper()
	fake := awsfake.New(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.KeepTypes(strings.Fields(types)...)
		if change != nil {
			change(r)
		}
	})
	return acctest.New(t, acctest.Provider(fake)), fake
}

// accountBlocks writes data blocks of one kind, from their bodies by name.
func accountBlocks(kind string, bodies map[string]string) string {
	return strings.Join(lo.Map(slices.Sorted(maps.Keys(bodies)), func(name string, _ int) string {
		return fmt.Sprintf("data \"ec2capacity_%s\" %q {\n%s\n}\n", kind, name, bodies[name])
	}), "")
}

// accountBlock writes a nested block, with a line for each part between semicolons.
func accountBlock(name, body string) string {
	return fmt.Sprintf("\n%s {\n%s\n}\n", name, strings.ReplaceAll(body, ";", "\n"))
}

func accountExample(path string) string {
	return string(lo.Must(os.ReadFile("../../examples/" + path)))
}

type reservationRow struct {
	ID, State, Platform, Tenancy string
	Owner                        string `json:"owner_id"`
	Zone                         string `json:"availability_zone"`
	ZoneID                       string `json:"availability_zone_id"`
	Total                        int    `json:"total_instance_count"`
	Free                         int    `json:"available_instance_count"`
	Type                         string `json:"reservation_type"`
	Match                        string `json:"instance_match_criteria"`
	End                          string `json:"end_date"`
	Reason                       string `json:"unusable_reason"`
	Usable                       bool
	Tags                         map[string]string
}

type reservationsResult struct {
	Reservations []reservationRow
	IDs          []string
	Free         int            `json:"available_instance_count"`
	ByType       map[string]int `json:"available_by_instance_type"`
	ByZone       map[string]int `json:"available_by_availability_zone"`
	Missing      []string       `json:"missing_ids"`
}

func assortedReservations(r *awsfake.Region) {
	web := map[string]string{"team": "web"}
	r.Reservations = []capacity.Reservation{
		{ID: "cr-1", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 4, Available: 3, Tags: web},
		{ID: "cr-2", InstanceType: "m5.large", ZoneID: "use1-az2", Total: 20, Available: 1, Tags: web, Match: capacity.Targeted},
		{ID: "cr-3", InstanceType: "c5.large", ZoneID: "use1-az1", Total: 2, Tags: map[string]string{"team": "db"}},
		{ID: "cr-4", InstanceType: "c5.large", ZoneID: "use1-az4", Total: 500, Available: 100, OwnerID: "999999999999", Tags: web},
		{ID: "cr-5", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 1, Available: 1, End: awsfake.Now.Add(-time.Minute)},
		{ID: "cr-6", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 1, Available: 1, State: "cancelled"},
		{ID: "cr-7", InstanceType: "p5.48xlarge", ZoneID: "use1-az2", Total: 1, Available: 1, Type: capacity.CapacityBlock, End: awsfake.Now.Add(20 * time.Minute)},
	}
}

func TestAccReservations_selectorsSumsAndReasons(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large", assortedReservations)
	selector := func(body string) string { return accountBlock("reservation_selector", body) }
	cases := map[string][2]string{
		"all":      {"", "cr-1 cr-2 cr-3 cr-4"},
		"nulls":    {selector("id = null"), "cr-1 cr-2 cr-3 cr-4"},
		"overlap":  {selector(`id = " CR-1 "`) + selector(`tags = { team = "web" }`) + selector(`id = "cr-9"`), "cr-1 cr-2"},
		"any_tag":  {selector(`tags = { team = "*" }`), "cr-1 cr-2 cr-3"},
		"and":      {selector(`tags = { team = "web" }; instance_match_criteria = "Targeted"`), "cr-2"},
		"shared":   {selector(`owner_id = "999999999999"`), "cr-4"},
		"blocks":   {selector(`reservation_type = "CAPACITY_BLOCK"`) + "include_unusable = true", "cr-7"},
		"zones":    {`availability_zones = ["US-EAST-1B", "use1-az4"]`, "cr-1 cr-3 cr-4"},
		"types":    {`instance_types = ["C5.*"]`, "cr-3 cr-4"},
		"none":     {`tenancy = "dedicated"`, ""},
		"unusable": {"include_unusable = true\nplatform = \"Red Hat Enterprise Linux\"\navailability_zones = [\"use1-az1\", \"use1-az2\"]", "cr-1 cr-2 cr-3 cr-5 cr-6 cr-7"},
	}
	run := workspace.Apply(accountBlocks("reservations", lo.MapValues(cases, func(c [2]string, _ string) string { return c[0] }))).Quiet()
	read := func(name string) reservationsResult {
		return acctest.Data[reservationsResult](run, "ec2capacity_reservations."+name)
	}
	for name, c := range cases {
		acctest.Equal(t, name, read(name).IDs, strings.Fields(c[1]))
	}
	acctest.Equal(t, "free", read("all").Free, 104)
	acctest.Equal(t, "by type", read("all").ByType, map[string]int{"m5.large": 4, "c5.large": 100})
	acctest.Equal(t, "by zone", read("all").ByZone, map[string]int{"us-east-1b": 3, "us-east-1c": 1, "us-east-1d": 100})
	acctest.Equal(t, "free under overlapping selectors", read("overlap").Free, 4)
	acctest.Equal(t, "missing", read("overlap").Missing, []string{"cr-9"})
	acctest.Equal(t, "shared", read("shared").Reservations, []reservationRow{{
		ID: "cr-4", Owner: "999999999999", Zone: "us-east-1d", ZoneID: "use1-az4", Total: 500, Free: 100, Usable: true,
		State: "active", Platform: "linux", Tenancy: "default", Type: "default", Match: "open", Tags: map[string]string{},
	}})
	acctest.Equal(t, "end", read("blocks").Reservations[0].End, "2026-10-01T12:20:00Z")
	const platform = "is for platform linux, not rhel"
	acctest.Equal(t, "reasons", lo.Map(read("unusable").Reservations, func(r reservationRow, _ int) string { return r.Reason }),
		[]string{platform, platform, platform, "is past its end date", "is cancelled, not active", "is a Capacity Block in its last 70 minutes"})
	acctest.Equal(t, "free among the unusable", read("unusable").Free, 0)

	acctest.Equal(t, "actions", slices.Sorted(maps.Keys(fake.Counts())), []string{"DescribeAvailabilityZones", "DescribeCapacityReservations"})
	acctest.Equal(t, "listings", lo.CountBy(fake.Requests("DescribeCapacityReservations"), func(r awsfake.Request) bool { return r.Page == 1 }), 1)
}

func TestAccReservations_exampleWarnsWhenNearlyFull(t *testing.T) {
	t.Parallel()
	workspace, _ := accountWith(t, "m5.large", assortedReservations)
	run := workspace.Apply(accountExample("data-sources/ec2capacity_reservations/data-source.tf")).Succeeded().Warned("Under 10% is free in cr-2.")
	acctest.Equal(t, "free_by_zone", acctest.Output[map[string]int](run, "free_by_zone"), map[string]int{"us-east-1b": 3, "us-east-1c": 1})
}

func TestAccReservations_failureIsNeverAnEmptyList(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "m5.large", assortedReservations)
	workspace.Plan(accountBlocks("reservations", map[string]string{"typo": `availability_zones = ["us-east-1z"]`})).
		FailedWith("availability_zones =", `"us-east-1z" is not a zone of us-east-1`)

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeCapacityReservations"})
	const denied = "AWS denied ec2:DescribeCapacityReservations in us-east-1"
	workspace.Plan(accountBlocks("reservations", map[string]string{"all": ""})+
		accountBlocks("offerings", map[string]string{"web": `capacity_types = ["reserved", "on-demand"]`})).
		FailedWith("ec2capacity_reservations.all", denied).
		FailedWith("ec2capacity_offerings.web", denied, "The argument capacity_types needs it")
}

func TestAccReservations_whatNeedsTheAccountFailsOffline(t *testing.T) {
	t.Parallel()
	acctest.New(t, acctest.Offline).Plan(accountBlocks("reservations", map[string]string{"all": ""})+
		accountBlocks("shortages", map[string]string{"spot": "spot_requests = true"})+
		accountBlocks("node_group", map[string]string{"web": "cluster_name = \"main\"\nnode_group_name = \"web\""})+
		accountBlocks("offerings", map[string]string{"quotas": "check_quotas = true"})).
		FailedWith("needs capacity reservations", "offline = true").
		FailedWith("spot_requests needs Spot requests", "offline = true").
		FailedWith("needs the node group", "offline = true").
		FailedWith("check_quotas needs", "offline = true")
}
