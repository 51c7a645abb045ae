// Manual writes the arguments and results of the provider and of each data source into the pages
// that tfplugindocs has rendered. Its own lists are alphabetical, and repeat what pages share.
//
// Usage:
//
//	go run ./internal/testing/manual FOLDER
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// marker stands in a template where the arguments and results belong.
const marker = "<!-- arguments and results -->"

// describedFirst orders the pages, since what several share is described on the first. The others follow these.
var describedFirst = []string{"instance_types", "reservations", "shortages", "offerings", "regions"}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: manual FOLDER, the folder that tfplugindocs rendered")
		os.Exit(2)
	}
	for path, text := range pages() {
		if err := fillPage(filepath.Join(os.Args[1], path), text); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// pages returns the text that replaces the marker, by the page's path.
func pages() map[string]string {
	references := provider.References()
	position := func(r provider.Reference) int {
		return slices.Index(append(slices.Clone(describedFirst), r.Name), r.Name)
	}
	slices.SortStableFunc(references, func(a, b provider.Reference) int { return position(a) - position(b) })

	texts := map[string]string{"index.md": places{}.markdown(provider.Reference{Arguments: query.SettingsArguments().Declarations()})}
	described := places{}
	for _, reference := range references {
		texts["data-sources/"+reference.Name+".md"] = described.markdown(reference)
	}
	return texts
}

func fillPage(path, text string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, after, marked := strings.Cut(string(page), marker)
	if !marked {
		return fmt.Errorf("%s needs a template with the line %s", path, marker)
	}
	return os.WriteFile(path, []byte(before+text+after), 0o644)
}
