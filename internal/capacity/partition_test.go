package capacity_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestPartitionOf(t *testing.T) {
	for region, want := range map[string][2]string{
		"us-west-2":      {"USD", "us-east-1"},
		"sa-east-1":      {"USD", "us-east-1"},
		"eu-west-1":      {"USD", "eu-central-1"},
		"ap-northeast-1": {"USD", "ap-south-1"},
		"cn-north-1":     {"CNY", "cn-northwest-1"},
		"us-gov-west-1":  {"USD", ""},
		"us-iso-west-1":  {"USD", "us-iso-east-1"},
		"us-isob-east-1": {"USD", "us-isob-east-1"},
		"us-isof-east-1": {"USD", "us-isof-south-1"},
		"eu-isoe-west-1": {"", "eu-isoe-west-1"},
		"eusc-de-east-1": {"", "eusc-de-east-1"},
	} {
		p := capacity.PartitionOf(region)
		if got := [2]string{p.Currency, p.PricingRegion}; got != want {
			t.Errorf("%s: got %q, want %q", region, got, want)
		}
	}
}
