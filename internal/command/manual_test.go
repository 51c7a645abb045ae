package command_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

var recordTranscripts = flag.Bool("record-transcripts", false, "rewrite the manual's console blocks with what their commands print")

// transcript matches a block of the manual that shows one command and what it prints.
var transcript = regexp.MustCompile("(?ms)^(```console\n\\$ ec2capacity ([^\n]+)\n)(.*?)^```")

// manualAccount runs a few ordinary things. Its prices are the built-in catalog's, which are AWS's as recorded.
func manualAccount(t *testing.T) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t, awsfake.WithRealClock())
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		subnets := []string{awsfake.SubnetID("use1-az1"), awsfake.SubnetID("use1-az2")}
		r.Instances = []awsfake.Instance{{
			ID: "i-00000000000000001", InstanceType: "r5.2xlarge", Zone: "use1-az1", SubnetID: subnets[0], ImageID: awsfake.LinuxImageID, Tags: map[string]string{"Name": "reports"},
		}}
		r.Templates = []awsfake.LaunchTemplate{{ID: "lt-00000000000000001", Name: "web", Versions: []capacity.TemplateVersion{{InstanceType: "m5.xlarge", ImageID: awsfake.LinuxImageID}}}}
		r.Groups = []awsfake.AutoScalingGroup{{Name: "web", Template: capacity.TemplateRef{ID: "lt-00000000000000001"}, Size: capacity.GroupSize{Desired: 12, Max: 20}, SubnetIDs: subnets}}
		r.NodeGroups = []capacity.NodeGroup{{
			Cluster: "main", Name: "api", InstanceTypes: []string{"c5.2xlarge"}, AMIType: "AL2023_x86_64_STANDARD", Size: capacity.GroupSize{Desired: 6, Max: 10}, SubnetIDs: subnets,
		}}
	})
	return fake
}

func TestAccManual_showsWhatItsCommandsPrint(t *testing.T) {
	t.Parallel()
	fake, found := manualAccount(t), 0
	for _, name := range append(lo.Must(filepath.Glob("../../templates/guides/*")), "../../README.md") {
		page := string(lo.Must(os.ReadFile(name)))
		current := transcript.ReplaceAllStringFunc(page, func(block string) string {
			found++
			parts := transcript.FindStringSubmatch(block)
			opening, line, shown := parts[1], parts[2], parts[3]
			printed := run(t, fake, line).printed().stdout.String()
			if printed != shown && !*recordTranscripts {
				t.Errorf("%s is stale; rerun with -record-transcripts. `ec2capacity %s` prints:\n%s", name, line, printed)
			}
			return opening + printed + "```"
		})
		if *recordTranscripts && current != page {
			lo.Must0(os.WriteFile(name, []byte(current), 0o600))
		}
	}
	if found == 0 {
		t.Error("the manual shows no command")
	}
}
