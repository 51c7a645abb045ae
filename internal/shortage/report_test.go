package shortage

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

func TestRepeatRenews(t *testing.T) {
	report := Evidence{Failures: []Failure{
		{Pool: spotPool, Code: codeNoStock, Message: "old", Source: "a", Time: since},
		{Pool: spotPool, Code: codeUnfulfillable, Message: "new", Source: "b", Time: noon.In(time.FixedZone("east", 3600))},
	}, Launches: []Launch{{spotPool, since.Add(time.Minute)}}}.Report(since)
	if diff := cmp.Diff([]Shortage{{spotScope, codeUnfulfillable, "new", "b", noon}}, report.Shortages); diff != "" {
		t.Fatal(diff)
	}
	if zone := report.Shortages[0].LastSeen.Location(); zone != time.UTC {
		t.Errorf("LastSeen is in %v, want UTC", zone)
	}
}

func TestLapse(t *testing.T) {
	at := func(when time.Time) Evidence {
		return Evidence{
			Failures: []Failure{{Pool: spotPool, Code: codeNoStock, Time: when}, {Code: codeVCPUQuota, Time: when}},
			Gaps:     []Unattributed{{Code: CodeTruncated, LastSeen: when}},
		}
	}
	expect(t, at(since), outcome{[]capacity.Scope{spotScope}, []string{CodeTruncated, codeVCPUQuota}})
	expect(t, at(since.Add(-time.Nanosecond)), outcome{})
	expect(t, at(time.Time{}), vague(CodeTruncated, codeNoStock, codeVCPUQuota))
}

func TestWhichInstancesClear(t *testing.T) {
	var (
		stock   = Failure{Pool: onDemandPool, Code: codeNoStock}
		bare    = Failure{Message: noStock}
		quota   = Failure{Pool: onDemandPool, Code: codeVCPUQuota}
		subnet  = Failure{Pool: onDemandPool, Code: codeSubnetFull}
		reserve = Failure{Pool: Pool{ReservationID: "cr-1"}, Code: codeReservationFull}
	)
	tests := map[string]struct {
		failure Failure
		change  func(*capacity.Instance)
		cleared bool
	}{
		"same pool":            {stock, func(*capacity.Instance) {}, true},
		"since terminated":     {stock, func(i *capacity.Instance) { i.State = "terminated" }, true},
		"other subnet":         {stock, func(i *capacity.Instance) { i.SubnetID = "subnet-b" }, true},
		"same instant":         {stock, func(i *capacity.Instance) { i.LaunchTime = noon }, false},
		"other type":           {stock, func(i *capacity.Instance) { i.InstanceType = "m5.xlarge" }, false},
		"other zone":           {stock, func(i *capacity.Instance) { i.Zone = "us-west-2b" }, false},
		"other market":         {stock, func(i *capacity.Instance) { i.Lifecycle = "spot" }, false},
		"any market":           {bare, func(i *capacity.Instance) { i.Lifecycle = "spot" }, true},
		"in a reservation":     {bare, func(i *capacity.Instance) { i.ReservationID = "cr-1" }, false},
		"in a block":           {bare, func(i *capacity.Instance) { i.Lifecycle = "capacity-block" }, false},
		"same quota":           {quota, func(i *capacity.Instance) { i.InstanceType, i.Zone = "c5.large", "us-west-2b" }, true},
		"other quota":          {quota, func(i *capacity.Instance) { i.InstanceType = "g5.xlarge" }, false},
		"address found":        {subnet, func(i *capacity.Instance) { i.InstanceType, i.ReservationID = "c5.large", "cr-1" }, true},
		"address elsewhere":    {subnet, func(i *capacity.Instance) { i.SubnetID = "subnet-b" }, false},
		"reservation has room": {reserve, func(i *capacity.Instance) { i.ReservationID = "cr-1" }, true},
		"other reservation":    {reserve, func(i *capacity.Instance) { i.ReservationID = "cr-2" }, false},
	}
	for name, test := range tests {
		instance := capacity.Instance{InstanceType: "m5.large", Zone: "us-west-2a", SubnetID: "subnet-a", LaunchTime: noon.Add(time.Second)}
		test.change(&instance)
		report := Merge(failed(test.failure), FromInstances([]capacity.Instance{instance})).Report(since)
		if cleared := len(report.Shortages) == 0; cleared != test.cleared {
			t.Errorf("%s: cleared = %t", name, cleared)
		}
	}
}

