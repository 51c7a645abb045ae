// Manual writes the arguments and results of each data source into the pages
// that tfplugindocs has rendered, whose own list is alphabetical and cannot be grouped.
//
// Usage:
//
//	go run ./internal/testing/manual FOLDER
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// marker stands in a template where the arguments and results belong.
const marker = "<!-- arguments and results -->"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: manual FOLDER, the folder that tfplugindocs rendered")
		os.Exit(2)
	}
	for _, reference := range provider.References() {
		if err := fillPage(filepath.Join(os.Args[1], "data-sources", reference.Name+".md"), reference); err != nil {
			fmt.Fprintf(os.Stderr, "writing the page of %s: %v\n", reference.Name, err)
			os.Exit(1)
		}
	}
}

// fillPage leaves a page without the marker as it is, since a template may prefer tfplugindocs' list.
func fillPage(path string, reference provider.Reference) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, after, marked := strings.Cut(string(page), marker)
	if !marked {
		return nil
	}
	return os.WriteFile(path, []byte(before+markdown(reference, query.Purposes)+after), 0o644)
}
