package opt_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/opt"
)

// A tape builds a function that works on an array at a moving head, as a tape machine's residual does.
type tape struct {
	mir.Cursor
	p                   *mir.Program
	array, length, head mir.Value
}

func (t *tape) cell() (address, value mir.Value) {
	t.Emit(mir.Instr{Op: mir.Check, Cond: mir.ULt}, t.head, t.length)
	address = t.Add(t.array, t.head)
	return address, t.Emit(mir.Instr{Op: mir.Load8U, Type: mir.I32}, address)
}

func (t *tape) step(r *rand.Rand) {
	if r.IntN(2) == 0 {
		t.head = t.OpImm(mir.Add, t.head, pick[int64](r, 1, -1))
		return
	}
	address, v := t.cell()
	t.Emit(mir.Instr{Op: mir.Store8}, address, t.Convert(mir.Ext8U, mir.I32, t.OpImm(mir.Add, v, 1)))
}

// while runs body as long as the cell at the head is not zero.
func (t *tape) while(body func()) {
	inside, after := t.F.NewBlock(), t.F.NewBlock()
	test := func() {
		_, v := t.cell()
		t.Branch(mir.Ne, v, t.Const(mir.I32, 0), t.Edge(inside, t.head), t.Edge(after, t.head))
	}
	test()
	t.Block, t.head = inside, t.F.NewParam(inside, mir.I64)
	body()
	test()
	t.Block, t.head = after, t.F.NewParam(after, mir.I64)
}

func (t *tape) repeat(n int64, body func()) {
	header, inside, after := t.F.NewBlock(), t.F.NewBlock(), t.F.NewBlock()
	t.Jump(header, t.Const(mir.I64, 0), t.head)
	i, head := t.F.NewParam(header, mir.I64), t.F.NewParam(header, mir.I64)
	t.Block, t.head = header, head
	t.Branch(mir.Lt, i, t.OpImm(mir.Add, t.length, n), t.Edge(inside), t.Edge(after))
	t.Block = inside
	body()
	t.Jump(header, t.OpImm(mir.Add, i, 1), t.head)
	t.Block, t.head = after, head
}

var shapes = []struct {
	name  string
	build func(t *tape, r *rand.Rand, steps int)
}{
	{"straight", func(t *tape, r *rand.Rand, steps int) {
		for range steps {
			t.step(r)
		}
	}},
	{"loops", func(t *tape, r *rand.Rand, steps int) {
		for range steps / 10 {
			t.while(func() {
				for range 8 {
					t.step(r)
				}
			})
		}
	}},
	{"counted", func(t *tape, r *rand.Rand, steps int) {
		for i := range int64(steps / 10) {
			t.repeat(i, func() {
				for range 8 {
					t.step(r)
				}
			})
		}
	}},
	{"choices", func(t *tape, r *rand.Rand, steps int) {
		for i := range int64(steps / 2) {
			arm, join := t.F.NewBlock(), t.F.NewBlock()
			_, v := t.cell()
			t.Branch(mir.Eq, v, t.Const(mir.I32, i&255), t.Edge(arm), t.Edge(join, t.head))
			t.Block = arm
			t.Jump(join, t.OpImm(mir.Xor, t.head, i))
			t.Block, t.head = join, t.F.NewParam(join, mir.I64)
		}
	}},
	{"switch", func(t *tape, r *rand.Rand, steps int) { t.while(func() { t.cases(r, steps/10) }) }},
	{"functions", func(t *tape, r *rand.Rand, steps int) {
		for range steps / 10 {
			t.call(func(callee *tape) { callee.nest(r, 0, nil) })
		}
	}},
	{"call chain", func(t *tape, r *rand.Rand, steps int) { t.chain(r, steps/10) }},
	{"nested", func(t *tape, r *rand.Rand, steps int) { t.nest(r, steps/10, t.while) }},
	{"nested counted", func(t *tape, r *rand.Rand, steps int) {
		t.nest(r, steps/10, func(body func()) { t.repeat(r.Int64(), body) })
	}},
}

func (t *tape) nest(r *rand.Rand, depth int, loop func(body func())) {
	for range 8 {
		t.step(r)
	}
	if depth > 0 {
		loop(func() { t.nest(r, depth-1, loop) })
	}
}

func (t *tape) cases(r *rand.Rand, n int) {
	from, join, head := t.Block, t.F.NewBlock(), t.head
	end := mir.End{Kind: mir.Switch}
	for i := range int64(n) {
		t.Block, t.head = t.F.NewBlock(), head
		end.Cases, end.Edges = append(end.Cases, i), append(end.Edges, t.Edge(t.Block))
		t.nest(r, 0, nil)
		t.Jump(join, t.head)
	}
	t.Block, end.Edges = from, append(end.Edges, t.Edge(join, head))
	t.End(end, head)
	t.Block, t.head = join, t.F.NewParam(join, mir.I64)
}

func (t *tape) chain(r *rand.Rand, depth int) {
	t.nest(r, 0, nil)
	if depth > 0 {
		t.call(func(callee *tape) { callee.chain(r, depth-1) })
	}
}

// newTape adds a function to a program.
func newTape(p *mir.Program) *tape {
	f := mir.NewFunc("tape", 64)
	p.Funcs = append(p.Funcs, f)
	t := &tape{Cursor: mir.Cursor{F: f, Block: f.NewBlock(), Pos: p.Positions.Add(core.Position{Line: len(p.Funcs)})}, p: p}
	t.array, t.length, t.head = f.NewParam(0, mir.Ptr), f.NewParam(0, mir.I64), f.NewParam(0, mir.I64)
	return t
}

func (t *tape) call(body func(callee *tape)) {
	t.Emit(mir.Instr{Op: mir.Call, Imm: int64(len(t.p.Funcs))}, t.array, t.length, t.head)
	t.head = t.Emit(mir.Instr{Op: mir.Result, Type: mir.I64})
	callee := newTape(t.p)
	body(callee)
	callee.F.Results = []mir.Type{mir.I64}
	callee.End(mir.End{Kind: mir.Return}, callee.head)
}

// BenchmarkScaling shows that the time for each step does not grow with the program.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range shapes {
		for _, steps := range []int{5_000, 50_000} {
			p := &mir.Program{Traps: []mir.Trap{{Fault: op.Bounds}}}
			t := newTape(p)
			shape.build(t, rand.New(rand.NewPCG(1, 1)), steps)
			t.End(mir.End{Kind: mir.Return})
			b.Run(fmt.Sprint(shape.name, "/", steps), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					q := p.Clone()
					b.StartTimer()
					opt.Run(q, opt.Options{Features: mir.Features{VectorBytes: 32}})
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*steps), "ns/step")
			})
		}
	}
}
