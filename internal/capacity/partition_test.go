package capacity_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestPartitionOf(t *testing.T) {
	for region, want := range map[string][3]string{
		"us-west-2":      {"aws", "USD", "us-east-1"},
		"sa-east-1":      {"aws", "USD", "us-east-1"},
		"eu-west-1":      {"aws", "USD", "eu-central-1"},
		"ap-northeast-1": {"aws", "USD", "ap-south-1"},
		"cn-north-1":     {"aws-cn", "CNY", "cn-northwest-1"},
		"us-gov-west-1":  {"aws-us-gov", "USD", ""},
		"us-iso-west-1":  {"aws-iso", "USD", "us-iso-east-1"},
		"us-isob-east-1": {"aws-iso-b", "USD", "us-isob-east-1"},
		"us-isof-east-1": {"aws-iso-f", "USD", "us-isof-south-1"},
		"eu-isoe-west-1": {"aws-iso-e", "", "eu-isoe-west-1"},
		"eusc-de-east-1": {"aws-eusc", "", "eusc-de-east-1"},
	} {
		p := capacity.PartitionOf(region)
		if got := [3]string{p.ID, p.Currency, p.PricingRegion}; got != want {
			t.Errorf("%s: got %q, want %q", region, got, want)
		}
	}
}
