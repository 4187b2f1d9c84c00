package recompile_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/residua/residua/x64native/internal/recompile"
)

// taking returns background work whose compilations each take some time, and note when they began.
func taking(d time.Duration, starts *[]time.Duration) recompile.Work[int] {
	epoch := time.Now()
	return recompile.Work[int]{
		Compile: func(ctx context.Context) (int, error) {
			*starts = append(*starts, time.Since(epoch))
			time.Sleep(d)
			return 0, ctx.Err()
		},
		Install:      func(_ int, err error) error { return err },
		InBackground: true,
	}
}

func TestCounterIsHotOnceInEachRun(t *testing.T) {
	var c recompile.Counter
	for n := 1; n <= 10; n++ {
		if _, hot := c.Add(3); hot != (n%3 == 0) {
			t.Errorf("event %d: hot is %v", n, hot)
		}
	}
}

func TestRequestsDuringACompilationAreMerged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q recompile.Queue
		var j recompile.Job
		var starts []time.Duration
		work := taking(8*time.Millisecond, &starts)
		work.Request(&q, &j)
		synctest.Wait()
		for range 5 {
			work.Request(&q, &j)
		}
		if !q.Active() || !q.Pending() || !j.Pending() {
			t.Error("the queue is idle during a compilation")
		}
		if err := j.Wait(t.Context()); err != nil || q.Active() || q.Pending() || j.Pending() {
			t.Errorf("the queue is not idle after Wait, which gave %v", err)
		}
		if want := []time.Duration{0, 9 * time.Millisecond}; !slices.Equal(starts, want) {
			t.Errorf("compilations began at %v, want %v", starts, want)
		}
	})
}

func TestLongCompilationsBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q recompile.Queue
		var j recompile.Job
		var starts []time.Duration
		work := taking(800*time.Millisecond, &starts)
		for _, between := range []func(){func() {}, func() {}, j.Cancel} {
			work.Request(&q, &j)
			between()
			j.Wait(t.Context())
		}
		if err := j.Wait(t.Context()); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled job gave %v", err)
		}
		q.Forgive()
		work.Request(&q, &j)
		j.Wait(t.Context())
		const ms = time.Millisecond
		if want := []time.Duration{0, 1500 * ms, 2300 * ms, 3100 * ms}; !slices.Equal(starts, want) {
			t.Errorf("compilations began at %v, want %v", starts, want)
		}
	})
}

func TestPanicIsAnError(t *testing.T) {
	var j recompile.Job
	recompile.Work[int]{
		Compile: func(context.Context) (int, error) { panic("broken") },
		Install: func(_ int, err error) error { return err },
	}.Request(new(recompile.Queue), &j)
	if err := j.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "internal error: broken") {
		t.Errorf("got %v", err)
	}
}
