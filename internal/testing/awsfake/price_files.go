package awsfake

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"
)

// PriceFiles is a copy of AWS's public price list files, with the prices and decoys of a server's Pricing API.
type PriceFiles struct {
	// URL replaces AWS's host.
	URL string
	// Paths has each region's file, which a test may damage.
	Paths map[string]string
}

// PriceFiles writes and serves the files of some regions. Each is filled up to
// leastBytes with copies of its products that have other software installed.
func (s *Server) PriceFiles(tb testing.TB, leastBytes int, regions ...string) PriceFiles {
	tb.Helper()
	root := tb.TempDir()
	create := func(path string) *os.File {
		path = filepath.Join(root, path)
		lo.Must0(os.MkdirAll(filepath.Dir(path), 0o700))
		return lo.Must(os.Create(path))
	}
	files, indexes := PriceFiles{Paths: map[string]string{}}, map[string]object{"aws": {}, "cn": {}}
	for _, region := range regions {
		folder := lo.Ternary(partitionOf(region).name == "aws-cn", "cn", "aws")
		path := "/offers/v1.0/" + folder + "/AmazonEC2/20260910000000/" + region + "/index.json"
		indexes[folder][region] = object{"regionCode": region, "currentVersionUrl": path}
		file := create(path)
		writePriceFile(bufio.NewWriter(file), products(s.Region(region)), leastBytes)
		lo.Must0(file.Close())
		files.Paths[region] = file.Name()
	}
	for folder, index := range indexes {
		file := create("/offers/v1.0/" + folder + "/AmazonEC2/current/region_index.json")
		lo.Must(file.WriteString(object{"formatVersion": "v1.0", "regions": index}.String()))
		lo.Must0(file.Close())
	}
	server := httptest.NewServer(http.FileServer(http.Dir(root)))
	tb.Cleanup(server.Close)
	files.URL = server.URL
	return files
}

// writePriceFile lays the API's items out as the files do: all products, then each kind of term, by SKU.
func writePriceFile(w *bufio.Writer, all []*product, leastBytes int) {
	var parts [3][]string
	size := 0
	for _, p := range all {
		var item struct {
			Product json.RawMessage
			Terms   struct{ OnDemand, Reserved json.RawMessage }
		}
		lo.Must0(json.Unmarshal([]byte(p.text()), &item))
		for i, part := range []json.RawMessage{item.Product, item.Terms.OnDemand, item.Terms.Reserved} {
			// As in the real files, most rows have no reserved terms.
			if i == 2 && (p.status != "" || p.tenancy != "" || p.platform != "linux") {
				continue
			}
			var text bytes.Buffer
			lo.Must0(json.Indent(&text, part, "    ", "  "))
			parts[i] = append(parts[i], fmt.Sprintf("%q : %s", p.key(), &text))
			size += text.Len()
		}
	}
	for i, opening := range []string{
		`{"formatVersion" : "v1.0", "offerCode" : "AmazonEC2", "version" : "20260910000000", "publicationDate" : "2026-09-10T00:00:00Z", "products" : {`,
		`}, "terms" : {"OnDemand" : {`,
		`}, "Reserved" : {`,
	} {
		fmt.Fprint(w, opening, strings.Join(parts[i], ",\n"))
		for round := range leastBytes / size {
			for _, member := range parts[i] {
				fmt.Fprintf(w, ",\n\"%d-%s", round, strings.Replace(member[1:], `"preInstalledSw": "NA"`, `"preInstalledSw": "SQL Std"`, 1))
			}
		}
	}
	fmt.Fprint(w, `}}, "attributesList" : {}}`, "\n")
	lo.Must0(w.Flush())
}
