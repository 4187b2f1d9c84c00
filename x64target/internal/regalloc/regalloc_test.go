package regalloc_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/regalloc"
)

var functions = flag.Uint64("functions", 400, "how many random functions of each kind to allocate")

// allocatable is the number of general registers for values, in code that does not poll.
const allocatable = 14

func checked(t *testing.T, a *regalloc.Allocator, b *builder) allocation {
	t.Helper()
	c := allocate(a, b)
	for seed := range uint64(4) {
		if err := c.check(seed); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func count(code []asm.Inst, counts func(asm.Inst) bool) int {
	return len(code) - len(slices.DeleteFunc(slices.Clone(code), counts))
}

func isSpill(in asm.Inst) bool   { return in.Op == asm.Store }
func inMemory(in asm.Inst) bool  { return in.In[asm.Base] == asm.RSP }
func isShuffle(in asm.Inst) bool { return in.Op == asm.Mov || in.Op == asm.Xchg || inMemory(in) }

func TestRandomFunctions(t *testing.T) {
	for name, ops := range map[string][]asm.Op{
		"two addresses":   {asm.Add, asm.Sub},
		"fixed registers": {asm.Add, asm.Div, asm.ShlCL},
		"calls":           {asm.Add, asm.Sub, asm.Div, asm.ShlCL, asm.CallFunc},
	} {
		t.Run(name, func(t *testing.T) {
			var a regalloc.Allocator // reused, as the back end does
			for seed := range *functions {
				r := rand.New(rand.NewPCG(seed, 0))
				b := newBuilder(1+r.IntN(30), r.IntN(2)*r.IntN(24))
				b.random(r, 30, 3, ops)
				a.AVX, a.Polls = seed&1 != 0, seed&2 != 0
				c := allocate(&a, b)
				for path := range uint64(3) {
					if err := c.check(path); err != nil {
						t.Fatalf("seed %d: %v", seed, err)
					}
				}
			}
		})
	}
}

// TestEveryOperandOfFixedRegisters takes each pair of operands, wherever they then are, dead or still live.
func TestEveryOperandOfFixedRegisters(t *testing.T) {
	var a regalloc.Allocator
	for _, o := range []asm.Op{asm.Div, asm.ShlCL} {
		for _, n := range []int{3, allocatable, allocatable + 2} {
			for code := range n * n * 3 {
				b, x, y := newBuilder(n, 0), code%n, code/n%n
				b.vars[[...]int{x, y, (x + 1) % n}[code/n/n]] = b.op(o, b.vars[x], b.vars[y])
				checked(t, &a, b)
			}
		}
	}
}

func TestOnlyTheExcessIsSpilled(t *testing.T) {
	for n := 1; n < 2*allocatable; n++ {
		c := checked(t, new(regalloc.Allocator), newBuilder(n, 0))
		if got, want := count(c.Insts, isSpill), max(n-allocatable, 0); got != want || int(c.Frame.Spills) != 8*want {
			t.Errorf("%d live values: %d spills in %d bytes, want %d", n, got, c.Frame.Spills, want)
		}
	}
}

func TestDeadValuesFreeTheirRegisters(t *testing.T) {
	b := newBuilder(allocatable-1, 0)
	for i := range 100 {
		update := func() { b.vars[i%len(b.vars)] = b.op(asm.Sub, b.vars[i%len(b.vars)], b.vars[0]) }
		b.either(update, func() {})
	}
	if c := checked(t, new(regalloc.Allocator), b); c.Frame.Spills != 0 {
		t.Errorf("%d bytes are spilled", c.Frame.Spills)
	}
}

func TestValuesThatPassThroughALoopLeaveItAlone(t *testing.T) {
	b, hot := newBuilder(3*allocatable, 0), []int{0, 5, 10, 15, 20}
	header := b.loop(hot, func() {
		for _, i := range hot {
			b.vars[i] = b.op(asm.Sub, b.vars[i], b.vars[i+1])
		}
	})
	c := checked(t, new(regalloc.Allocator), b)
	loop := slices.Concat(c.code(c.Blocks[header].Span), c.code(c.Edges[c.Blocks[header].Edge].Span))
	if len(loop) != len(hot) || count(loop, isShuffle) != 0 {
		t.Errorf("the loop is %+v", loop)
	}
}

func TestCallsStoreAValueOnceAndAConstantNever(t *testing.T) {
	b := newBuilder(3, 0)
	b.vars = append(b.vars, b.constant(42))
	for range 5 {
		b.observe(b.call(b.vars...))
	}
	if c := checked(t, new(regalloc.Allocator), b); count(c.Insts, isSpill) != 3 {
		t.Errorf("the code is %+v", c.Insts)
	}
}

// TestLoopsThatPermute passes every choice of four variables among themselves along a back edge, in registers and under pressure.
func TestLoopsThatPermute(t *testing.T) {
	var a regalloc.Allocator
	for _, n := range []int{4, 2 * allocatable} {
		for code := range 4 * 4 * 4 * 4 {
			b, all := newBuilder(n, 0), make([]int, n)
			for i := range all {
				all[i] = i
			}
			b.loop(all, func() {
				before := slices.Clone(b.vars)
				for i := range b.vars {
					b.observe(before[i])
					b.vars[i] = before[i&^3+code>>(i%4*2)&3]
				}
			})
			checked(t, &a, b)
		}
	}
}

func TestANextValueGoesStraightToItsVariablesPlace(t *testing.T) {
	const n = 2 * allocatable
	b, all := newBuilder(n, 0), make([]int, n)
	for i := range all {
		all[i] = i
	}
	header := b.loop(all, func() {
		for i, v := range b.vars {
			b.vars[i] = b.op(asm.Add, v, v)
		}
	})
	for _, v := range b.vars {
		b.observe(v)
	}
	c := checked(t, new(regalloc.Allocator), b)
	if stores := count(c.code(c.Edges[c.Blocks[header].Edge].Span), isSpill); stores > 0 {
		t.Errorf("the back edge has %d stores", stores)
	}
}

func TestCheckerNoticesEachLostSpillOrReload(t *testing.T) {
	b := newBuilder(allocatable+2, 0)
	b.vars[0] = b.op(asm.Div, b.vars[1], b.vars[2])
	b.vars[1] = b.call(b.vars[3], b.vars[0])
	c := checked(t, new(regalloc.Allocator), b)
	if count(c.Insts, isShuffle) < allocatable {
		t.Fatalf("too few moves in %+v", c.Insts)
	}
	for i, in := range c.Insts {
		c.Insts[i] = asm.Inst{Op: asm.Return}
		if inMemory(in) && c.check(0) == nil {
			t.Errorf("the code passes without %+v", in)
		}
		c.Insts[i] = in
	}
}
