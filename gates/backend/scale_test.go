package backend

import (
	"fmt"
	"testing"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/codegen"
	"github.com/residua/residua/x64target/legalize"
)

// A shape appends about n instructions to a function whose parameters are an address and a number.
type shape struct {
	name  string
	build func(c *mir.Cursor, memory, x mir.Value, n int)
}

// shapes are the functions on which some step could most easily take quadratic time.
var shapes = []shape{
	{"straight", func(c *mir.Cursor, memory, x mir.Value, n int) {
		for i := range n / 5 {
			c.Emit(mir.Instr{Op: mir.Check, Cond: mir.Ne}, x, c.Address(memory))
			x = c.Op(mir.Xor, c.OpImm(mir.Mul, x, int64(i)), load(c, memory, i))
		}
		store(c, memory, x)
	}},
	{"diamonds", func(c *mir.Cursor, memory, x mir.Value, n int) {
		for i := range n / 5 {
			x = diamond(c, x, load(c, memory, i))
		}
		store(c, memory, x)
	}},
	{"all live", func(c *mir.Cursor, memory, x mir.Value, n int) {
		var live []mir.Value
		for i := range n / 7 {
			live = append(live, load(c, memory, i))
			x = diamond(c, x, c.Address(memory))
		}
		for _, v := range live {
			store(c, memory, c.Op(mir.Add, v, x))
		}
	}},
	{"nested loops", func(c *mir.Cursor, memory, x mir.Value, n int) {
		var headers []mir.BlockID
		for range n / 7 {
			header := c.F.NewBlock()
			c.F.NewParam(header, mir.I64)
			c.Jump(header, c.Const(mir.I64, 0))
			c.Block, headers = header, append(headers, header)
		}
		for i := len(headers) - 1; i >= 0; i-- {
			next, exit := c.OpImm(mir.Add, c.F.Blocks[headers[i]].Params[0], 1), c.F.NewBlock()
			store(c, memory, next)
			c.Branch(mir.Lt, next, x, c.Edge(headers[i], next), c.Edge(exit))
			c.Block = exit
		}
	}},
	{"switch", func(c *mir.Cursor, memory, x mir.Value, n int) {
		end, join := mir.End{Kind: mir.Switch}, c.F.NewBlock()
		for i := range n / 4 {
			arm := mir.Cursor{F: c.F, Block: c.F.NewBlock()}
			arm.Jump(join, arm.OpImm(mir.Mul, x, int64(i)))
			end.Cases, end.Edges = append(end.Cases, int64(i)), append(end.Edges, c.Edge(arm.Block))
		}
		end.Edges = append(end.Edges, c.Edge(join, x))
		c.End(end, x)
		c.Block = join
		store(c, memory, c.F.NewParam(join, mir.I64))
	}},
	{"rotation", func(c *mir.Cursor, memory, x mir.Value, n int) {
		header, exit := c.F.NewBlock(), c.F.NewBlock()
		var first []mir.Value
		for i := range n / 4 {
			c.F.NewParam(header, mir.I64)
			first = append(first, load(c, memory, i))
		}
		c.Jump(header, first...)
		c.Block = header
		params := c.F.Blocks[header].Params
		c.Branch(mir.Lt, params[0], x, c.Edge(header, append(c.F.List(params[1:]...), params[0])...), c.Edge(exit))
		c.Block = exit
	}},
}

func load(c *mir.Cursor, memory mir.Value, i int) mir.Value {
	return c.Emit(mir.Instr{Op: mir.Load, Type: mir.I64, Imm: 8 * int64(i)}, memory)
}

func store(c *mir.Cursor, memory, x mir.Value) { c.Emit(mir.Instr{Op: mir.Store}, memory, x) }

func diamond(c *mir.Cursor, x, y mir.Value) mir.Value {
	arm, join := c.F.NewBlock(), c.F.NewBlock()
	c.Branch(mir.Lt, x, y, c.Edge(arm), c.Edge(join, x))
	c.Block = arm
	c.Jump(join, c.Op(mir.Sub, x, y))
	c.Block = join
	return c.F.NewParam(join, mir.I64)
}

func (s shape) program(n int) *mir.Program {
	f := mir.NewFunc(s.name, n)
	c := &mir.Cursor{F: f, Block: f.NewBlock()}
	s.build(c, f.NewParam(0, mir.Ptr), f.NewParam(0, mir.I64), n)
	c.End(mir.End{Kind: mir.Return})
	p := &mir.Program{Funcs: []*mir.Func{f}, Traps: []mir.Trap{{Fault: op.Bounds}}}
	legalize.Program(p, 0)
	return p
}

// TestLargeFunctions also holds that the certificate grows no faster than the function.
func TestLargeFunctions(t *testing.T) {
	for _, s := range shapes {
		var entries [2]int
		for i, n := range []int{3000, 12000} {
			set, err := validate(s.program(n), codegen.Options{})
			if err != nil {
				t.Fatalf("%s of %d: %v", s.name, n, err)
			}
			entries[i] = len(set.Certificate.Funcs[0].Maps) + len(set.Certificate.Funcs[0].Homes)
		}
		if entries[1] > 5*entries[0] {
			t.Errorf("%s: four times the function takes the certificate from %d entries to %d", s.name, entries[0], entries[1])
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, s := range shapes {
		for _, n := range []int{100, 10_000, 100_000} {
			b.Run(fmt.Sprint(s.name, "/", n), func(b *testing.B) {
				p := s.program(n)
				b.ReportAllocs()
				for b.Loop() {
					if _, _, err := build(p, codegen.Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/instr")
			})
		}
	}
}
