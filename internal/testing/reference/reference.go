// Package reference gives tests the folder of recorded third-party data that
// `make reference` names. That data is not part of this repository.
package reference

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Path returns the path of a file in the reference folder.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	folder := os.Getenv("EC2CAPACITY_REFERENCE_DIR")
	if folder == "" {
		tb.Fatal("EC2CAPACITY_REFERENCE_DIR is not set; run `make reference REFERENCE=folder`")
	}
	return filepath.Join(folder, name)
}

// Open reads a file in the reference folder.
func Open(tb testing.TB, name string) io.Reader {
	tb.Helper()
	return OpenPath(tb, Path(tb, name))
}

// OpenPath reads a file, unpacked if its name ends in .gz, until the test ends.
func OpenPath(tb testing.TB, path string) io.Reader {
	tb.Helper()
	file, err := os.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = file.Close() })
	if !strings.HasSuffix(path, ".gz") {
		return file
	}
	reader, err := gzip.NewReader(file)
	if err != nil {
		tb.Fatal(err)
	}
	return reader
}
