package main

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// schedulingSection times, on one thread, what has to wait for an endless loop.
func schedulingSection() section {
	names := []string{"go", "residua"}
	return section{"scheduling", names, func(c *config) error {
		prog, err := gosrc.Compile("spin.go", []byte("package p\nfunc spin(x int) int { for { x++ } }"), "spin")
		if err != nil {
			return err
		}
		unit, err := jit.Compile(prog, "spin")
		if err != nil {
			return err
		}
		defer unit.Close()
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		loops := map[string]func(context.Context) error{
			"go":      goSpin,
			"residua": func(ctx context.Context) error { _, err := unit.Call(ctx, 0); return err },
		}
		t := newTable(c, "Beside an endless loop, with GOMAXPROCS=1", names)
		if err := t.measure("cancellation", func(engine string) (task, error) { return interruption(loops[engine], func() {}), nil }); err != nil {
			return err
		}
		return t.measure("collection and cancellation", func(engine string) (task, error) { return interruption(loops[engine], runtime.GC), nil })
	}}
}

func goSpin(ctx context.Context) error {
	for ctx.Err() == nil {
	}
	return ctx.Err()
}

// interruption times a loop that is canceled by a timer, once that has done its work.
// The time depends on where in the scheduler's 10 ms tick the loop starts, so an untimed run sets that alike for each engine.
func interruption(loop func(context.Context) error, work func()) task {
	once := func() error {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		time.AfterFunc(time.Millisecond, func() {
			work()
			cancel()
		})
		if err := loop(ctx); !errors.Is(err, context.Canceled) {
			return errors.Join(errors.New("the loop was not canceled"), err)
		}
		return nil
	}
	return task{repeat: looped(once), reset: func() { _ = once() }} // The timed run reports any error.
}
