package provider_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const anyOfferings = `data "ec2capacity_offerings" "any" {}`

const everyRoleSetting = `
  token       = "made-up-session-token"
  https_proxy = "http://me:made-up-password@127.0.0.1:1"
  allowed_account_ids = ["333333333333"]
  assume_role_with_web_identity {
    role_arn           = "arn:aws:iam::111111111111:role/ci"
    web_identity_token = "made-up-oidc-token"
  }
  assume_role {
    role_arn            = "arn:aws:iam::222222222222:role/hub"
    session_name        = "plan"
    duration            = "1h"
    external_id         = "outside"
    source_identity     = "pipeline"
    policy              = "{}"
    policy_arns         = ["arn:aws:iam::aws:policy/ReadOnlyAccess"]
    tags                = { team = "web" }
    transitive_tag_keys = ["team"]
  }
  assume_role { role_arn = null }
  assume_role { role_arn = "arn:aws:iam::333333333333:role/reader" }
`

func TestAccProvider_roleChainLeaksNoSecret(t *testing.T) {
	t.Parallel()
	fake := snapshotFake(t, acctest.Region)
	workspace := acctest.NewWithBinary(t, acctest.Provider(fake, everyRoleSetting))
	logPath := filepath.Join(workspace.Dir, "trace.log")
	workspace.Env = append(workspace.Env, "TF_LOG=TRACE", "TF_LOG_PATH="+logPath)
	run := workspace.Apply(anyOfferings).Succeeded()

	steps := fake.Requests("AssumeRoleWithWebIdentity", "AssumeRole", "DescribeAvailabilityZones")
	if len(steps) != 4 {
		t.Fatalf("want three roles and a listing, got %+v", steps)
	}
	for i, step := range steps[1:] {
		acctest.Equal(t, "the key of "+step.Action, step.AccessKey, steps[i].Issued.AccessKey)
	}
	for name, want := range map[string]string{
		"RoleSessionName": "plan", "DurationSeconds": "3600", "ExternalId": "outside", "SourceIdentity": "pipeline", "Policy": "{}",
		"PolicyArns.member.1.arn": "arn:aws:iam::aws:policy/ReadOnlyAccess", "Tags.member.1.Value": "web", "TransitiveTagKeys.member.1": "team",
	} {
		acctest.Equal(t, name, steps[1].Params.Get(name), want)
	}

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "AssumeRole"})
	failed := workspace.Plan(anyOfferings).FailedWith("assuming arn:aws:iam::222222222222:role/hub")
	seen := string(lo.Must(os.ReadFile(logPath))) + string(run.State) + run.Stdout + run.Stderr + failed.Stdout + failed.Stderr
	for text, want := range map[string]bool{"Listed ec2:": true, "made-up-": false, "issued-secret": false, "issued-token": false, "AWS4-HMAC": false} {
		acctest.Equal(t, "logs, output and state hold "+text, strings.Contains(seen, text), want)
	}
}

func TestAccProvider_readsNothingUnlessItMay(t *testing.T) {
	t.Parallel()
	fake := awsfake.New(t)
	acctest.New(t, acctest.Provider(fake, everyRoleSetting)).Plan(`data "ec2capacity_offerings" "none" { count = 0 }`).Succeeded()
	acctest.New(t, acctest.Provider(fake, "profile = terraform_data.later.id")).
		Plan("resource \"terraform_data\" \"later\" {}\n"+anyOfferings).FailedWith("not known yet", "profile")
	acctest.New(t, "provider \"ec2capacity\" {\nregion = \"us-east-1\"\n"+acctest.Endpoints(fake)+"\n}").
		Plan(anyOfferings).FailedWith("no working AWS credentials", "offline = true", "snapshot --public")
	acctest.Equal(t, "requests", fake.Count(), 0)

	acctest.New(t, acctest.Provider(fake, `allowed_account_ids = ["999999999999"]`)).
		Plan(anyOfferings).FailedWith(awsfake.AccountID, "allowed_account_ids")
	acctest.Equal(t, "requests", fake.Counts(), map[string]int{"GetCallerIdentity": 1})
}

func TestAccProvider_offlineNeedsNoProfile(t *testing.T) {
	t.Parallel()
	workspace := acctest.NewWithBinary(t, "provider \"ec2capacity\" {\noffline = true\nprofile = \"absent\"\n}")
	workspace.Env = append(workspace.Env, "AWS_REGION=us-east-1")
	acctest.Equal(t, "the source", workspace.Apply(anyOfferings).Succeeded().Offerings("any").PriceSource, "snapshot")
}
