package x64image_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64target/codegen"
)

// synthetic returns a function of about n operations on memory, with a diamond after every so many.
// Each operand is one of the last few values or, if far is set, now and then any earlier one.
func synthetic(n, blockSize int, far bool) *ir.Program {
	r, f := rand.New(rand.NewPCG(1, 1)), ir.NewFunc("synthetic", n)
	c := ir.Cursor{F: f, Block: f.NewBlock()}
	memory := f.NewParam(0, ir.Ptr)
	values := []ir.Value{f.NewParam(0, ir.I64)}
	pick := func() ir.Value {
		if far && r.IntN(8) == 0 {
			return values[r.IntN(len(values))]
		}
		return values[len(values)-1-r.IntN(min(len(values), 8))]
	}
	for i := 1; len(f.Instrs) < n; i++ {
		x := c.Op([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Xor}[r.IntN(4)], values[len(values)-1], pick())
		switch r.IntN(6) {
		case 0:
			x = c.Op(ir.Add, x, c.Emit(ir.Instr{Op: ir.Load, Type: ir.I64, Imm: 8 * r.Int64N(64)}, memory))
		case 1:
			c.Emit(ir.Instr{Op: ir.Store, Imm: 8 * r.Int64N(64)}, memory, x)
		case 2:
			c.Emit(ir.Instr{Op: ir.Check, Cond: ir.Ne}, x, pick())
		}
		if i%blockSize == 0 {
			side, join := f.NewBlock(), f.NewBlock()
			c.Branch(ir.Lt, x, pick(), c.Edge(side), c.Edge(join, x))
			c.Block = side
			c.Jump(join, c.Op(ir.Mul, x, pick()))
			c.Block, x = join, f.NewParam(join, ir.I64)
		}
		values = append(values, x)
	}
	c.Emit(ir.Instr{Op: ir.CtxStore}, values[len(values)-1])
	c.End(ir.End{Kind: ir.Return})
	return &ir.Program{Funcs: []*ir.Func{f}, Traps: make([]ir.Trap, 1)}
}

// BenchmarkGrowth shows that the time for each operation does not grow with the program.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range []struct {
		name      string
		blockSize int
		far       bool
	}{{"straight", 1 << 30, false}, {"branching", 6, false}, {"spilling", 6, true}} {
		for _, n := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				p := synthetic(n, shape.blockSize, shape.far)
				set := must(codegen.Compile(p, codegen.Options{}))
				image := must(compose.Executable(set))
				b.ReportAllocs()
				for b.Loop() {
					must(x64image.Verify(p, set, image))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/operation")
			})
		}
	}
}
