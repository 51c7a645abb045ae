package provider_test

import (
	"os"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

func publishedFile(path string) string { return string(lo.Must(os.ReadFile("../../" + path))) }

func TestAccExamples_selectingDataSources(t *testing.T) {
	t.Parallel()
	workspace := acctest.New(t, acctest.Provider(fakeWithTypes(t, "m5.large", "m5.xlarge", "m6a.xlarge", "m7g.xlarge")))
	run := workspace.Apply(publishedFile("examples/data-sources/ec2capacity_instance_types/data-source.tf") +
		publishedFile("examples/data-sources/ec2capacity_offerings/data-source.tf")).Quiet()

	acctest.Equal(t, "matching", acctest.Output[[]string](run, "matching"), []string{"m5.xlarge", "m6a.xlarge"})
	acctest.Equal(t, "cheapest", acctest.Output[[]string](run, "cheapest"), []string{"m6a.xlarge", "m5.xlarge"})
}

func TestAccExamples_quickstartPrintsWhatTheReadmeShows(t *testing.T) {
	t.Parallel()
	workspace := acctest.New(t, "")
	// The example has its own terraform and provider blocks.
	workspace.Write("provider.tf", "")
	table := acctest.Output[string](workspace.Apply(publishedFile("examples/quickstart/main.tf")).Quiet(), "cheapest")
	if table == "" || !strings.Contains(publishedFile("examples/README.md"), "```\n"+table+"```") {
		t.Errorf("examples/README.md does not show the quickstart's table:\n%s", table)
	}
}
