package reference

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
)

// ReadPacked decodes a file of gzipped JSON. It is for the generators, which read such data outside a test.
func ReadPacked[T any](path string) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(reader).Decode(&value)
	}
	if err != nil {
		return value, fmt.Errorf("reading %s: %w", path, err)
	}
	return value, nil
}
