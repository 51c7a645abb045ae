//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

// The other tests attach hashicorp/aws, and so never meet the versions that the examples ask for.
func TestExamplesInstallBothProviders(t *testing.T) {
	t.Parallel()
	w := newInstallingWorkspace(t)
	files := lo.FlatMap([]string{"*", "*/modules/*"}, func(folders string, _ int) []string {
		return lo.Must(filepath.Glob(filepath.Join(exampleFolder(folders), "versions.tf")))
	})
	for i, versions := range files {
		name := fmt.Sprint(filepath.Base(filepath.Dir(versions)), i)
		w.Write(filepath.Join(name, "versions.tf"), string(lo.Must(os.ReadFile(versions))))
		w.Write(name+".tf", fmt.Sprintf("module %q { source = %q }\n", name, "./"+name))
	}
	if out := succeed(t, w, "init"); !strings.Contains(out, "Installed hashicorp/aws") {
		t.Errorf("hashicorp/aws was not installed:\n%s", out)
	}
}

// TestInstall covers what is committed, since it starts from a clone.
func TestInstall(t *testing.T) {
	t.Parallel()
	home, clone := t.TempDir(), filepath.Join(t.TempDir(), "a clone")
	shell := func(env []string, name string, args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), name, args...)
		command.Env = append(os.Environ(), env...)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", name, args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	// The new home keeps Go's caches, and inherits no setting from an outer make.
	env := []string{"HOME=" + home, "GOPROXY=off", "MAKEFLAGS="}
	for _, cache := range []string{"GOCACHE", "GOMODCACHE"} {
		env = append(env, cache+"="+shell(nil, "go", "env", cache))
	}
	shell(nil, "git", "clone", "--quiet", "file://"+lo.Must(filepath.Abs(root)), clone)
	shell(env, "make", "-C", clone, "install")

	w := acctest.NewEmpty(t)
	w.Copy(".", filepath.Join(clone, "examples", "quickstart"))
	lo.Must0(os.RemoveAll(clone))
	if out := shell(nil, filepath.Join(home, ".local", "bin", "ec2capacity"), "--version"); !strings.HasPrefix(out, "ec2capacity version ") {
		t.Errorf("the linked command printed %q", out)
	}
	// With no CLI configuration the registry is not ruled out, so a proxy stands in its way.
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		t.Errorf("the CLI tried to reach %s", request.Host)
		reply.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	w.Env = []string{"HOME=" + home, "TF_CLI_CONFIG_FILE=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL}

	succeed(t, w, "init")
	if out := succeed(t, w, "plan"); !strings.Contains(out, "Selected: ") {
		t.Errorf("the quickstart selected nothing:\n%s", out)
	}
}
