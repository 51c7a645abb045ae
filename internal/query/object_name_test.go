package query_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

func TestObjectName(t *testing.T) {
	const suffix = "2026100112000012340000000a"
	for _, c := range []struct {
		pattern query.ObjectName
		name    string
		want    bool
	}{
		{"web", "web", true}, {"web", "Web", false}, {"web", "web" + suffix, false},
		{"web-*", "web-" + suffix, true}, {"web-*", "web-", false}, {"web-*", "web-api-" + suffix, false},
		{"web-*", "web-2" + suffix, false}, {"web-*", "web-production-blue-workers-01", false},
	} {
		if got := c.pattern.Matches(c.name); got != c.want {
			t.Errorf("%q matches %q: %t", c.pattern, c.name, got)
		}
	}
}
