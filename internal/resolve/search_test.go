package resolve_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve"
)

func TestSearch(t *testing.T) {
	const suffix = "2026100112000012340000000a"
	objects := []resolve.Identity{
		{Name: "web-" + suffix, SubnetIDs: []string{"production"}, Tags: map[string]string{"env": "production"}, Created: time.Unix(2, 0)},
		{Name: "web-1" + suffix[1:], SubnetIDs: []string{"staging"}, Tags: map[string]string{"env": "staging"}, Created: time.Unix(1, 0)},
		{Name: "eks-batch-5ec9", Tags: map[string]string{"env": "staging"}},
		{Name: "web-gpu-" + suffix, Tags: map[string]string{"env": "staging"}, Created: time.Unix(3, 0)},
		{Name: "db"}, {},
	}
	staging := map[string]string{"env": "staging"}
	for _, c := range []struct {
		name    query.ObjectName
		tags    map[string]string
		subnets []string
		want    string
	}{
		{"web-*", nil, nil, "[web-2 web-1] [] []"},
		{"web-*", nil, []string{"staging", "other"}, "[web-1] [web-2] []"},
		{"web-*", nil, []string{"other"}, "[] [web-1 web-2] []"},
		{"web-" + suffix, nil, []string{"other"}, "[web-2] [] []"},
		{"web-*", staging, []string{"production"}, "[web-1] [web-2] []"},
		{"*-batch-*", staging, nil, "[eks-b] [] []"},
		{"db", staging, nil, "[] [db] []"},
		{"web", nil, nil, "[] [] [web-*]"},
		{"Web*", nil, nil, "[] [] [web-*]"},
		{"wed-*", nil, nil, "[] [] [web-*]"},
		{"db ", nil, nil, "[] [] [db]"},
		{"eks-batch-*", nil, nil, "[] [] [eks-batch-5ec9]"},
		{"cache", nil, nil, "[] [] []"},
	} {
		search := resolve.Find(&query.Keep{Name: c.name, Tags: c.tags}, objects, c.subnets)
		short := func(name string, _ int) string { return lo.Substring(name, 0, 5) }
		matches := lo.Map(search.Matches, func(o resolve.Identity, _ int) string { return short(o.Name, 0) })
		if got := fmt.Sprint(matches, lo.Map(search.PassedOver, short), search.NearMisses); got != c.want {
			t.Errorf("%q with %v in %v: got %s, want %s", c.name, c.tags, c.subnets, got, c.want)
		}
	}
}

func TestCheckFound(t *testing.T) {
	objects := []resolve.Identity{
		{Name: "workers-2026100112000012340000000a"}, {Name: "Web"}, {Name: "api-1"}, {Name: "db", ID: "i-1"}, {ID: "i-2"},
		{Name: "Cache", Tags: map[string]string{"env": "staging"}},
	}
	sized := query.Types{Like: "m5.large"}
	for _, c := range []struct {
		keep  query.Keep
		types query.Types
		want  string
	}{
		{query.Keep{Name: "workers"}, sized, "Did you mean `workers-*`?"},
		{query.Keep{Name: "web"}, sized, "Did you mean `Web`?"},
		{query.Keep{Name: "Web-*"}, sized, "Did you mean `Web`?"},
		{query.Keep{Name: "i-1"}, sized, "Did you mean `db`?"},
		{query.Keep{Name: "i-2"}, sized, "takes its Name tag"},
		{query.Keep{Name: "web", Reselect: true}, sized, ""},
		{query.Keep{Name: "api-2"}, sized, ""},
		{query.Keep{Name: "cache", Tags: map[string]string{"env": "production"}}, sized, ""},
		{query.Keep{Name: "api-2"}, query.Types{}, "states no size to choose by. These come near, or lack the tags or subnets: api-1."},
		{query.Keep{Name: "new", Reselect: true}, query.Types{Filters: map[string]query.Setting{"max_vcpus": {}, "architectures": {}}}, "states no size"},
	} {
		c.keep.Kind = capacity.InstanceKind
		err := resolve.CheckFound(&query.Offerings{Types: c.types, Keep: &c.keep}, nil, resolve.Find(&c.keep, objects, nil), "test-1")
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.keep, err, c.want)
		}
	}
}
