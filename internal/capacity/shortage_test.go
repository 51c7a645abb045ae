package capacity_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestScopeCovers(t *testing.T) {
	parts, _ := capacity.ParseName("m5.large")
	spot := capacity.Offering{
		InstanceType: &capacity.InstanceType{Name: "m5.large", NameParts: parts},
		Zone:         capacity.Zone{ID: "use1-az1", Name: "us-east-1a"},
		SubnetID:     "subnet-1",
		CapacityType: capacity.Spot,
	}
	reserved := spot
	reserved.SubnetID, reserved.CapacityType, reserved.Reservation = "", capacity.Reserved, &capacity.Reservation{ID: "cr-1"}
	// Each scope is tried on the spot offering, then on the reserved one.
	for scope, want := range map[capacity.Scope][2]bool{
		{}:                            {true, true},
		{InstanceType: "m5.large"}:    {true, true},
		{InstanceType: "m5.*"}:        {true, true},
		{InstanceType: "m5.xlarge"}:   {false, false},
		{Zone: "us-east-1a"}:          {true, true},
		{Zone: "use1-az1"}:            {true, true},
		{Zone: "us-east-1b"}:          {false, false},
		{CapacityType: capacity.Spot}: {true, false},
		{SubnetID: "subnet-1"}:        {true, false},
		{SubnetID: "subnet-2"}:        {false, false},
		{ReservationID: "cr-1"}:       {false, true},
		{ReservationID: "cr-2"}:       {false, false},

		{InstanceType: "m5.large", Zone: "us-east-1b"}:        {false, false},
		{QuotaClass: "standard", InstanceType: "c5.large"}:    {true, true},
		{QuotaClass: "standard", CapacityType: capacity.Spot}: {true, false},
		{QuotaClass: "p", InstanceType: "m5.large"}:           {false, false},
	} {
		if got := [2]bool{scope.Covers(&spot), scope.Covers(&reserved)}; got != want {
			t.Errorf("%+v: got %v, want %v", scope, got, want)
		}
	}
}
