//go:build (amd64 || arm64) && !race

package jit_test

import (
	"context"
	"testing"

	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/jit"
)

// The race detector makes pools forget, so this is not built with it.
func TestCallsDoNotAllocate(t *testing.T) {
	const src = programs + `
type Event struct { Name string; Tags []string }
func lookup(name string) string
func Rule(e *Event, limit int32) (string, bool) { name := e.Name; return lookup(e.Tags[0]), len(name) < int(limit) && name[0] == 'n' }`
	type event struct {
		name string
		tags []string
	}
	type in struct {
		e     *event
		limit int32
	}
	type out struct {
		found string
		ok    bool
	}
	type pair struct{ a, b int }
	onEngines(t, func(e engine) {
		ev := &event{"name", []string{"tag"}}
		var lookup any = func(s string) string { return s[1:] }
		if !wx.Supported {
			lookup = jit.Typed(func(_ context.Context, s string) (string, error) { return s[1:], nil })
		}
		ruleUnit := e.compile(src, "Rule", jit.Grant("lookup", lookup))
		rule, frame := must(jit.Bind[in, out](ruleUnit))(e), ruleUnit.NewFrame()
		add, depth := must(jit.Bind[pair, int](e.compile(src, "Add")))(e), must(jit.Bind[int, int](e.compile(src, "Depth")))(e)
		var slot jit.Slot[pair, int]
		must(slot.Publish(add.Unit()))(e)
		for name, call := range map[string]func() bool{
			"leaf":      func() bool { got, _ := add.Call(background, pair{1, 2}); return got == 3 },
			"slot":      func() bool { got, _ := slot.Call(background, pair{1, 2}); return got == 3 },
			"recursion": func() bool { got, _ := depth.Call(background, 2); return got == 4 },
			"rule":      func() bool { got, _ := rule.Call(background, in{ev, 9}); return got == out{"ag", true} },
			"frame": func() bool {
				jit.Set(frame, 0, ev)
				frame.SetInt(1, 9)
				frame.Call(background)
				got, _ := jit.Get[string](frame, 0)
				return got == "ag"
			},
		} {
			if n := testing.AllocsPerRun(50, func() { call() }); n > 0 || !call() {
				e.Errorf("%s: %v allocations, right answer: %t", name, n, call())
			}
		}
	})
}
