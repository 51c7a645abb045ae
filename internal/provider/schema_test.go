package provider_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

var addToGolden = flag.Bool("add-to-golden", false, "add new names to "+goldenSchema)

const goldenSchema = "testdata/schema.txt"

// schemaLines has one line for each name that a user can type, with its type.
type schemaLines struct {
	lines       []string
	undescribed []string
}

func readSchema(t *testing.T) *schemaLines {
	t.Helper()
	reply, err := acctest.NewServer().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(reply.Diagnostics) > 0 {
		t.Fatal(err, reply.Diagnostics)
	}
	s := &schemaLines{}
	s.block("provider", reply.Provider.Block)
	for name, schema := range reply.DataSourceSchemas {
		s.block("data."+name, schema.Block)
	}
	for name, function := range reply.Functions {
		for i, parameter := range function.Parameters {
			s.value(fmt.Sprintf("function.%s.%d", name, i), "parameter", parameter.Type)
		}
		s.value("function."+name, "result", function.Return.Type)
	}
	slices.Sort(s.lines)
	return s
}

func (s *schemaLines) block(path string, block *tfprotov6.SchemaBlock) {
	if block.Description == "" {
		s.undescribed = append(s.undescribed, path)
	}
	for _, attribute := range block.Attributes {
		role := lo.If(attribute.Required, "required").ElseIf(attribute.Optional, "optional").Else("result")
		s.value(path+"."+attribute.Name, role, attribute.ValueType())
		if attribute.Description == "" {
			s.undescribed = append(s.undescribed, path+"."+attribute.Name)
		}
		// Nested attributes drop misspelt keys and defeat mock_provider.
		if attribute.NestedType != nil {
			s.lines = append(s.lines, path+"."+attribute.Name+" nested")
		}
	}
	for _, nested := range block.BlockTypes {
		s.lines = append(s.lines, fmt.Sprintf("%s.%s block %s", path, nested.TypeName, strings.ToLower(nested.Nesting.String())))
		s.block(path+"."+nested.TypeName, nested.Block)
	}
}

func (s *schemaLines) value(path, role string, typ tftypes.Type) {
	s.lines = append(s.lines, fmt.Sprintf("%s %s %s", path, role, s.typeName(path, role, typ)))
}

func (s *schemaLines) typeName(path, role string, typ tftypes.Type) string {
	switch typ := typ.(type) {
	case tftypes.List:
		return "list(" + s.typeName(path, role, typ.ElementType) + ")"
	case tftypes.Map:
		return "map(" + s.typeName(path, role, typ.ElementType) + ")"
	case tftypes.Object:
		for name, field := range typ.AttributeTypes {
			s.value(path+"."+name, role, field)
		}
		return "object"
	}
	return strings.ToLower(strings.TrimPrefix(typ.String(), "tftypes."))
}

// What has been released keeps working, so the golden file only ever grows.
func TestSchemaKeepsEveryReleasedName(t *testing.T) {
	current := readSchema(t).lines
	released := lo.Compact(strings.Split(string(lo.Must(os.ReadFile(goldenSchema))), "\n"))
	removed, added := lo.Difference(released, current)
	if len(removed) > 0 {
		t.Fatalf("these were released, and are now missing or have another type:\n%s", strings.Join(removed, "\n"))
	}
	if *addToGolden {
		lo.Must0(os.WriteFile(goldenSchema, []byte(strings.Join(current, "\n")+"\n"), 0o600))
	} else if len(added) > 0 {
		t.Errorf("these are new; once they work, run this test with -add-to-golden:\n%s", strings.Join(added, "\n"))
	}
}

func TestSchemaIsFlatAndDescribed(t *testing.T) {
	schema := readSchema(t)
	acctest.Equal(t, "names without a description", schema.undescribed, nil)
	for _, line := range schema.lines {
		if strings.HasSuffix(line, " nested") || strings.Contains(line, " set[") {
			t.Errorf("%s: use blocks for inputs, and plain objects, lists and maps for results", line)
		}
	}
}
