package shortage

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var (
	twoZones    = []string{"us-west-2a", "us-west-2b"}
	inZoneA     = Pool{Zone: "us-west-2a"}
	webTemplate = capacity.TemplateRef{ID: "lt-web", Version: "1"}
)

func groupIn(markets []capacity.Type, types ...string) Definition {
	return GroupDefinition(capacity.AutoScalingGroup{
		InstanceTypes: types, Markets: markets, Zones: twoZones, SubnetIDs: []string{"subnet-a", "subnet-b"}, Template: webTemplate,
	})
}

func spotGroup(types ...string) Definition { return groupIn([]capacity.Type{capacity.Spot}, types...) }

func onDemandGroup(types ...string) Definition {
	return groupIn([]capacity.Type{capacity.OnDemand}, types...)
}

func mixedGroup(types ...string) Definition {
	return groupIn([]capacity.Type{capacity.OnDemand, capacity.Spot}, types...)
}

// spotFleet has an override for each "type zone".
func spotFleet(overrides ...string) (definition Definition) {
	for _, override := range overrides {
		instanceType, zone, _ := strings.Cut(override, " ")
		definition = append(definition, Override(Pool{InstanceType: instanceType, Zone: zone, CapacityType: capacity.Spot}))
	}
	return definition
}

var definitionTests = map[string]struct {
	failure    Failure
	definition Definition
	want       outcome
}{
	"one type":            {Failure{Message: noSpot, Pool: inZoneA}, spotGroup("m5.large"), blocks(spotScope)},
	"one type, twice":     {Failure{Message: noSpot, Pool: inZoneA}, spotGroup("m5.large", "m5.large"), blocks(spotScope)},
	"two types":           {Failure{Message: noSpot, Pool: inZoneA}, spotGroup("m5.large", "c5.large"), vague(codeNoStock)},
	"requirements":        {Failure{Message: noSpot, Pool: inZoneA}, Definition{{InstanceTypes: []string{"m5.large"}, AttributeBased: true}}, vague(codeNoStock)},
	"one zone":            {Failure{Message: noSpot}, spotFleet("m5.large us-west-2a"), blocks(spotScope)},
	"two zones":           {Failure{Message: noSpot}, spotGroup("m5.large"), vague(codeNoStock)},
	"zone since removed":  {Failure{Message: noSpot, Pool: inZoneA}, spotFleet("m5.large us-west-2c"), blocks(spotScope)},
	"zone picks the type": {Failure{Message: noSpot, Pool: inZoneA}, spotFleet("m5.large us-west-2a", "c5.large us-west-2b"), blocks(spotScope)},
	"name beside an ID":   {Failure{Message: noSpot, Pool: inZoneA}, spotFleet("m5.large us-west-2a", "c5.large usw2-az1"), vague(codeNoStock)},
	"suggested zone":      {Failure{Message: noSpot + " Try choosing us-west-2a."}, spotFleet("m5.large us-west-2a"), vague(codeNoStock)},
	"filler":              {Failure{Code: codeUnfulfillable, Message: filler}, spotFleet("m5.large us-west-2a"), vague(codeUnfulfillable)},
	"placement group":     {Failure{Message: noStock}, Definition{{Isolated: true}}, vague(codeNoStock)},

	"one market":             {Failure{Message: notOffered}, spotGroup("m5.large", "c5.large"), blocks(spotScope)},
	"two markets":            {Failure{Message: noStock}, mixedGroup("m5.large"), blocks(anyScope)},
	"message beats group":    {Failure{Message: "Could not launch On-Demand Instances. " + noStock}, spotGroup("c5.large"), blocks(onDemandScope)},
	"on-demand, unfulfilled": {Failure{Code: codeUnfulfillable, Pool: inZoneA}, onDemandGroup("m5.large"), blocks(onDemandScope)},

	"the group's zones": {
		Failure{Message: noStockAtAll}, onDemandGroup("m5.large", "c5.large"),
		blocks(onDemandScope, capacity.Scope{InstanceType: "m5.large", Zone: "us-west-2b", CapacityType: capacity.OnDemand}),
	},
	"the type's zones": {Failure{Message: noStockAtAll}, spotFleet("m5.large us-west-2a", "c5.large us-west-2b"), blocks(spotScope)},
	"an open zone":     {Failure{Message: noStockAtAll}, spotFleet("m5.large us-west-2a", "m5.large"), blocks(capacity.Scope{InstanceType: "m5.large", CapacityType: capacity.Spot})},
	"the fleet's subnets": {
		Failure{Message: noStockAtAll}, Definition{{SubnetIDs: []string{"subnet-a", "subnet-b"}}},
		blocks(capacity.Scope{InstanceType: "m5.large", SubnetID: "subnet-a"}, capacity.Scope{InstanceType: "m5.large", SubnetID: "subnet-b"}),
	},

	"one class":          {Failure{Message: overQuota}, onDemandGroup("g5.xlarge", "vt1.3xlarge"), blocks(capacity.Scope{QuotaClass: "g-and-vt", CapacityType: capacity.OnDemand})},
	"two classes":        {Failure{Message: overQuota}, onDemandGroup("m5.large", "g5.xlarge"), vague(codeVCPUQuota)},
	"a type of no class": {Failure{Message: overQuota}, onDemandGroup("m5.large", "mac2.metal"), vague(codeVCPUQuota)},
	"class, two markets": {Failure{Message: overQuota}, mixedGroup("m5.large", "c5.large"), vague(codeVCPUQuota)},
	"spot quota":         {Failure{Code: codeSpotQuota}, mixedGroup("m5.large", "c5.large"), blocks(capacity.Scope{QuotaClass: "standard", CapacityType: capacity.Spot})},

	"one subnet":       {Failure{Code: codeSubnetFull}, Definition{Override(spotPool)}, blocks(capacity.Scope{SubnetID: "subnet-a"})},
	"two subnets":      {Failure{Code: codeSubnetFull}, spotGroup("m5.large"), vague(codeSubnetFull)},
	"two reservations": {Failure{Code: codeReservationFull}, Definition{{ReservationID: "cr-1"}, {ReservationID: "cr-2"}}, vague(codeReservationFull)},
}

