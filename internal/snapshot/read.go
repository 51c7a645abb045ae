package snapshot

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB unpacked", MaxBytes>>20)

// File is an opened snapshot. Its regions are decoded only when asked for.
type File struct {
	// Name says which snapshot this is, for messages.
	Name string
	// anonymousZones drops zone names, which hold for one account only.
	anonymousZones bool
	content        document[jsontext.Value, jsontext.Value]
}

// Open reads a snapshot file, unpacking it if its name ends in .gz.
func Open(path string) (*File, error) {
	name := "snapshot " + path
	text, err := readLimited(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return Parse(name, text)
}

func isPacked(path string) bool { return strings.HasSuffix(strings.ToLower(path), ".gz") }

// readLimited measures the content before it keeps any, so that refusing an
// oversized file takes no memory.
func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		// The caller names the path.
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errors.New("it is not a regular file"))
	}

	content, err := unpacked(file)
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(io.Discard, io.LimitReader(content, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("it is truncated or damaged: %w", err)
	}
	if size > MaxBytes {
		return nil, errTooLarge
	}
	if content, err = unpacked(file); err != nil {
		return nil, err
	}
	text := make([]byte, size)
	_, err = io.ReadFull(content, text)
	return text, err
}

func unpacked(file *os.File) (io.Reader, error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if !isPacked(file.Name()) {
		return file, nil
	}
	reader, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("its name ends in .gz, but it is not a gzip file: %w", err)
	}
	return reader, nil
}

// Parse reads the text of a snapshot. The name appears in errors.
func Parse(name string, text []byte) (*File, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	file := &File{Name: name}
	if err := json.Unmarshal(text, &file.content); err != nil {
		// A newer format may have any shape, and its version is the more useful cause.
		var header struct {
			FormatVersion int `json:"format_version"`
		}
		if json.Unmarshal(text, &header) != nil || header.FormatVersion <= FormatVersion {
			return nil, fmt.Errorf("%s: %w", name, describeJSONError(err))
		}
		file.content.FormatVersion = header.FormatVersion
	}
	switch version := file.content.FormatVersion; {
	case version > FormatVersion:
		return nil, fmt.Errorf("%s: it has format version %d, and this release reads up to version %d; upgrade the provider", name, version, FormatVersion)
	case version < 1:
		return nil, fmt.Errorf("%s: it has no format_version, so it is not a snapshot", name)
	}
	if err := cmp.Or(tidyKeys("instance_types", file.content.InstanceTypes, tidyName), tidyKeys("regions", file.content.Regions, tidyName)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// describeJSONError rewords the decoder's errors, which speak of Go types.
func describeJSONError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is truncated: the JSON ends early")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if syntax.ByteOffset == 0 {
			return errors.New("it is not JSON; if it is packed with gzip, its name must end in .gz")
		}
		return fmt.Errorf("it is not valid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		if moment, ok := errors.AsType[*time.ParseError](meaning.Err); ok {
			return fmt.Errorf("at %q: %.40q is not a time such as 2026-07-06T14:20:00Z", meaning.JSONPointer, moment.Value)
		}
		if meaning.Err == nil {
			return fmt.Errorf("at %q: the value is of the wrong kind", meaning.JSONPointer)
		}
		return fmt.Errorf("at %q: %w", meaning.JSONPointer, meaning.Err)
	}
	return err
}

// Sources returns the snapshot's credits.
func (f *File) Sources() []Source { return f.content.Sources }

// Regions returns the sorted names of the regions in the snapshot.
func (f *File) Regions() []string { return slices.Sorted(maps.Keys(f.content.Regions)) }
