package node_test

import (
	"sync"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
)

var builtInTypes = sync.OnceValues(func() ([]*capacity.InstanceType, error) {
	file, err := snapshot.BuiltIn()
	if err != nil {
		return nil, err
	}
	return file.InstanceTypes()
})

func allTypes(tb testing.TB) []*capacity.InstanceType {
	tb.Helper()
	types, err := builtInTypes()
	if err != nil {
		tb.Fatal(err)
	}
	return types
}

// typeNamed returns a copy, whose fields a test may replace.
func typeNamed(tb testing.TB, name string) *capacity.InstanceType {
	tb.Helper()
	catalog := capacity.Catalog{Types: allTypes(tb)}
	if t := catalog.Type(name); t != nil {
		return new(*t)
	}
	tb.Fatalf("%s is not in the built-in catalog", name)
	return nil
}

func model(tb testing.TB, s node.Settings, name string) node.Node {
	tb.Helper()
	n, err := s.Model(typeNamed(tb, name))
	if err != nil {
		tb.Fatalf("%s %v", name, err)
	}
	return n
}

func BenchmarkModelCatalog(b *testing.B) {
	types := allTypes(b)
	b.ReportAllocs()
	nodes := 0
	for b.Loop() {
		nodes = 0
		for _, t := range types {
			if _, err := (node.Settings{}).Model(t); err == nil {
				nodes++
			}
		}
	}
	b.ReportMetric(float64(nodes), "nodes")
}
