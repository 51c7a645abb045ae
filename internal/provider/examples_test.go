package provider_test

import (
	"os"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func publishedFile(path string) string { return string(lo.Must(os.ReadFile("../../" + path))) }

func TestAccExamples_selectingDataSources(t *testing.T) {
	t.Parallel()
	workspace := acctest.New(t, acctest.Provider(fakeWithTypes(t, "m7gd.large", "c7gd.large", "m5.xlarge")))
	workspace.Env = append(workspace.Env, `TF_VAR_subnet_ids=["`+awsfake.SubnetID("use1-az4")+`"]`)
	run := workspace.Apply(publishedFile("examples/data-sources/ec2capacity_instance_types/data-source.tf") +
		publishedFile("examples/data-sources/ec2capacity_offerings/data-source.tf")).Succeeded()

	acctest.Equal(t, "local_storage_gb", acctest.Output[map[string]int](run, "local_storage_gb"), map[string]int{"m7gd.large": 118})
	acctest.Equal(t, "why_not", acctest.Output[map[string]string](run, "why_not"), map[string]string{
		"c7gd.large": "rejected by min_memory_gib_per_vcpu: memory_gib_per_vcpu is not at least 4",
	})
	acctest.Equal(t, "instance_types", acctest.Output[[]string](run, "instance_types"), []string{"m5.xlarge"})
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
