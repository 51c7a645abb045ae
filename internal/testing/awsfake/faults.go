package awsfake

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// FaultKind is a way for a request to go wrong.
type FaultKind string

// Errors, each in the shape and with the status that its service uses.
const (
	Denied             FaultKind = "denied"
	Throttled          FaultKind = "throttled"
	ServerError        FaultKind = "server error"
	ExpiredCredentials FaultKind = "expired credentials"
	// ExpiredToken strikes only requests that carry a page token.
	ExpiredToken FaultKind = "expired token"
)

// Broken connections and bodies.
const (
	ConnectionReset FaultKind = "connection reset"
	// CutConnection sends half of the body that Content-Length promises.
	CutConnection FaultKind = "cut connection"
	// StalledBody sends half of the body, and waits for the client to leave.
	StalledBody FaultKind = "stalled body"
	// TruncatedBody sends about half of the body, with a Content-Length to
	// match. XML ends just after an element, where it is hardest to notice.
	TruncatedBody FaultKind = "truncated body"
	EmptyBody     FaultKind = "empty body"
	MalformedBody FaultKind = "malformed body"
	// HTMLPage is a proxy's well-formed page with [Fault.Status], and BadGateway the same with 502.
	HTMLPage   FaultKind = "HTML page"
	BadGateway FaultKind = "bad gateway"
	// ForeignReply has status 200 and is whole in its protocol, but does not belong to the operation.
	ForeignReply FaultKind = "foreign reply"
	// NoResult has status 200 and the operation's own envelope, with nothing in it. ErrorInSuccess has an error there.
	NoResult       FaultKind = "no result"
	ErrorInSuccess FaultKind = "error in success"
	// Silent never answers, and waits for the client to leave.
	Silent FaultKind = "silent"
	// Held answers as usual, once the fault is removed.
	Held FaultKind = "held"
)

// Replies that are well-formed, but odd.
const (
	// RepeatedToken hands back the token that it was sent.
	RepeatedToken FaultKind = "repeated token"
	// EndlessTokens follows the last row with empty pages, each with a new token.
	EndlessTokens FaultKind = "endless tokens"
	// RepeatedRow starts a page with the row before it, or with its first row twice.
	RepeatedRow FaultKind = "repeated row"
	// MissingFields leaves out [Fault.Fields]: by default, some that no choice depends on.
	MissingFields FaultKind = "missing fields"
	// UnknownEnums puts [FutureWord] in [Fault.Fields], in place of a value or as
	// one more member of a list: by default, in some that no choice depends on.
	UnknownEnums FaultKind = "unknown enums"
)

// FutureWord is an enum value that does not exist yet.
const FutureWord = "not-yet-invented"

// Fault says what goes wrong, and with which requests. A zero field matches every request.
type Fault struct {
	Kind                      FaultKind
	Action, Region, AccessKey string
	// Page counts from 1 along a listing, empty pages included.
	Page int
	// After spares this many matching requests first.
	After int
	// Times is the most requests to strike.
	Times int
	// Probability is the share of matching requests to strike. Their fate depends
	// on the seed, their content and their attempt, and not on their order.
	Probability float64
	Seed        uint64
	// Fields holds names as they are on the wire, such as memoryInfo.
	Fields []string
	// Status is that of an HTMLPage, and 200 by default.
	Status int
}

// Injection is a fault in force.
type Injection struct {
	fault           Fault
	list            *faultList
	struck, removed chan struct{}
	announce        func()
	// The list's lock guards the rest.
	matched, hits int
	attempts      map[string]int
}

type faultList struct {
	mu     sync.Mutex
	active []*Injection
}

// Inject adds a fault. Of several that match a request, the oldest strikes.
func (s *Server) Inject(fault Fault) *Injection {
	in := &Injection{
		fault: fault, list: &s.faults, attempts: map[string]int{},
		struck: make(chan struct{}), removed: make(chan struct{}),
	}
	in.announce = sync.OnceFunc(func() { close(in.struck) })
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.active = append(s.faults.active, in)
	return in
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() { s.faults.remove(func(*Injection) bool { return true }) }

// Remove ends the fault, and lets the requests that it holds go on.
func (in *Injection) Remove() { in.list.remove(func(other *Injection) bool { return other == in }) }

// Struck is closed once the fault has struck a request.
func (in *Injection) Struck() <-chan struct{} { return in.struck }

// Hits returns the number of requests that the fault has struck.
func (in *Injection) Hits() int {
	in.list.mu.Lock()
	defer in.list.mu.Unlock()
	return in.hits
}

func (l *faultList) remove(matches func(*Injection) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.active = slices.DeleteFunc(l.active, func(in *Injection) bool {
		if matches(in) {
			close(in.removed)
		}
		return matches(in)
	})
}

func (l *faultList) strike(c *call) *Injection {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, in := range l.active {
		if in.fault.matches(c) && in.due(c) {
			in.hits++
			return in
		}
	}
	return nil
}

func (f Fault) matches(c *call) bool {
	return cmp.Or(f.Action, c.Action) == c.Action &&
		cmp.Or(f.Region, c.Region) == c.Region &&
		cmp.Or(f.AccessKey, c.AccessKey) == c.AccessKey &&
		cmp.Or(f.Page, c.Page) == c.Page &&
		(f.Kind != ExpiredToken || c.token() != "")
}

func (in *Injection) due(c *call) bool {
	f := in.fault
	in.matched++
	if in.matched <= f.After || (f.Times > 0 && in.hits >= f.Times) {
		return false
	}
	if f.Probability == 0 {
		return true
	}
	request := c.query + " " + strconv.Itoa(c.Page)
	in.attempts[request]++
	roll := hash(string(f.Kind), strconv.FormatUint(f.Seed, 10), request, strconv.Itoa(in.attempts[request]))
	return float64(roll) < f.Probability*math.MaxUint64
}

func (c *call) injectedRefusal() *refusal {
	switch c.Fault {
	case Denied:
		denied := *c.service.denied
		denied.message = fmt.Sprintf("User: %s is not authorized to perform: %s:%s because no identity-based policy allows the action",
			c.server.sessions.identity(c).arn, c.Service, c.Action)
		return &denied
	case Throttled:
		return c.service.throttled
	case ServerError:
		return &refusal{http.StatusInternalServerError, "InternalFailure", "An internal error has occurred."}
	case ExpiredCredentials:
		return c.service.expired
	case ExpiredToken:
		return badRequest(c.service.oldTokenCode, "The pagination token has expired.")
	}
	return nil
}
