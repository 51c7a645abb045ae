package awsfake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// call is one request on its way through the server.
type call struct {
	Request
	server  *Server
	service service
	// view is the region that the request is signed for.
	view  *view
	fault Fault
	// query is what all the pages of one listing have in common.
	query string
}

var (
	credentialScope = regexp.MustCompile(`Credential=([^/]+)/[0-9]+/([^/]*)/([^/]+)/aws4_request`)
	clusterPath     = regexp.MustCompile(`^/clusters/[^/]+$`)
	nodeGroupPath   = regexp.MustCompile(`^/clusters/([^/]+)/node-groups(?:/([^/]+))?$`)
)

func (s *Server) newCall(r *http.Request) (*call, error) {
	c := &call{server: s, Request: Request{Start: time.Now(), Params: r.URL.Query(), Header: r.Header.Clone()}}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil {
		c.AccessKey, c.Region, c.Service = scope[1], scope[2], scope[3]
	}
	if err := c.readBody(body); err != nil {
		return nil, fmt.Errorf("reading the request's body: %w", err)
	}
	c.route(r)
	c.service = serviceNamed(c.Service)
	c.query = c.queryWithout()
	c.Page = 1
	if at, ok := parseToken(c.token()); ok {
		c.Page = at.page
	}
	return c, nil
}

func (c *call) readBody(body []byte) error {
	if _, action, ok := strings.Cut(c.Header.Get("X-Amz-Target"), "."); ok || c.Service == "savingsplans" {
		c.Action = action
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		var document any
		if err := decoder.Decode(&document); err != nil {
			return err
		}
		flatten(c.Params, "", document)
		return nil
	}
	if !strings.HasPrefix(c.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return nil
	}
	form, err := url.ParseQuery(string(body))
	c.Action = form.Get("Action")
	form.Del("Action")
	form.Del("Version")
	maps.Copy(c.Params, form)
	return err
}

// flatten spells a JSON document the way the query protocol would.
func flatten(params url.Values, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			flatten(params, path+"."+name, member)
		}
	case []any:
		for i, member := range value {
			flatten(params, path+"."+strconv.Itoa(i+1), member)
		}
	default:
		params.Set(strings.TrimPrefix(path, "."), fmt.Sprint(value))
	}
}

// route names the requests that carry no action or no signature.
func (c *call) route(r *http.Request) {
	path, get := r.URL.Path, r.Method == http.MethodGet
	switch names := nodeGroupPath.FindStringSubmatch(path); {
	case c.Action != "":
		if c.Service == "" && c.Action == "AssumeRoleWithWebIdentity" {
			c.Service = "sts"
		}
	case get && names != nil:
		c.Action = "ListNodegroups"
		c.Params.Set("clusterName", names[1])
		if names[2] != "" {
			c.Action = "DescribeNodegroup"
			c.Params.Set("nodegroupName", names[2])
		}
	case get && path == "/clusters":
		c.Action = "ListClusters"
	case get && clusterPath.MatchString(path):
		c.Action = "DescribeCluster"
		c.Params.Set("clusterName", strings.TrimPrefix(path, "/clusters/"))
	case c.Service == "savingsplans":
		c.Action = strings.TrimPrefix(path, "/")
	case get && path == "/federation/credentials":
		c.Service, c.Action = "sso", "GetRoleCredentials"
	case get && c.Service == "" && (path == "/" || strings.HasSuffix(path, ".json")):
		c.Service, c.Action = "spotadvisor", SpotAdvisorAction
	default:
		c.Action = r.Method + " " + path
	}
}

// queryWithout identifies the request, apart from its paging and the named parameters.
func (c *call) queryWithout(names ...string) string {
	params := maps.Clone(c.Params)
	for _, name := range append(names, "NextToken", "nextToken", "MaxResults", "maxResults", "MaxRecords") {
		params.Del(name)
	}
	return c.Region + " " + c.Action + " " + params.Encode()
}

func (c *call) token() string { return cmp.Or(c.Params.Get("NextToken"), c.Params.Get("nextToken")) }

func (c *call) flag(name string) bool { return c.Params.Get(name) == "true" }

// timeParam reads a timestamp in either protocol's spelling.
func (c *call) timeParam(name string, absent time.Time) (time.Time, *refusal) {
	text := c.Params.Get(name)
	if text == "" {
		return absent, nil
	}
	if sinceEpoch, err := time.ParseDuration(text + "s"); err == nil {
		return time.Unix(0, 0).Add(sinceEpoch), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, c.invalid("Invalid value '%s' for %s.", text, name)
	}
	return at, nil
}

// period is a span of time that includes both its ends.
type period struct{ start, end time.Time }

func (p period) holds(at time.Time) bool { return !at.Before(p.start) && !at.After(p.end) }

// period reads StartTime and EndTime, and cuts them to what the service remembers.
func (c *call) period(memory time.Duration) (period, *refusal) {
	now := c.server.now()
	start, badStart := c.timeParam("StartTime", now.Add(-memory))
	end, badEnd := c.timeParam("EndTime", now)
	if refused := cmp.Or(badStart, badEnd); refused != nil {
		return period{}, refused
	}
	if c.Params.Has("EndTime") && end.Before(start) {
		return period{}, c.invalid("The start time must not be after the end time.")
	}
	if oldest := now.Add(-memory); start.Before(oldest) {
		start = oldest
	}
	return period{start, end}, nil
}

func (c *call) invalid(format string, args ...any) *refusal {
	return badRequest(c.service.invalidCode, format, args...)
}

// arn names a resource of the account in the call's region.
func (c *call) arn(resource string) string {
	return fmt.Sprintf("arn:%s:%s:%s:%s:%s", partitionOf(c.Region).name, c.Service, c.Region, c.server.account, resource)
}

func (c *call) require(names ...string) *refusal {
	for _, name := range names {
		if c.Params.Get(name) == "" {
			return c.invalid("The request must contain the parameter %s.", name)
		}
	}
	return nil
}
