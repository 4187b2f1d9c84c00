// Package recompile is the mechanism of tiering, for jit.Tiered and for the loops of generated entries.
//
// Both count until some code is hot, compile it from a profile while it goes on running in a slower tier, count
// how often the result's speculation fails, and compile it again. They differ only in what they profile and compile.
//
//	Counter   says when enough calls or failures have happened
//	Job       is one piece of code, and merges the requests to compile it
//	Queue     runs the jobs of one profile, limits its versions, and backs off if they take long
package recompile

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// A Queue runs the compilations that are made from one profile. The zero Queue is ready, and is safe for concurrent use.
type Queue struct {
	versions atomic.Int32
	pending  atomic.Int32 // jobs
	active   atomic.Int32 // jobs that are compiling, or resting off a debt
	spent    atomic.Int64 // on compiling, in nanoseconds
}

// CountVersion counts a version of the code towards the limit.
func (q *Queue) CountVersion() { q.versions.Add(1) }

// Versions returns how many have been counted.
func (q *Queue) Versions() int { return int(q.versions.Load()) }

// Exhausted reports whether the profile has had all the versions that it may.
func (q *Queue) Exhausted(limit int) bool { return q.Versions() >= limit }

// Pending reports whether any job has a request that is yet to be served.
func (q *Queue) Pending() bool { return q.pending.Load() > 0 }

// Active reports whether a job is past the point at which more of a profile would still reach it soon.
func (q *Queue) Active() bool { return q.active.Load() > 0 }

// Forgive forgets the time that has been spent, so that the next compilation starts at once.
func (q *Queue) Forgive() { q.spent.Store(0) }

// freeTime is how long the compilations of a queue may take in all before it must rest between them.
const freeTime = 200 * time.Millisecond

// backOff comes before a compilation. It gives other failures the time to reach the profile, so that one
// compilation serves them all, and keeps a profile that does not settle from taking a whole processor.
func (q *Queue) backOff(ctx context.Context) {
	spent := time.Duration(q.spent.Load())
	sleep(ctx, spent/8/time.Duration(max(q.Versions(), 1)))
	if spent > freeTime {
		q.active.Add(1)
		sleep(ctx, spent-freeTime)
		q.active.Add(-1)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
}

// A Job is one piece of code to compile. The zero Job is ready, and is safe for concurrent use.
type Job struct {
	requests atomic.Int32 // that no finished compilation has served
	latest   atomic.Pointer[run]
}

// A run serves a job until it has no request left.
type run struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error // of its last compilation; set before done is closed
}

// Pending reports whether the job has a request that is yet to be served.
func (j *Job) Pending() bool { return j.requests.Load() > 0 }

// Begun reports whether the job has ever had a request.
func (j *Job) Begun() bool { return j.latest.Load() != nil }

// Cancel ends the context of the compilation in progress, if there is one.
func (j *Job) Cancel() {
	if r := j.latest.Load(); r != nil {
		r.cancel()
	}
}

// Wait waits for the requests so far, and returns the error of the last, or that of the context.
func (j *Job) Wait(ctx context.Context) error {
	r := j.latest.Load()
	if r == nil {
		return nil
	}
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Work is how a job's code is made. Code is the type of the result.
type Work[Code any] struct {
	// Compile makes the code from the profile as it is now. A panic in it becomes its error.
	Compile func(context.Context) (Code, error)
	// Install takes the outcome, and returns what Wait is to.
	Install func(Code, error) error
	// InBackground says to back off and compile on another goroutine, and not at once.
	InBackground bool
}

// Request has a job compiled. Requests that come during a compilation are all served by one more, with the Work of the first.
func (w Work[Code]) Request(q *Queue, j *Job) {
	if j.requests.Add(1) > 1 {
		return
	}
	q.pending.Add(1)
	ctx, cancel := context.WithCancel(context.Background())
	r := &run{cancel: cancel, done: make(chan struct{})}
	j.latest.Store(r)
	serve := func() {
		defer close(r.done)
		defer cancel()
		defer q.pending.Add(-1)
		for served := int32(0); j.requests.Add(-served) > 0; {
			if w.InBackground {
				q.backOff(ctx)
			}
			served = j.requests.Load()
			q.active.Add(1)
			r.err = w.Install(w.compile(ctx, q))
			q.active.Add(-1)
		}
	}
	if w.InBackground {
		go serve()
	} else {
		serve()
	}
}

func (w Work[Code]) compile(ctx context.Context, q *Queue) (code Code, err error) {
	start := time.Now()
	defer func() {
		q.spent.Add(int64(time.Since(start)))
		if fault := recover(); fault != nil {
			err = fmt.Errorf("residua: internal error: %v\n%s", fault, debug.Stack())
		}
	}()
	return w.Compile(ctx)
}
