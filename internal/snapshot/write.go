package snapshot

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// WriteFile saves a snapshot as sorted, indented JSON, packed if the name ends
// in .gz. A failure leaves any old file whole, and success keeps its permissions.
func WriteFile(path string, sources []Source, regions []Region) error {
	text, err := Marshal(sources, regions)
	if err != nil {
		return err
	}
	var content io.Reader = bytes.NewReader(text)
	if isPacked(path) {
		if content, err = pack(text); err != nil {
			return err
		}
	}
	_, absent := os.Stat(path)
	if err := atomic.WriteFile(path, content); err != nil || absent == nil {
		return err
	}
	// A new file starts as a private temporary one, but holds no secret and is made to be shared.
	return os.Chmod(path, 0o644)
}

func pack(text []byte) (io.Reader, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(text); err != nil {
		return nil, err
	}
	return &packed, writer.Close()
}

// Marshal returns the text of a snapshot. Where regions differ on a type, the
// first one given supplies the shared record. A type of unknown size is left out.
func Marshal(sources []Source, regions []Region) ([]byte, error) {
	file := document[jsontext.Value, regionRecord]{
		FormatVersion: FormatVersion,
		Sources:       sources,
		InstanceTypes: map[string]jsontext.Value{},
		Regions:       map[string]regionRecord{},
	}
	for _, region := range regions {
		record := regionRecord{
			RecordedAt:    region.RecordedAt,
			Zones:         region.Catalog.Zones,
			Offerings:     map[string][]string{},
			InstanceTypes: map[string]*capacity.InstanceType{},
			OnDemand:      region.OnDemand,
			Spot:          region.Spot,
		}
		for _, t := range region.Catalog.Types {
			if !sized(t) {
				continue
			}
			record.Offerings[t.Name] = region.Catalog.Offered[t.Name]
			text, err := json.Marshal(t)
			if err != nil {
				return nil, fmt.Errorf("encoding %s: %w", t.Name, err)
			}
			if shared, ok := file.InstanceTypes[t.Name]; !ok {
				file.InstanceTypes[t.Name] = text
			} else if !bytes.Equal(shared, text) {
				record.InstanceTypes[t.Name] = t
			}
		}
		file.Regions[region.Catalog.Region] = record
	}
	text, err := json.Marshal(file, json.Deterministic(true), jsontext.WithIndent("\t"))
	if err != nil {
		return nil, err
	}
	if len(text) >= MaxBytes {
		return nil, errTooLarge
	}
	return append(text, '\n'), nil
}
