package awsfake

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/samber/lo"
)

// Request is one request that the server received.
type Request struct {
	// Service is the IAM prefix, such as ec2.
	Service string
	Action  string
	// Region and AccessKey come from the signature, and are empty without one.
	Region, AccessKey string
	// Params is in the query protocol's spelling, even for JSON: Filters.1.Field.
	Params url.Values
	Header http.Header
	// Page counts from 1 along a listing, empty pages included.
	Page int
	// Fault is the fault that struck the request, if any.
	Fault FaultKind
	// Status is 0 until the request is answered.
	Status int
	// Issued is what STS or SSO handed out in reply.
	Issued Credentials
	// Start and End are on the real clock. End is zero while the request is in flight.
	Start, End time.Time
}

// List returns the members of a list parameter, such as InstanceType or Filter.1.Value.
func (r Request) List(name string) []string { return r.members(name, "") }

// members returns one field of each member of a list.
func (r Request) members(name, field string) []string {
	var values []string
	for i := 1; ; i++ {
		value, ok := r.Params[name+"."+strconv.Itoa(i)+field]
		if !ok {
			return values
		}
		values = append(values, value[0])
	}
}

type requestLog struct {
	mu      sync.Mutex
	entries []*Request
}

func (l *requestLog) begin(request Request) *Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, &request)
	return &request
}

func (l *requestLog) end(entry *Request, c *call, status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.Status, entry.Issued, entry.End = status, c.Issued, time.Now()
}

// Requests returns the requests for the given actions, or for all, in order of arrival.
func (s *Server) Requests(actions ...string) []Request {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return lo.FilterMap(s.log.entries, func(entry *Request, _ int) (Request, bool) {
		return *entry, len(actions) == 0 || slices.Contains(actions, entry.Action)
	})
}

// Count returns the number of requests for the given actions, or for all.
func (s *Server) Count(actions ...string) int { return len(s.counted(actions)) }

// counted keeps a test from taking a count that AWS's rate limits would have changed.
func (s *Server) counted(actions []string) []Request {
	if s.unthrottled {
		panic("awsfake: a server without throttling gives no counts")
	}
	return s.Requests(actions...)
}

// Counts returns the number of requests for each action that had any.
func (s *Server) Counts() map[string]int {
	return lo.CountValuesBy(s.counted(nil), func(r Request) string { return r.Action })
}

// ResetLog forgets the requests so far, and refills the buckets of the rate limits.
func (s *Server) ResetLog() {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.entries = nil
	s.limits.buckets.clear()
}
