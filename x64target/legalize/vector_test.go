package legalize_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/codegen"
	"github.com/residua/residua/x64target/legalize"
)

// A vectorCase computes a value from two vectors.
type vectorCase struct {
	name string
	emit func(c *mir.Cursor, x, y mir.Value) mir.Value
}

// vectorCases returns the operations on integer vectors of type t that the vectorizer may ask of a target.
func vectorCases(target x64target.Target, t mir.Type) (cases []vectorCase) {
	type (
		cursor = *mir.Cursor
		value  = mir.Value
	)
	add := func(emit func(cursor, value, value) value, name ...any) {
		cases = append(cases, vectorCase{fmt.Sprintln(name...), emit})
	}
	mask := func(c cursor, cond mir.Cond, x, y value) value {
		return c.Emit(mir.Instr{Op: mir.Mask, Type: t, Cond: cond}, x, y)
	}
	ops := []mir.Op{mir.MinS, mir.MinU, mir.MaxS, mir.MaxU, mir.Mul}
	if t.Lane() >= mir.I16 {
		ops = append(ops, mir.MulHighS, mir.MulHighU)
	}
	for _, o := range []mir.Op{mir.Shl, mir.ShrU, mir.ShrS} {
		if t.Lane() >= mir.I32 && target > x64target.Baseline {
			ops = append(ops, o)
		}
		for _, count := range []int64{0, 1, 7, 13, 63} {
			add(func(c cursor, x, _ value) value { return c.OpImm(o, x, count) }, o, count)
		}
	}
	for _, count := range []int64{1, 8, 13, 24} {
		if t.Lane() >= mir.I32 {
			add(func(c cursor, x, _ value) value { return c.OpImm(mir.RotL, x, count) }, mir.RotL, count)
		}
	}
	add(func(c cursor, x, _ value) value { return c.Convert(mir.Signs, mir.I64, x) }, "signs")
	if t.Lane() != mir.I8 {
		add(func(c cursor, x, _ value) value {
			return c.Convert(mir.Spread, t, c.Convert(mir.First, mir.I64, c.Cast(x, mir.I64)))
		}, "spread")
	}
	for _, o := range ops {
		add(func(c cursor, x, y value) value { return c.Op(o, x, y) }, o)
		for _, k := range []int64{-77, 0x6666666666666667} {
			add(func(c cursor, x, _ value) value { return c.OpImm(o, x, k) }, o, k)
		}
	}
	for cond := mir.Eq; cond <= mir.ULe; cond++ {
		add(func(c cursor, x, y value) value { return c.Op(mir.Blend, mask(c, cond, x, y), x, c.Op(mir.Add, x, y)) }, "blend", cond)
		add(func(c cursor, x, y value) value { return c.Op(mir.Blend, mask(c, cond, x, y), c.Const(t, 0), y) }, "clear", cond)
		for _, k := range []int64{0, -1, 1 << (t.Bits() - 1), 1<<(t.Bits()-1) - 1} {
			add(func(c cursor, x, _ value) value { return mask(c, cond, x, c.Const(t, k)) }, cond, k)
		}
	}
	add(func(c cursor, x, _ value) value { return c.Convert(mir.Splat, t, c.Convert(mir.First, t.Scalar(), x)) }, "splat")
	for lane, extend := mir.I8, mir.Ext8S; lane < t.Lane(); lane, extend = lane+1, extend+2 {
		narrow := mir.VectorOf(lane, max(t.Lanes(), 16/lane.Size()))
		add(func(c cursor, x, _ value) value { return c.Convert(mir.Narrow, narrow, x) }, "narrow", lane)
		add(func(c cursor, x, y value) value { return c.Convert(mir.Narrow, narrow, mask(c, mir.Gt, x, y)) }, "narrow mask", lane)
		for _, o := range []mir.Op{extend, extend + 1} {
			add(func(c cursor, x, _ value) value { return c.Convert(o, t, c.Convert(mir.Narrow, narrow, x)) }, o)
		}
	}
	return cases
}

// onMemory returns a program that loads two vectors of type t from the address that it is given, and stores a result after them.
func onMemory(t mir.Type, vc vectorCase) *mir.Program {
	f := mir.NewFunc("f", 16)
	c := &mir.Cursor{F: f, Block: f.NewBlock()}
	at := f.NewParam(0, mir.Ptr)
	x, y := c.Emit(mir.Instr{Op: mir.Load, Type: t}, at), c.Emit(mir.Instr{Op: mir.Load, Type: t, Imm: 64}, at)
	c.Emit(mir.Instr{Op: mir.Store, Imm: 128}, at, vc.emit(c, x, y))
	c.End(mir.End{Kind: mir.Return})
	return &mir.Program{Funcs: []*mir.Func{f}}
}

func TestVectorExpansionsKeepTheirMeaning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var escaped [][]byte // on the heap, where the evaluator may keep their addresses
	run := func(p *mir.Program, memory []byte) []byte {
		memory = slices.Clone(memory)
		escaped = append(escaped[:0], memory)
		if err := eval.Run(p, &eval.Env{}, []uint64{uint64(uintptr(unsafe.Pointer(&memory[0])))}, nil); err != nil {
			t.Fatal(err)
		}
		return escaped[0][128:]
	}
	for _, target := range x64target.Targets() {
		for size := 16; size <= target.Features().VectorBytes; size *= 2 {
			for lane := mir.I8; lane <= mir.I64; lane++ {
				typ := mir.VectorOf(lane, size/lane.Size())
				for _, vc := range vectorCases(target, typ) {
					before := onMemory(typ, vc)
					after := before.Clone()
					legalize.Program(after, target)
					if err := after.Check(); err != nil {
						t.Fatal(target, typ, vc.name, err)
					}
					if _, err := codegen.Compile(after, codegen.Options{Target: target}); err != nil {
						t.Error(target, typ, vc.name, err)
					}
					for range 12 {
						memory := make([]byte, 192)
						for i := range 128 {
							memory[i] = []byte{0, 0x7f, 0x80, 0xff, byte(random.Uint32())}[random.IntN(5)]
							if i >= 64 && random.IntN(3) > 0 {
								memory[i] = memory[i-64]
							}
						}
						if want, got := run(before, memory), run(after, memory); !slices.Equal(want, got) {
							t.Fatalf("%v %v %s of %x:\ngot  %x\nwant %x", target, typ, vc.name, memory[:128], got, want)
						}
					}
				}
			}
		}
	}
}
