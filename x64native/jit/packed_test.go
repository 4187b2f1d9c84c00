//go:build amd64 || arm64

package jit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
)

const narrowSource = `
func F(a int8, s string, b uint16, ok bool, x float32, c int32) (int16, bool, float32, int64) {
	return int16(a) * int16(s[b]), !ok, x / 2, int64(c) + int64(b)
}`

type (
	narrowIn struct {
		A  int8
		S  string
		B  uint16
		Ok bool
		X  float32
		C  int32
	}
	narrowOut struct {
		Product int16
		Not     bool
		Half    float32
		Sum     int64
	}
)

func TestPackedEntryIsTheSameButFaster(t *testing.T) {
	e, cache := native(t), jit.NewCache(4)
	in, want := narrowIn{-3, "\x00\xff", 1, false, 5, -1 << 31}, narrowOut{-765, true, 2.5, 1 - 1<<31}
	for _, c := range []struct {
		option jit.Option
		packed bool
	}{{nil, true}, {jit.Cached(cache), true}, {jit.Cached(cache), true}, {jit.Fuel(9), false}, {jit.Interpret(), false}, {jit.Tiered(1), false}} {
		unit := e.compile(narrowSource, "F", c.option)
		f := must(jit.Bind[narrowIn, narrowOut](unit))(t)
		e.equal(unit.IsPacked(), c.packed)
		e.equal(must(f.Call(background, in))(t), want)
		got, err := f.Call(background, narrowIn{S: "a", B: 1})
		if trap := refused[*core.Trap](t, err, "index"); got != (narrowOut{}) || len(trap.Stack) != 1 || trap.Stack[0].Line != 3 {
			t.Errorf("got %v, and a trap with the stack %v", got, trap.Stack)
		}
		unit.Invalidate()
		e.equal(unit.IsPacked(), false)
		e.equal(must(f.Call(background, in))(t), want)
		unit.Close()
		is(t, second(f.Call(background, in)), jit.ErrClosed)
	}
}

func TestPackedEntryNeedsCoreLayout(t *testing.T) {
	type in struct {
		Bytes []byte // It has one more word than the span.
		N     int32
	}
	e := native(t)
	unit := e.compile("core 1\nfunc F(bytes span[const u8], n i32) -> i32 {\n\treturn n\n}", "F")
	e.equal(must(must(jit.Bind[in, int32](unit))(t).Call(background, in{make([]byte, 1, 9), -7}))(t), int32(-7))
}

func TestPackedEntryGivesWayToALongCall(t *testing.T) {
	type in struct{ X, N int32 }
	step := func(x, n int32) int32 {
		for range n {
			x = x*x + 1
		}
		return x
	}
	e := native(t)
	unit := e.compile("func F(x, n int32) int32 { for range n { x = x*x + 1 }; return x }", "F")
	f := must(jit.Bind[in, int32](unit))(t)
	for _, c := range []struct {
		n      int32
		packed bool
	}{{5, true}, {1 << 20, false}, {5, false}} {
		e.equal(must(f.Call(background, in{3, c.n}))(t), step(3, c.n))
		e.equal(unit.IsPacked(), c.packed)
	}
}

func TestLoopThatWritesIsNotPacked(t *testing.T) {
	type in struct {
		Count *int32
		N     int32
	}
	e, count := native(t), new(int32)
	unit := e.compile("func F(count *int32, n int32) int32 { *count++; x := n; for range n { x = x*x + 1 }; return x }", "F")
	must(must(jit.Bind[in, int32](unit))(t).Call(background, in{count, 1 << 20}))(t)
	e.equal(*count, int32(1))
}

// A packed entry is compiled apart from the ordinary one, so it may poll where that does not. Here the
// calls nest too deeply for it to inline F, and a callee of so much work polls though an entry does not.
func TestPackedEntryThatWritesNeverYields(t *testing.T) {
	type in struct {
		Count *int32
		N     int32
	}
	const loop = "for range 3000 { x = x*x + 1 }; "
	e, source := native(t), "func g0(x int32) int32 { return x*x + 1 }\n"
	for depth := range 14 {
		entry := fmt.Sprintf("func F(count *int32, x int32) int32 { *count++; %s return g%d(x) }", strings.Repeat(loop, 6), depth)
		unit, count := e.compile(source+entry, "F"), new(int32)
		f := must(jit.Bind[in, int32](unit))(t)
		packed := unit.IsPacked()
		must(f.Call(background, in{count, 3}))(t)
		if *count != 1 || unit.IsPacked() != packed {
			t.Errorf("depth %d: the call was abandoned, and the count is %d", depth, *count)
		}
		source += fmt.Sprintf("func g%d(x int32) int32 { return g%d(x) ^ 5 }\n", depth+1, depth)
	}
}
