package capacity_test

import (
	"testing"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestCPUPerformance(t *testing.T) {
	own := capacity.CPUPerformance{"m7a": decimal.New(9, 0), "t3": decimal.New(3, -1)}
	for name, want := range map[string]string{"m5.large": "1", "m5.metal": "1", "m7a.large": "9", "t3.micro": "0.3", "t4g.micro": "", "zz9.large": ""} {
		parts, _ := capacity.ParseName(name)
		got := own.Of(&capacity.InstanceType{Name: name, NameParts: parts})
		if got.Valid != (want != "") || (got.Valid && got.Decimal.String() != want) {
			t.Errorf("%s: got %v, want %q", name, got, want)
		}
	}
}
