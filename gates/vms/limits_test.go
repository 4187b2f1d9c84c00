package main

import (
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/gates/vms/internal/driver"
)

// A stop is one way in which a VM ends a guest that is running hot.
type stop struct {
	rule    string // of the VM's grammar
	message string // part of what the untouched VM then says
	// The request's limit is fixed + perWork*work, plus a little that varies, so that it is reached at different instructions.
	fixed, perWork int
	timeout        time.Duration
}

// A guest cancels itself at an exact instruction. An endless one is cancelled from another goroutine, after so long.
const (
	never = time.Hour
	soon  = 2 * time.Second // Eager settings compile the whole loop first.
)

// stops has no entry for bpf, whose programs cannot loop.
var stops = map[string][]stop{
	"tengo": {
		{rule: "cancelled", message: "cancelling"},
		{rule: "endless", message: "deadline exceeded", timeout: soon},
		{rule: "limited", message: "allocation limit exceeded", perWork: 20},
		{rule: "deep", message: "index out of range"},
	},
	"lua": {
		{rule: "cancelled", message: "context canceled", timeout: never},
		{rule: "endless", message: "deadline exceeded", timeout: soon},
		{rule: "deep", message: "stack overflow", fixed: 100},
	},
	"starlark": {
		{rule: "cancelled", message: "the guest asked"},
		{rule: "endless", message: "out of time", timeout: soon},
		{rule: "limited", message: "too many steps", perWork: 100},
	},
	"goja": {
		{rule: "cancelled", message: "the guest asked"},
		{rule: "endless", message: "out of time", timeout: soon},
		{rule: "deep", message: "at descend", fixed: 100},
	},
	"expr": {{rule: "limited", message: "memory budget exceeded", fixed: 150}},
	"regexp2": {
		{rule: "endless", message: "match timeout", timeout: soon},
		{rule: "limited", message: "backtracking stack", fixed: 300},
	},
}

// TestLimits requires that cancellation, and limits on steps, allocations and stacks, end a guest where they do in the untouched VM.
func TestLimits(t *testing.T) {
	eachVM(t, func(t *testing.T, s *subject) {
		for _, stop := range stops[s.Name] {
			for _, m := range []mode{usual, eager} {
				t.Run(stop.rule+"/"+m.settings, func(t *testing.T) {
					for _, reply := range s.compare(t, m, stop.requests(s.writer(t), m)) {
						if !strings.Contains(reply.Output, stop.message) {
							t.Errorf("the untouched VM did not say %q:\n%s", stop.message, reply.Output)
						}
					}
				})
			}
		}
	})
}

func (s stop) requests(w writer, m mode) []driver.Request {
	requests := make([]driver.Request, 3)
	if s.timeout == soon {
		requests = requests[:1]
	}
	for i := range requests {
		requests[i] = driver.Request{Source: w.guest(s.rule, *seed+uint64(i), m.work), Timeout: s.timeout}
		if limit := s.fixed + s.perWork*m.work; limit > 0 {
			requests[i].Limit = limit + 11*i
		}
	}
	return requests
}
