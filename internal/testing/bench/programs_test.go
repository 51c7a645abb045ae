//go:build bench && unix

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const module = "github.com/ec2capacity/terraform-provider-ec2capacity"

// plugin is a provider's binary, and the source address that configurations give it.
type plugin struct{ source, path string }

// programs is all that a benchmark runs.
type programs struct {
	terraform, meter   string
	ours, aws, nothing plugin
}

func findPrograms(b *testing.B) programs {
	b.Helper()
	prefix := os.Getenv("EC2CAPACITY_PROGRAMS")
	aws, _ := filepath.Glob(filepath.Join(prefix, "plugins/*/hashicorp/aws/*/*/terraform-provider-aws*"))
	if prefix == "" || len(aws) == 0 {
		b.Fatalf("EC2CAPACITY_PROGRAMS (%q) holds no hashicorp/aws; run `make programs`, and then `make bench`", prefix)
	}
	dir := b.TempDir()
	build := exec.CommandContext(b.Context(), "go", "build", "-tags", "bench", "-trimpath", "-ldflags", "-s -w", "-o", dir,
		module, module+"/internal/testing/bench/nothing", module+"/internal/testing/bench/meter")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("building the providers: %v\n%s", err, out)
	}
	return programs{
		terraform: filepath.Join(prefix, "bin", "terraform"),
		meter:     filepath.Join(dir, "meter"),
		ours:      plugin{"ec2capacity/ec2capacity", filepath.Join(dir, "terraform-provider-ec2capacity")},
		aws:       plugin{"hashicorp/aws", aws[0]},
		nothing:   plugin{"bench/nothing", filepath.Join(dir, "nothing")},
	}
}