func TestBlocksSparesReservations(t *testing.T) {
	tests := []struct {
		scope  capacity.Scope
		market capacity.Type
		want   bool
	}{
		{anyScope, capacity.Spot, true},
		{anyScope, capacity.OnDemand, true},
		{anyScope, capacity.Reserved, false},
		{spotScope, capacity.OnDemand, false},
		{capacity.Scope{SubnetID: "subnet-a"}, capacity.Reserved, true},
	}
	for _, test := range tests {
		offering := &capacity.Offering{
			InstanceType: &capacity.InstanceType{Name: "m5.large"}, Zone: capacity.Zone{Name: "us-west-2a"}, SubnetID: "subnet-a", CapacityType: test.market,
		}
		covers := func(scope capacity.Scope) bool { return scope.Covers(offering) }
		if got := slices.ContainsFunc(Shortage{Scope: test.scope}.Blocks(), covers); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

func TestUnattributedIsBounded(t *testing.T) {
	evidence := Evidence{Gaps: []Unattributed{{Code: CodeTruncated, Message: "gap", LastSeen: since}}}
	for i := range 200 {
		evidence.Failures = append(evidence.Failures, Failure{Code: codeNoStock, Message: fmt.Sprint(i % 100), Time: since.Add(time.Duration(i) * time.Second)})
	}
	rows := evidence.Report(since).Unattributed
	if len(rows) != 1+maxUnattributed {
		t.Fatalf("got %d rows, want the gap and %d more", len(rows), maxUnattributed)
	}
	got := []string{rows[0].Message, rows[1].Message, rows[maxUnattributed].Message}
	if diff := cmp.Diff([]string{"gap", "99", "81 more failures that name no pool are not listed."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNewerNoiseDoesNotPushOutAPriceCap(t *testing.T) {
	evidence := Evidence{Failures: []Failure{{Code: "SpotMaxPriceTooLow", Time: since}}}
	for i := range 2 * maxUnattributed {
		evidence.Failures = append(evidence.Failures, Failure{Message: fmt.Sprintf("The hook of i-%d was abandoned.", i), Time: noon})
	}
	rows := evidence.Report(since).Unattributed
	if len(rows) != maxUnattributed || rows[maxUnattributed-2].Code != "SpotMaxPriceTooLow" {
		t.Errorf("got %+v, want the price cap as the oldest row that is listed", rows)
	}
}

func oneOf[V any](t *rapid.T, values ...V) V { return rapid.SampledFrom(values).Draw(t, "choice") }

func drawPool(t *rapid.T) Pool {
	return Pool{
		InstanceType: oneOf(t, "m5.large", "c5.large", "g5.xlarge", ""), Zone: oneOf(t, "us-west-2a", "us-west-2b", ""),
		CapacityType: oneOf(t, capacity.Spot, capacity.OnDemand, ""), SubnetID: oneOf(t, "subnet-a", "subnet-b", ""), ReservationID: oneOf(t, "", "cr-1"),
	}
}

// drawTime has few values, so that ties are common.
func drawTime(t *rapid.T) time.Time {
	return noon.Add(-oneOf(t, 0, 20*time.Minute, time.Hour, 90*time.Minute))
}

func drawEvidence(t *rapid.T) Evidence {
	failure := rapid.Custom(func(t *rapid.T) Failure {
		code := oneOf(t, codeNoStock, codeUnfulfillable, codeUnsupported, codeVCPUQuota, codeSpotQuota, codeNoSpotRole, codeSubnetFull, codeReservationFull, "Throttling")
		return Failure{Pool: drawPool(t), Code: code, Message: oneOf(t, "", "One.", "Two."), Source: oneOf(t, "a", "b"), Time: drawTime(t)}
	})
	launch := rapid.Custom(func(t *rapid.T) Launch { return Launch{drawPool(t), drawTime(t)} })
	return Evidence{Failures: rapid.SliceOfN(failure, 5, 80).Draw(t, "failures"), Launches: rapid.SliceOfN(launch, 0, 8).Draw(t, "launches")}
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		evidence := drawEvidence(t)
		twice := Merge(evidence, evidence)
		shuffled := Evidence{Failures: rapid.Permutation(twice.Failures).Draw(t, "failures"), Launches: rapid.Permutation(twice.Launches).Draw(t, "launches")}
		if diff := cmp.Diff(evidence.Report(since), shuffled.Report(since)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestLaterSuccessClearsAndAddsNothing(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		evidence := drawEvidence(t)
		before := evidence.Report(since).Shortages
		for _, found := range before {
			pool := Pool{InstanceType: string(found.InstanceType), Zone: found.Zone, CapacityType: found.CapacityType, SubnetID: found.SubnetID, ReservationID: found.ReservationID}
			after := Merge(evidence, Evidence{Launches: []Launch{{pool, found.LastSeen.Add(time.Second)}}}).Report(since).Shortages
			if slices.ContainsFunc(after, func(s Shortage) bool { return s.Scope == found.Scope || !slices.Contains(before, s) }) {
				t.Fatalf("a launch in %+v left %+v", pool, after)
			}
		}
	})
}

func TestShorterLookbackOnlyDropsOlderShortages(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		evidence, cut := drawEvidence(t), drawTime(t)
		want := slices.DeleteFunc(evidence.Report(noon.Add(-24*time.Hour)).Shortages, func(s Shortage) bool { return s.LastSeen.Before(cut) })
		if got := evidence.Report(cut).Shortages; !slices.Equal(got, want) {
			t.Fatal(cmp.Diff(want, got))
		}
	})
}