func TestDefinitionCompletesAFailure(t *testing.T) {
	for name, test := range definitionTests {
		t.Run(name, func(t *testing.T) { expect(t, failed(test.failure).WithDefinition(test.definition), test.want) })
	}
}

func TestTemplateCompletesADefinition(t *testing.T) {
	tests := map[string]struct {
		failure    Failure
		definition Definition
		template   capacity.TemplateVersion
		needed     bool
		want       outcome
	}{
		"type":           {Failure{Message: noSpot, Pool: inZoneA}, groupIn(nil), capacity.TemplateVersion{InstanceType: "m5.large"}, true, blocks(spotScope)},
		"overridden":     {Failure{Message: noSpot, Pool: inZoneA}, spotGroup("c5.large", "r5.large"), capacity.TemplateVersion{InstanceType: "m5.large"}, false, vague(codeNoStock)},
		"requirements":   {Failure{Message: noSpot, Pool: inZoneA}, groupIn(nil), capacity.TemplateVersion{AttributeBased: true}, true, vague(codeNoStock)},
		"on-demand":      {Failure{Message: noStock}, groupIn(nil), capacity.TemplateVersion{}, true, blocks(onDemandScope)},
		"spot":           {Failure{Message: noStock}, groupIn(nil), capacity.TemplateVersion{MarketType: "spot"}, true, blocks(spotScope)},
		"Capacity Block": {Failure{Message: noStock}, groupIn(nil), capacity.TemplateVersion{MarketType: "capacity-block"}, true, vague(codeNoStock)},
		"mixed policy":   {Failure{Message: noStock}, mixedGroup("m5.large"), capacity.TemplateVersion{}, false, blocks(anyScope)},
		"zone":           {Failure{Message: noSpot}, Definition{{Template: webTemplate}}, capacity.TemplateVersion{InstanceType: "m5.large", Zone: "us-west-2a"}, true, blocks(spotScope)},
		"reservation":    {Failure{Code: codeReservationFull}, onDemandGroup("m5.large"), capacity.TemplateVersion{ReservationID: "cr-1"}, true, blocks(capacity.Scope{ReservationID: "cr-1"})},
		"complete":       {Failure{Message: noSpot, Pool: spotPool}, groupIn(nil), capacity.TemplateVersion{InstanceType: "c5.large"}, false, blocks(spotScope)},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			evidence := failed(test.failure).WithDefinition(test.definition)
			if got := evidence.NeededTemplates(since); cmp.Equal(got, []capacity.TemplateRef{webTemplate}) != test.needed {
				t.Errorf("needed templates = %v", got)
			}
			expect(t, evidence.WithTemplates(map[capacity.TemplateRef]capacity.TemplateVersion{webTemplate: test.template}), test.want)
		})
	}
}

func TestNewTypeDoesNotInheritAFailure(t *testing.T) {
	launched := func(instanceType string, minutes int) Launch {
		return Launch{Pool{InstanceType: instanceType, Zone: "us-west-2b", CapacityType: capacity.Spot}, noon.Add(time.Duration(minutes) * time.Minute)}
	}
	tests := map[string]struct {
		launches []Launch
		want     outcome
	}{
		"no other type":           {[]Launch{launched("m5.large", 5)}, blocks(spotScope)},
		"changed before it":       {[]Launch{launched("c5.large", -30), launched("m5.large", -10)}, blocks(spotScope)},
		"changed at unknown time": {[]Launch{launched("c5.large", -30), launched("m5.large", 5)}, vague(codeNoStock)},
		"changed and back":        {[]Launch{launched("m5.large", -30), launched("c5.large", 5)}, vague(codeNoStock)},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			evidence := failed(Failure{Message: noSpot, Pool: inZoneA, Definition: spotGroup("m5.large")})
			expect(t, Merge(evidence, Evidence{Launches: test.launches}).WithFormerTypes(), test.want)
		})
	}
}

func TestLapsedFailureNeedsNothing(t *testing.T) {
	evidence, later := failed(Failure{Message: noSpot}), noon.Add(time.Second)
	if !evidence.NeedsDefinition(noon) || evidence.NeedsDefinition(later) || len(evidence.WithDefinition(groupIn(nil)).NeededTemplates(later)) > 0 {
		t.Error("only a failure within the lookback should cause a call")
	}
}

func TestDenialIsNamedOnlyWhereTheCallCouldHelp(t *testing.T) {
	const action = "ec2:DescribeLaunchTemplateVersions"
	tests := map[string]struct {
		failure Failure
		named   bool
	}{
		"no definition":   {Failure{Message: noSpot}, true},
		"no template":     {Failure{Message: noSpot, Definition: groupIn(nil)}, true},
		"long message":    {Failure{Message: strings.Repeat(noSpot, 20)}, true},
		"types are known": {Failure{Message: noSpot, Definition: spotGroup("m5.large", "c5.large")}, false},
		"price cap":       {Failure{Code: "SpotMaxPriceTooLow"}, false},
	}
	for name, test := range tests {
		report := failed(test.failure).WithDenial(action).Report(since)
		checkSafe(t, report)
		if message := report.Unattributed[0].Message; strings.Contains(message, action) != test.named {
			t.Errorf("%s: message = %q", name, message)
		}
	}
}
