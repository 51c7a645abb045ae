//go:build reference

package awsapi

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

// The file has one type, with a second row for a Capacity Block at zero.
func TestReferencePriceFile(t *testing.T) {
	t.Parallel()
	file, err := readPriceFile(reference.Open(t, "offerfile-us-east-1.json"), "us-east-1", []capacity.Platform{capacity.Linux}, []capacity.Tenancy{capacity.DefaultTenancy})
	if err != nil {
		t.Fatal(err)
	}
	if table := file.Tables[0]; len(table.ByType) != 1 || table.ByType["p4d.24xlarge"].String() != "32.7726" || table.Currency != "USD" || file.PublishedAt.Year() != 2024 {
		t.Errorf("got %+v", file)
	}
}
