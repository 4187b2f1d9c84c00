//go:build amd64 || arm64

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sort"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/jit"
)

// Each function recurses n deep. Most have much that the interpreter keeps in a frame and native code does not.
var recursions = `
type wide struct{ a, b, c, d, e, f, g, h, i, j int; s string }

func Count(n int) int { if n == 0 { return 0 }; return 1 + Count(n-1) }
func Sum(n int) int { if n == 0 { return 0 }; return n + Sum(n-1) }
func Mutual(n int) int { if n == 0 { return 0 }; return second(n-1) + 1 }
func second(n int) int { return third(n) ^ 5 }
func third(n int) int { return Mutual(n) * 3 }
func Temporaries(n int) int {
	if n == 0 { return 0 }
	x := n
	` + strings.Repeat("x = x*x>>3 + 7; ", 30) + `
	return Temporaries(n-1) ^ x
}
func Struct(n int) int { return pass(wide{a: n, s: "s"}, n) }
func pass(w wide, n int) int { if n == 0 { return 0 }; return pass(w, n-1) + w.a }
func Local(n int) int {
	if n == 0 { return 0 }
	var t [16]int
	t[3], t[9] = n, 1
	x := t[3] - t[9]
	return Local(x) + 1
}
func Kept(n int) int {
	if n == 0 { return 0 }
	var t [4]int
	t[n&3] = n
	below := Kept(n-1)
	return below*3 + t[below&3]
}
func Rare(n int) int { return rare(n, 1, 2, 3) }
func rare(n, a, b, c int) int {
	if n == 0 { return 0 }
	x, y, z := n*a, n*b, n*c
	below := rare(n-1, a, b, c)
	if below == 1000 { for i := range below { below += (x^i) & (y+z) & 1 } }
	return below + 1
}`

func TestDepthThatReturnsNativelyReturnsOnEveryPath(t *testing.T) {
	e, stack := native(t), jit.StackSize(1<<20)
	for _, entry := range []string{"Count", "Sum", "Mutual", "Temporaries", "Struct", "Local", "Kept", "Rare"} {
		plain := e.compile(recursions, entry, stack)
		deepest := sort.Search(1<<21, func(n int) bool { return second(plain.Call(background, n)) != nil }) - 1
		is(t, second(plain.Call(background, deepest+1)), op.StackOverflow)
		want := must(plain.Call(background, deepest))(t)

		hot := e.compile(recursions, entry, stack, jit.Tiered(20))
		for n := range 20 {
			must(hot.Call(background, n))(t)
		}
		is(t, hot.Wait(background), nil)
		plain.Invalidate()
		for path, u := range map[string]*jit.Unit{
			"invalidated": plain,
			"cold":        e.compile(recursions, entry, stack, jit.Tiered(0)),
			"hot":         hot,
			"assumed":     e.compile(recursions, entry, stack, jit.AssumeRange("n", 0, 1<<30)),
			"missed":      e.compile(recursions, entry, stack, jit.AssumeRange("n", 0, 9)),
		} {
			if got, err := u.Call(background, deepest); err != nil || got[0] != want[0] {
				t.Errorf("%s(%d), %s: got %v and the error %v, want %v", entry, deepest, path, got, err, want)
			}
		}
	}
}

func TestDefaultStackOfTheInterpreter(t *testing.T) {
	e := engine{t, jit.Interpret()}
	e.returns(e.compile(recursions, "Sum"), list(2_000_000), 2_000_001_000_000)
	for _, entry := range []string{"Count", "Kept"} {
		is(t, second(e.compile(recursions, entry, jit.StackSize(0)).Call(background, 1<<40)), op.StackOverflow)
	}
}

func TestDeoptimizedFunctionRecursesDeeply(t *testing.T) {
	const src = `core 1
func F(n int) -> int {
	small = lt n, 10
	safepoint small
	end = eq n, 0
	branch end, done, more
done:
	return 0
more:
	less = sub n, 1
	below = call F(less)
	sum = add below, n
	return sum
}`
	e := native(t)
	u := e.compile(src, "F")
	e.returns(u, list(1_000_000), 500_000_500_000)
	e.equal(u.Stats().Deoptimizations, uint64(1))
}

func TestParkedFramesKeepTheirStateAndPositions(t *testing.T) {
	const src = `func name(n int) string
func F(n, fail int) int {
	if n == 0 { return 0 }
	s := name(n)
	below := F(n-1, fail)
	return below + len(s) + int(s[0]) + 1/(n-fail)
}`
	name := jit.Grant("name", func(n int) string {
		if n%30_000 == 1 {
			runtime.GC()
		}
		return fmt.Sprint(n, strings.Repeat(" ", 20))
	})
	const depth = 100_000
	want := 1 // 1/(n-fail), for n = 1
	for n := 1; n <= depth; n++ {
		want += len(fmt.Sprint(n)) + 20 + int(fmt.Sprint(n)[0])
	}
	e := engine{t, jit.Interpret()}
	u := e.compile(src, "F", name)
	e.returns(u, list(depth, 0), want)
	trap := refused[*core.Trap](t, second(u.Call(background, depth, depth-2)), "zero")
	e.equal(lines(trap.Stack), []int{6, 5, 5})

	ctx, cancel := context.WithCancel(background)
	stop := jit.Grant("name", func(n int) string {
		if n == 5 {
			cancel()
		}
		return "x"
	})
	u = e.compile(src, "F", stop)
	e.equal(errors.Is(second(u.Call(ctx, depth, 0)), context.Canceled), true)
	e.returns(u, list(2, 0), 2*(1+'x')+int(1))
}

func TestLocalsThatHoldPointersCountAgainstTheStack(t *testing.T) {
	const src = `func name(n int) string
func F(n int) int {
	var t [512]string
	t[n&511] = name(n)
	if n == 10_000 { return len(make([]int, n)) }
	return F(n+1)*3 + len(t[n*7&511])
}`
	onEngines(t, func(e engine) {
		deepest := 0
		name := jit.Grant("name", func(n int) string { deepest = n; return "a" })
		is(e, second(e.compile(src, "F", name, jit.StackSize(1<<20)).Call(background, 0)), op.StackOverflow)
		if deepest < 100 || deepest > 1000 {
			e.Errorf("1 MiB of stack held %d frames of 8 KiB", deepest)
		}
	})
}
