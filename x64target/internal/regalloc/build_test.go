package regalloc_test

import (
	"math/rand/v2"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
)

// A builder makes the allocator's input without instruction selection, from structured statements on variables.
type builder struct {
	mir.Cursor
	f    lir.Func
	code map[mir.BlockID][]lir.Inst
	vars []lir.VReg // the present value of each variable
}

// newBuilder starts a function whose variables are so many integers, and then so many floats, all different.
func newBuilder(ints, floats int) *builder {
	ir := mir.NewFunc("f", 64)
	b := &builder{Cursor: mir.Cursor{F: ir, Block: ir.NewBlock()}, code: map[mir.BlockID][]lir.Inst{}}
	b.f = lir.Func{IR: ir, Values: make([]lir.Value, 1), Remats: make([]asm.Inst, 1)}
	seeds := [...]lir.VReg{b.param(0, asm.General), b.param(0, asm.Vector)}
	b.add(lir.Inst{Inst: asm.Inst{Op: asm.Receive, Dst: asm.IntArg(0)}, Def: seeds[asm.General]})
	b.add(lir.Inst{Inst: asm.Inst{Op: asm.Receive, Dst: asm.X0}, Def: seeds[asm.Vector]})
	for class, n := range [...]int{ints, floats} {
		for v := seeds[class]; n > 0; n-- {
			v = b.op([...]asm.Op{asm.Add, asm.FAdd}[class], v, v)
			b.vars = append(b.vars, v)
		}
	}
	return b
}

func (b *builder) class(v lir.VReg) asm.Class { return b.f.Values[v].Class }

func (b *builder) add(in lir.Inst) {
	in.Size = 8
	b.code[b.Block] = append(b.code[b.Block], in)
}

func (b *builder) value(class asm.Class) lir.VReg {
	b.f.Values = append(b.f.Values, lir.Value{Class: class})
	return b.Emit(mir.Instr{Op: mir.Add})
}

func (b *builder) param(block mir.BlockID, class asm.Class) lir.VReg {
	b.f.Values = append(b.f.Values, lir.Value{Class: class})
	return b.F.NewParam(block, mir.I64)
}

func (b *builder) constant(x int64) lir.VReg {
	v := b.value(asm.General)
	b.f.Values[v].Remat, b.F.Instrs[v].Block = int32(len(b.f.Remats)), 0
	b.f.Remats = append(b.f.Remats, asm.Inst{Op: asm.MovSigned, Size: 8, Imm: x})
	return v
}

// op adds an instruction of two operands. A division gives its remainder if y is odd.
func (b *builder) op(o asm.Op, x, y lir.VReg) lir.VReg {
	in := lir.Inst{Inst: asm.Inst{Op: o}, Def: b.value(b.class(x)), Uses: [asm.NumInputs]lir.VReg{asm.A: x, asm.B: y}}
	switch o {
	case asm.ShlCL:
		in.Uses[asm.B], in.Uses[asm.C] = 0, y
	case asm.Div:
		in.Dst = [...]asm.Reg{asm.RAX, asm.RDX}[y&1]
	}
	b.add(in)
	return in.Def
}

// observe makes a value matter to the outcome.
func (b *builder) observe(v lir.VReg) {
	b.add(lir.Inst{Inst: asm.Inst{Op: observe}, Uses: [asm.NumInputs]lir.VReg{asm.A: v}})
}

// call passes values in the registers of the convention, and returns an integer.
func (b *builder) call(args ...lir.VReg) lir.VReg {
	var next [asm.NumClasses]int
	for _, v := range args {
		in, class := lir.Inst{Inst: asm.Inst{Op: asm.Pass}, Uses: [asm.NumInputs]lir.VReg{asm.A: v}}, b.class(v)
		in.In[asm.A] = [...]asm.Reg{asm.IntArg(next[asm.General]), asm.X0 + asm.Reg(next[asm.Vector])}[class]
		next[class]++
		b.add(in)
	}
	b.add(lir.Inst{Inst: asm.Inst{Op: asm.CallFunc, Imm: int64(next[asm.General]), Disp: int32(next[asm.Vector])}})
	result := b.value(asm.General)
	b.add(lir.Inst{Inst: asm.Inst{Op: asm.Receive, Dst: asm.IntArg(0)}, Def: result})
	return result
}

