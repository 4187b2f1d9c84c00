package simplify_test

// Each test enumerates a family of small functions of x and y. A trial rewrites one of them, and
// compares it with the original on every input of a few bits, round zero and round the type's limits.

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/peephole"
	"github.com/residua/residua/machineir/internal/simplify"
	"github.com/residua/residua/machineir/internal/ssa"
)

var full = flag.Bool("full", false, "try more constants, divisors and inputs, which takes minutes")

// A trial holds the function in hand.
type trial struct {
	mir.Cursor
	*testing.T
	typ       mir.Type
	x, y      mir.Value
	xs, ys    []int64 // the inputs
	rewritten int

	editor     ssa.Editor
	simplifier simplify.Simplifier
	values     []int64
}

// eachType runs a family at some types, and requires that the rules do something to it.
func eachType(t *testing.T, types []mir.Type, family func(*trial)) {
	t.Parallel()
	for _, typ := range types {
		c := &trial{T: t, typ: typ, xs: inputs(typ), ys: inputs(typ)}
		c.editor.Program = &mir.Program{Traps: []mir.Trap{{Fault: op.User}, {Fault: op.Bounds}}}
		family(c)
		t.Logf("%v: %d functions were rewritten", typ, c.rewritten)
		if c.rewritten == 0 {
			t.Error("no rule applied")
		}
	}
}

var ints, floats = []mir.Type{mir.I32, mir.I64}, []mir.Type{mir.F32, mir.F64}

func inputs(t mir.Type) (all []int64) {
	if t.IsFloat() {
		for _, f := range []float64{0, 1e-45, 5e-324, 0x1p-120, 0.5, 1, 2, 3, 4, 0x1p127, 0x1p1023, math.Inf(1), math.NaN()} {
			all = append(all, floatBits(t, f), floatBits(t, -f))
		}
		return all
	}
	reach := int64(4)
	if *full {
		reach = 16
	}
	for x := -reach; x < reach; x++ {
		all = append(all, x)
		if x&1 == 0 {
			all = append(all, t.Wrap(x>>1+1<<(t.Bits()-1)))
		}
	}
	return append(all, 0x80, 0x18080, t.Wrap(0x1_8000_0000))
}

func floatBits(t mir.Type, f float64) int64 {
	if t == mir.F32 {
		return int64(op.F32.FloatBits(f))
	}
	return int64(op.F64.FloatBits(f))
}

// try makes a function that returns what build does, and checks the rules on it.
func (c *trial) try(build func() mir.Value) {
	f := mir.NewFunc("trial", 12)
	c.Cursor = mir.Cursor{F: f, Block: f.NewBlock()}
	c.x, c.y = f.NewParam(0, c.typ), f.NewParam(0, c.typ)
	result := build()
	f.Results = []mir.Type{f.Type(result)}
	c.End(mir.End{Kind: mir.Return}, result)

	g := f.Clone()
	c.editor.Open(g)
	if len(g.Blocks) == 1 || !peephole.MergeRangeTests(&c.editor) {
		c.simplifier.Run(&c.editor, simplify.Options{ExpandDivisions: true})
	}
	if len(f.Blocks) == 1 && sameCode(f, g) {
		return
	}
	c.rewritten++
	ys := c.ys[:1]
	if slices.ContainsFunc(f.Instrs, func(in mir.Instr) bool { return slices.Contains(in.Args, c.y) }) || len(f.Blocks) > 1 {
		ys = c.ys
	}
	for _, x := range c.xs {
		for _, y := range ys {
			if want := c.run(f, x, y); want.how != undefined && want != c.run(g, x, y) {
				c.Fatalf("for x = %#x and y = %#x, the first gives %+v and the second %+v:\n%v",
					x, y, want, c.run(g, x, y), &mir.Program{Funcs: []*mir.Func{f, g}})
			}
		}
	}
}

// sameCode reports whether a function of one block is as it was, but for the order of its constants.
func sameCode(f, g *mir.Func) bool {
	return len(f.Blocks[0].Code) == len(g.Blocks[0].Code) && f.Blocks[0].End.Args[0] == g.Blocks[0].End.Args[0] &&
		slices.EqualFunc(f.Instrs, g.Instrs, func(a, b mir.Instr) bool {
			return a.Op == b.Op && a.Type == b.Type && a.Cond == b.Cond && a.Imm == b.Imm && slices.Equal(a.Args, b.Args)
		})
}

type ending uint8

const (
	returns ending = iota
	traps
	goesOn // for more than maxBlocks
	undefined
)

const maxBlocks = 10

type outcome struct {
	how   ending
	value int64 // the result, or the check that failed
}

// run evaluates a function without memory. It spares the set-up of package eval, which would take most of the time.
func (c *trial) run(f *mir.Func, x, y int64) outcome {
	c.values = ssa.Extended(c.values, len(f.Instrs))
	values, block := c.values, &f.Blocks[0]
	values[c.x], values[c.y] = x, y
	holds := func(cond mir.Cond, args []mir.Value) bool {
		return cond.Holds(f.Type(args[0]), values[args[0]], values[args[1]])
	}
	for range maxBlocks {
		for _, v := range block.Code {
			switch in := f.Instr(v); in.Op {
			case mir.Nop:
			case mir.Const:
				values[v] = in.Imm
			case mir.Address:
				values[v] = values[in.Args[0]]
			case mir.PtrAdd:
				values[v] = values[in.Args[0]] + values[in.Args[1]]
			case mir.Check:
				if !holds(in.Cond, in.Args) {
					return outcome{traps, int64(v)}
				}
			case mir.Cmp:
				values[v] = choose[int64](holds(in.Cond, in.Args), 1, 0)
			case mir.Mask:
				values[v] = choose(holds(in.Cond, in.Args), in.Type.Wrap(-1), 0)
			case mir.Select:
				values[v] = values[in.Args[choose(holds(in.Cond, in.Args), 2, 3)]]
			default:
				r, defined := mir.Fold(in.Op, in.Type, f.Type(in.Args[0]), values[in.Args[0]], values[in.Args[len(in.Args)-1]])
				if !defined {
					return outcome{how: undefined}
				}
				values[v] = r
			}
		}
		end, taken := &block.End, 0
		switch end.Kind {
		case mir.Return:
			if t, r := f.Results[0], values[end.Args[0]]; !t.IsFloat() || mir.FEq.Holds(t, r, r) {
				return outcome{returns, r}
			}
			return outcome{returns, -1} // any NaN
		case mir.Branch:
			taken = choose(holds(end.Cond, end.Args), 0, 1)
		case mir.Switch:
			i := slices.Index(end.Cases, values[end.Args[0]])
			taken = choose(i >= 0, i, len(end.Cases))
		}
		var passed [2]int64
		for i, v := range end.Edges[taken].Args {
			passed[i] = values[v]
		}
		block = &f.Blocks[end.Edges[taken].To]
		for i, p := range block.Params {
			values[p] = passed[i]
		}
	}
	return outcome{how: goesOn}
}

func choose[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}
