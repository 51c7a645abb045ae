//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

var (
	printedFence = regexp.MustCompile("(?ms)^```text\n(.*?)^```")
	// The guide's group has these from the provider. Before the handover, it has neither.
	keepDataSource  = regexp.MustCompile(`(?ms)^data "ec2capacity_offerings".*?^\}`)
	dynamicOverride = regexp.MustCompile(`(?ms)^      dynamic "override".*?^      \}`)
)

// TestGettingStarted follows the guide, at the built-in catalog's prices. It has a moto of its own, since the guide's names are fixed.
func TestGettingStarted(t *testing.T) {
	t.Parallel()
	guide := string(lo.Must(os.ReadFile(filepath.Join(root, "templates", "guides", "getting-started.md.tmpl"))))
	readme := string(lo.Must(os.ReadFile(filepath.Join(root, "README.md"))))
	config, shown := snippetsIn("guide", guide)[0].text, printedFence.FindAllStringSubmatch(guide, -1)

	a := account{url: startMoto(t)}
	lo.Must(ec2.NewFromConfig(a.config()).CreateLaunchTemplate(t.Context(), &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new("web"), LaunchTemplateData: &ec2types.RequestLaunchTemplateData{ImageId: new(awsfake.LinuxImageID), InstanceType: "m5.xlarge"},
	}))
	d := &deployment{Workspace: newWorkspace(t), t: t}
	d.fake = a.connect(t, d.Workspace)
	// The guide has a provider block of its own, which the fake's endpoints must join.
	lo.Must0(os.Rename(filepath.Join(d.Dir, "endpoints.tf"), filepath.Join(d.Dir, "endpoints_override.tf")))
	d.Write("main.tf", dynamicOverride.ReplaceAllString(keepDataSource.ReplaceAllString(config, ""), `override { instance_type = "m5.xlarge" }`))
	succeed(t, d.Workspace, "init")
	d.plan()
	d.apply()

	// The CLIs wrap lines to their own widths, and the manual leaves out where in the configuration a warning points.
	planShows := func(config, text string) {
		t.Helper()
		d.Write("main.tf", config)
		printed := succeed(t, d.Workspace, "plan", "-input=false", "-out=tfplan")
		oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			if !strings.Contains(oneLine(printed), oneLine(paragraph)) {
				t.Fatalf("the manual shows:\n%s\nbut the plan prints:\n%s", paragraph, printed)
			}
		}
	}
	planShows(keepDataSource.ReplaceAllString(config, snippetsIn("README", readme)[0].text), printedFence.FindStringSubmatch(readme)[1])
	empty, switched := shown[0][1], shown[1][1]
	planShows(config, empty)
	config = strings.Replace(config, "keep {\n", "keep {\nswitch_at_savings_percent = 5\n", 1)
	planShows(config, switched)
	d.apply()
	planShows(config, empty)
}
