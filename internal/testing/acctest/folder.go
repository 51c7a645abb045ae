package acctest

import (
	"os"
	"path/filepath"
	"testing"
)

// NewEmpty makes a workspace with no files and no provider, for a test that installs its own.
func NewEmpty(tb testing.TB) *Workspace {
	tb.Helper()
	return &Workspace{Dir: tb.TempDir(), tb: tb}
}

// Copy puts the files of a folder in the workspace, under a name that can be ".".
func (w *Workspace) Copy(name, folder string) {
	w.tb.Helper()
	if err := os.CopyFS(filepath.Join(w.Dir, name), os.DirFS(folder)); err != nil {
		w.tb.Fatal(err)
	}
}
