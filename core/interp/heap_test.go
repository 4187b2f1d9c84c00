//go:build amd64 || arm64

package interp_test

import (
	"errors"
	"runtime"
	"testing"
	"unsafe"
	"weak"

	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// Each level takes an object out of Go's memory, so that only a register, a parked frame or scratch
// points into it. Then it allocates enough for several sweeps. A dead register counts until it is overwritten.
const takers = `core 1
record cell {a int, b int}
host check(int)
func churn() {
	jump loop(0)
loop(i int):
	p: *[8]int = new
	j = add i, 1
	more = lt j, 2000
	branch more, loop(j), done
done:
	return
}
func inRegister(from []*cell) {
	p = load from, 0
	inner = field p, b
	clear from
	call churn()
	host check(1)
	store inner, 1
	return
}
func inScratch(from []*cell) {
	local: *[1]*cell = scratch
	to: []*cell = view local
	n = copy to, from
	clear from
	call churn()
	host check(1)
	p = load to, 0
	return
}
func descend(n int) {
	bottom = eq n, 0
	branch bottom, work, deeper
work:
	call churn()
	host check(1)
	return
deeper:
	m = sub n, 1
	call descend(m)
	return
}
func parked(from []*cell) {
	p = load from, 0
	clear from
	call descend(300000)
	inner = field p, b
	return
}
func drop(from []*cell) {
	p = load from, 0
	clear from
	return
}
func dropped(from []*cell) {
	call drop(from)
	call drop(from)
	call descend(10)
	return
}`

var escaped any

func TestRunKeepsAliveOnlyWhatItPointsTo(t *testing.T) {
	p := parse(t, takers)
	for name, c := range map[string]struct {
		fn    int
		alive bool
	}{"in a register": {1, true}, "in scratch": {2, true}, "parked": {4, true}, "dropped": {6, false}} {
		from := []*[2]int{new([2]int)}
		escaped = from
		object, checks := weak.Make(from[0]), 0
		env := &interp.Env{Host: func(int, []uint64, []uint64) error {
			runtime.GC()
			checks++
			if alive := object.Value() != nil; alive != c.alive {
				t.Errorf("%s: the object is alive: %v", name, alive)
			}
			return nil
		}}
		if err := p.Run(env, c.fn, []uint64{uint64(uintptr(unsafe.Pointer(&from[0]))), 1, 1}, nil); err != nil || checks != 1 {
			t.Errorf("%s: %v, after %d checks", name, err, checks)
		}
		if n := env.Roots.Len(); n > 1000 && name != "parked" {
			t.Errorf("%s: %d roots are left", name, n)
		}
	}
}

func TestBudget(t *testing.T) {
	p := parse(t, takers)
	for limit, want := range map[int64]error{2000 * 64: nil, 2000*64 - 1: op.BadSize} {
		if err := p.Run(&interp.Env{Budget: heap.Limit(limit)}, 0, nil, nil); !errors.Is(err, want) {
			t.Errorf("with %d bytes: got %v, want %v", limit, err, want)
		}
	}
}

func TestEmptyViewStaysInItsObject(t *testing.T) {
	p := parse(t, "core 1\nfunc f() -> []int, []int {\ns: []int = alloc 4, 4\nend = reslice s, 4, 4\nreturn s, end\n}")
	results := make([]uint64, 6)
	if err := p.Run(new(interp.Env), 0, nil, results); err != nil || results[3] != results[0] {
		t.Errorf("got %x, %v", results, err)
	}
}

func TestStoringAnyPointerUsesTheHeap(t *testing.T) {
	for _, typ := range []string{"*int", "string", `interface "any"`, `opaque "func()"`, `{int, [2]interface "any"}`} {
		for _, body := range []string{"store s, 0, x", "clear s", "n = copy s, s"} {
			p, env := parse(t, "core 1\nfunc f(s []"+typ+") {\nx: "+typ+" = zero\n"+body+"\nreturn\n}"), new(interp.Env)
			if err := p.Run(env, 0, make([]uint64, 3), nil); env.Roots == nil {
				t.Errorf("%s of %s has no barriers (%v)", body, typ, err)
			}
		}
	}
}
