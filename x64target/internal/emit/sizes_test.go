package emit

import (
	"math/rand/v2"
	"testing"

	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// sites returns an emitter that has fixed the sizes of n sites, each of which jumps to the site that target names.
func sites(n int, size, target func(i int) int) *Emitter {
	e := new(Emitter)
	e.Begin(0, false)
	first := e.newSymbols(n)
	for i := range n {
		e.bind(first + symbol(i))
		e.open(capsule.Fragment{Kind: capsule.Site})
		e.encoder.Nops(size(i))
		e.branch(asm.Equal, first+symbol(min(max(target(i), 0), n-1)))
	}
	e.Finish(new(capsule.Set), new(lir.Pool))
	return e
}

func TestAJumpIsShortWhileItReaches(t *testing.T) {
	for _, c := range []struct {
		size, target int
		short        bool
	}{{126, 0, true}, {127, 0, false}, {125, 2, true}, {126, 2, false}} {
		sizes := [...]int{c.size, 0, 0}
		if c.target != 0 {
			sizes = [...]int{0, c.size, 0}
		}
		e := sites(3, func(i int) int { return sizes[i] }, func(i int) int { return [...]int{c.target, 2, 2}[i] })
		if e.pieces[1].short != c.short {
			t.Errorf("%+v: got the other width", c)
		}
	}
}

func TestEveryShortJumpReaches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for name, e := range map[string]*Emitter{
		"random": sites(5000, func(int) int { return r.IntN(12) }, func(i int) int { return i - 20 + r.IntN(40) }),
		// Widening each of these puts the next out of reach.
		"chain": sites(5000, func(i int) int { return 62 + 9*max(1-i, 0) }, func(i int) int { return i - 1 }),
	} {
		for i, p := range e.pieces {
			if d := e.pieces[e.symbols[p.target]].offset - p.offset - p.size(); p.short && d != int32(int8(d)) {
				t.Fatalf("%s: piece %d jumps %d bytes", name, i, d)
			}
		}
	}
}

func TestLoopPadding(t *testing.T) {
	for _, c := range []struct{ offset, size, want int32 }{
		{0, 64, 0}, {24, 40, 0}, {25, 40, 39}, {10, 60, 0}, {60, 100, 4}, {20, 100, 0}, {40, 1020, 0}, {50, 1020, 14},
	} {
		if got := loopPadding(c.offset, []piece{{Fragment: capsule.Fragment{Size: c.size}}}); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
