//go:build bench && unix

package bench

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// inRounds stands before the fake, and holds every reply until Terraform and the provider have nothing left to
// do without one. Then it lets all go. The rounds are the round trips that the plan waits for, however busy the machine is.
type inRounds struct {
	fake    http.Handler
	mutex   sync.Mutex
	current *round
}

type round struct {
	answered, delivered sync.WaitGroup
	release             chan struct{}
}

func (s *inRounds) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	if s.current == nil {
		s.current = &round{release: make(chan struct{})}
	}
	own := s.current
	own.answered.Add(1)
	own.delivered.Add(1)
	s.mutex.Unlock()
	defer own.delivered.Done()

	// The fake sees the request at once, so that its rate limits see the client's own pace.
	reply := httptest.NewRecorder()
	s.fake.ServeHTTP(reply, r)
	own.answered.Done()
	<-own.release
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
	_ = http.NewResponseController(w).Flush()
}

// count lets round after round go, until the context ends.
func (s *inRounds) count(ctx context.Context) (rounds int) {
	for ctx.Err() == nil {
		if !childrenRest() {
			continue
		}
		s.mutex.Lock()
		full := s.current
		s.current = nil
		s.mutex.Unlock()
		if full != nil {
			full.answered.Wait()
			close(full.release)
			full.delivered.Wait()
			rounds++
		}
	}
	return rounds
}

// childrenRest looks several times, since work that passes from one process to another can slip through one look.
func childrenRest() bool {
	for range 5 {
		time.Sleep(10 * time.Millisecond)
		if anyChildRuns(strconv.Itoa(os.Getpid())) {
			return false
		}
	}
	return true
}

// anyChildRuns counts a thread that waits for a core as running. It needs Linux's /proc, and elsewhere sees no children.
func anyChildRuns(pid string) bool {
	for _, child := range strings.Fields(strings.Join(ofThreads(pid, "children"), " ")) {
		for _, stat := range ofThreads(child, "stat") {
			if strings.Contains(stat, ") R ") || strings.Contains(stat, ") D ") {
				return true
			}
		}
		if anyChildRuns(child) {
			return true
		}
	}
	return false
}

func ofThreads(pid, file string) (contents []string) {
	paths, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", file))
	for _, path := range paths {
		// A thread can end at any time.
		content, _ := os.ReadFile(path)
		contents = append(contents, string(content))
	}
	return contents
}
