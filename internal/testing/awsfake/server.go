package awsfake

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
	"time"
)

// Server is a fake AWS account. Its methods are safe for concurrent use.
type Server struct {
	// URL is the endpoint of every service, on loopback.
	URL string

	settings
	started time.Time
	closed  chan struct{}
	proxy   *httputil.ReverseProxy

	// content is held for reading while a reply is built, and never while one waits.
	content sync.RWMutex
	seed    uint64
	// regions maps names to the views in use; advice holds the Spot Advisor file.
	regions memo[*view]
	advice  memo[string]
	// startDisabled names the regions that are disabled when they come into use.
	startDisabled []string

	log      requestLog
	faults   faultList
	limits   rateLimits
	sessions sessions
	scored   scoreConfigurations
}

// New starts a server, which stops when the test ends.
func New(tb testing.TB, options ...Option) *Server {
	tb.Helper()
	s := &Server{
		settings: settings{account: AccountID, now: func() time.Time { return Now }},
		closed:   make(chan struct{}),
	}
	for _, option := range options {
		option(&s.settings)
	}
	s.started = s.now()
	if s.upstream != "" {
		target, err := url.Parse(s.upstream)
		if err != nil {
			tb.Fatalf("reading the upstream URL: %v", err)
		}
		s.proxy = httputil.NewSingleHostReverseProxy(target)
		s.proxy.Transport = &http.Transport{DisableKeepAlives: true}
	}
	listener := httptest.NewServer(s)
	s.URL = listener.URL
	tb.Cleanup(func() {
		close(s.closed)
		listener.CloseClientConnections()
		listener.Close()
	})
	return s
}

// ServeHTTP lets a test put the server behind TLS or a proxy.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c, err := s.newCall(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	injection := s.faults.strike(c)
	if injection != nil {
		c.fault = injection.fault
		c.Fault = c.fault.Kind
	}
	entry := s.log.begin(c.Request)
	if injection != nil {
		injection.announce()
	}
	if !s.waitOut(r.Context(), injection) {
		s.log.end(entry, c, 0)
		panic(http.ErrAbortHandler)
	}
	answer := damage(s.answer(c, r), c)
	if s.delay > 0 {
		// Counting from the start hides the server's own work.
		ctx, cancel := context.WithDeadline(r.Context(), c.Start.Add(s.delay))
		<-ctx.Done()
		cancel()
	}
	// Logged first, so that a client which has its reply finds the log complete.
	s.log.end(entry, c, answer.status)
	answer.header.Set("Date", s.now().UTC().Format(http.TimeFormat))
	deliver(w, answer, c.Fault, func() { s.wait(r.Context(), nil) })
}

// waitOut blocks a held or silenced request, and reports whether to answer it.
func (s *Server) waitOut(ctx context.Context, injection *Injection) bool {
	switch {
	case injection == nil:
		return true
	case injection.fault.Kind == Held:
		return s.wait(ctx, injection.removed)
	case injection.fault.Kind == Silent:
		return s.wait(ctx, nil)
	}
	return true
}

func (s *Server) wait(ctx context.Context, release <-chan struct{}) bool {
	select {
	case <-release:
		return true
	case <-ctx.Done():
	case <-s.closed:
	}
	return false
}

func (s *Server) answer(c *call, r *http.Request) reply {
	if refused := c.injectedRefusal(); refused != nil {
		return c.service.refuse(refused)
	}
	if !s.unthrottled && !s.limits.allow(c) {
		return c.service.refuse(c.service.throttled)
	}
	op, known := operations[c.Service+":"+c.Action]
	if s.proxy != nil && !op.owned {
		recorder := httptest.NewRecorder()
		s.proxy.ServeHTTP(recorder, r)
		return reply{status: recorder.Code, header: recorder.Header(), body: recorder.Body.String()}
	}
	if !known {
		return c.service.refuse(badRequest("InvalidAction", "The action %s is not valid for this web service.", c.Action))
	}
	body, refused := s.run(c, op)
	if refused != nil {
		return c.service.refuse(refused)
	}
	return c.service.accept(c.Action, body)
}

func (s *Server) run(c *call, op operation) (string, *refusal) {
	if !op.anonymous {
		if refused := cmp.Or(c.checkSigningTime(), s.sessions.authenticate(c)); refused != nil {
			return "", refused
		}
	}
	s.content.RLock()
	defer s.content.RUnlock()
	if !op.global {
		if c.view = s.viewOf(c.Region); c.view == nil || c.view.Disabled {
			return "", &refusal{http.StatusUnauthorized, "AuthFailure", "AWS was not able to validate the provided access credentials"}
		}
	}
	return op.serve(c)
}