// either runs one of two statements.
func (b *builder) either(arms ...func()) {
	from, before, join := b.Block, b.vars, b.F.NewBlock()
	end := mir.End{Kind: mir.Branch}
	var exits [2]mir.BlockID
	var after [2][]lir.VReg
	for i, arm := range arms {
		b.Block, b.vars = b.F.NewBlock(), slices.Clone(before)
		end.Edges = append(end.Edges, mir.Edge{To: b.Block})
		arm()
		exits[i], after[i] = b.Block, b.vars
	}
	b.F.Blocks[from].End, b.vars = end, slices.Clone(after[0])
	var args [2][]lir.VReg
	for i, v := range after[0] {
		if v != after[1][i] {
			b.vars[i], args[0], args[1] = b.param(join, b.class(v)), append(args[0], v), append(args[1], after[1][i])
		}
	}
	for i, exit := range exits {
		b.Block = exit
		b.Jump(join, args[i]...)
	}
	b.Block = join
}

// loop repeats a statement, and carries some variables from one iteration to the next. It returns its header.
func (b *builder) loop(carried []int, body func()) mir.BlockID {
	header, exit := b.F.NewBlock(), b.F.NewBlock()
	edge := func() mir.Edge {
		e := mir.Edge{To: header}
		for _, i := range carried {
			e.Args = append(e.Args, b.vars[i])
		}
		return e
	}
	b.End(mir.End{Kind: mir.Jump, Edges: []mir.Edge{edge()}})
	for _, i := range carried {
		b.vars[i] = b.param(header, b.class(b.vars[i]))
	}
	b.Block = header
	body()
	b.End(mir.End{Kind: mir.Branch, Edges: []mir.Edge{edge(), {To: exit}}})
	b.Block = exit
	return header
}

// random adds n statements, nested to a depth. They use only the given ops on integers; CallFunc stands for calls.
func (b *builder) random(r *rand.Rand, n, depth int, ops []asm.Op) {
	inner := func() { b.random(r, r.IntN(6), depth-1, ops) }
	for range n {
		i, k := r.IntN(len(b.vars)), r.IntN(len(b.vars))
		switch x, y, o, kind := b.vars[i], b.vars[k], ops[r.IntN(len(ops))], r.IntN(10); {
		case kind == 0 && depth > 0:
			b.either(inner, inner)
		case kind == 1 && depth > 0:
			b.loop(r.Perm(len(b.vars))[:i+1], inner)
		case kind == 2 || b.class(x) != b.class(y):
			b.observe(x)
		case kind == 3:
			b.vars[i], b.vars[k] = y, x
		case b.class(x) == asm.Vector:
			b.vars[i] = b.op(asm.FAdd, x, y)
		case kind == 4:
			b.vars[i] = b.constant(r.Int64N(1000))
		case o == asm.CallFunc:
			args := make([]lir.VReg, r.IntN(8))
			for j := range args {
				args[j] = b.vars[r.IntN(len(b.vars))]
			}
			b.vars[i] = b.call(args...)
		default:
			b.vars[i] = b.op(o, x, y)
		}
	}
}

// finish observes every variable and returns. Like selection, it leaves out what nothing needs.
func (b *builder) finish() (*lir.Func, *layout.Layout) {
	for _, v := range b.vars {
		b.observe(v)
	}
	b.add(lir.Inst{Inst: asm.Inst{Op: asm.Return}})
	b.End(mir.End{Kind: mir.Return})
	f, l := &b.f, new(layout.Layout)
	l.Plan(f.IR)
	unneeded := func(in lir.Inst) bool { return in.Def != 0 && f.Values[in.Def].Size == 0 }
	for changed := true; changed; {
		changed = false
		need := func(v lir.VReg) {
			if v != 0 && f.Values[v].Size == 0 {
				f.Values[v].Size, changed = 8, true
			}
		}
		for _, block := range slices.Backward(l.Order) {
			for _, e := range f.IR.Blocks[block].End.Edges {
				for i, param := range f.IR.Blocks[e.To].Params {
					if f.Values[param].Size != 0 {
						need(e.Args[i])
					}
				}
			}
			for _, in := range slices.Backward(b.code[block]) {
				for _, v := range in.Uses {
					if !unneeded(in) {
						need(v)
					}
				}
			}
		}
	}
	f.Blocks = make([]lir.Span, len(f.IR.Blocks))
	for _, block := range l.Order {
		from := len(f.Insts)
		f.Insts = append(f.Insts, slices.DeleteFunc(b.code[block], unneeded)...)
		f.Blocks[block] = lir.Span{From: int32(from), To: int32(len(f.Insts))}
	}
	return f, l
}
