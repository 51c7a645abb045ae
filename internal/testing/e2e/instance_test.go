//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

var runningInstance = example{
	folder: "instance",
	required: func(a account) variables {
		return variables{"name": `"adopted"`, "like": `"r5.xlarge"`, "image_id": image, "subnet_ids": literal(a.subnetIDs)}
	},
	types: []string{"r6a.xlarge", "r5.xlarge", "r6a.2xlarge", "r5.2xlarge"},
}

// testInstance hands a running instance to the example, which switches it and then resizes it.
func testInstance(t *testing.T, a account) {
	d := deploy(t, a, runningInstance)
	d.rank(runningInstance.types)
	d.Write("main.tf", testdata("instance_by_hand.tf"))
	d.Run("apply", "-json", "-input=false", "-auto-approve").Succeeded()

	d.Write("main.tf", string(lo.Must(os.ReadFile(filepath.Join(exampleFolder(runningInstance.folder), "main.tf")))))
	acctest.Equal(t, "the diff of the first plan", d.plan().Quiet().Changes, nil)

	changeInPlace := func(asked variables, title, want string) {
		t.Helper()
		d.Write("change.auto.tfvars", asked.String())
		acctest.Equal(t, "the diff", d.plan().Warned(`Instance "adopted"`, title).Changes, []string{"update aws_instance.this"})
		acctest.Equal(t, "the type", d.planned().types("aws_instance.this"), []string{want})
		d.apply()
		d.planIsEmpty()
	}
	d.setPrice("0.05", "r6a.xlarge")
	changeInPlace(variables{"switch_at_savings_percent": "10"}, "is switched", "r6a.xlarge")
	changeInPlace(variables{"like": `"r5.2xlarge"`}, "is repaired", "r6a.2xlarge")
}
