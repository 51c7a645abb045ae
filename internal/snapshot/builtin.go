package snapshot

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"io"
	"sync"
)

//go:embed catalog.json.gz
var packedCatalog []byte

// BuiltIn opens the catalog that ships inside the provider.
var BuiltIn = sync.OnceValues(func() (*File, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packedCatalog))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	file, err := Parse("the built-in catalog", text)
	if err != nil {
		return nil, err
	}
	file.anonymousZones = true
	return file, nil
})
