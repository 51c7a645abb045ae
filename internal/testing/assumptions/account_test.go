//go:build account

package assumptions

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

var againstFake = flag.Bool("fake", false, "check awsfake, and not the account that the environment names")

// TestAccount is the only test in this repository that can reach AWS.
func TestAccount(t *testing.T) {
	config := query.Connection{Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")), Now: LocalTime, Version: "testacc"}
	if os.Getenv("TF_ACC") != "1" || config.Region == "" {
		t.Fatal("this reads a real account; to go ahead, set TF_ACC=1 and AWS_REGION")
	}
	if *againstFake {
		config = fakeConfig(t, awsfake.New(t, awsfake.WithTidyPaging()), config.Region)
	}
	client, err := awsapi.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	outcomes := Check(t.Context(), client, client.Region())
	fmt.Print(Table(outcomes))
	if broken := named(outcomes, Broken); len(broken) > 0 || len(named(outcomes, Held)) == 0 {
		t.Errorf("%d assumptions held, and these did not: %q", len(named(outcomes, Held)), broken)
	}
}
