// Package vmgen generates CoreVM0 programs and inputs.
package vmgen

// Programs are built from typed expressions and structured statements, so they
// verify by construction. Every generating method takes the room it may use,
// in instructions. A loop has a counter of its own, which nothing else writes,
// and a small bound, so every program ends.

import (
	"math"
	"strings"

	"pgregory.net/rapid"

	vm "github.com/residua/residua/corpus/corevm0"
)

// Array generates short arrays, with signed zeros, infinities and NaN among
// their elements.
func Array() *rapid.Generator[[]float64] { return rapid.SliceOfN(float(), 0, 8) }

// Reps generates repetition counts, some of them zero or negative.
func Reps() *rapid.Generator[int64] { return rapid.Int64Range(-1, 5) }

func float() *rapid.Generator[float64] {
	quarters := rapid.Map(rapid.IntRange(-40, 40), func(n int) float64 { return float64(n) / 4 })
	edges := rapid.SampledFrom([]float64{math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64})
	return rapid.OneOf(quarters, rapid.Float64Range(-100, 100), quarters, rapid.Float64(), edges)
}

// Program generates verified programs of (ArrayF64, I64) that always end, soon
// for inputs from [Array] and [Reps]. Some end with the Bounds outcome.
func Program() *rapid.Generator[*vm.Program] {
	return rapid.Custom(func(t *rapid.T) *vm.Program {
		g := &generator{t: t}
		sum := g.declare(vm.F64)
		for range g.between(0, 3) {
			g.declare(vm.Type(g.between(0, 3)))
		}
		g.statements(vm.MaxInstrs - len(g.code) - 8)
		g.emit(vm.LoadLocal, sum)
		g.expression(vm.F64, 5)
		g.emit(vm.AddF64, 0)
		g.emit(vm.ReturnF64, 0)

		words := make([]string, len(g.code))
		for i, in := range g.code {
			words[i] = in.String()
		}
		p, err := vm.Assemble([]vm.Type{vm.ArrayF64, vm.I64}, g.locals, strings.Join(words, " "))
		if err != nil {
			t.Fatalf("%v in %v", err, words)
		}
		return p
	})
}

type generator struct {
	t         *rapid.T
	code      []vm.Instr
	locals    []vm.Type
	variables int   // the first locals, which any statement may write
	counters  []int // of the enclosing loops
}

func (g *generator) between(low, high int) int { return rapid.IntRange(low, high).Draw(g.t, "choice") }

func (g *generator) emit(op vm.Opcode, arg int) (pc int) {
	g.code = append(g.code, vm.Instr{Op: op, Arg: int64(arg)})
	return len(g.code) - 1
}

func (g *generator) either(a, b vm.Opcode) { g.emit([]vm.Opcode{a, b}[g.between(0, 1)], 0) }

// land makes a jump go to the next instruction emitted.
func (g *generator) land(jump int) { g.code[jump].Arg = int64(len(g.code)) }

func (g *generator) declare(t vm.Type) (local int) {
	g.expression(t, 3)
	local = len(g.locals)
	g.emit(vm.StoreLocal, local)
	g.locals = append(g.locals, t)
	g.variables++
	return local
}

func (g *generator) statements(room int) {
	end := len(g.code) + room
	for ; room >= 6; room = end - len(g.code) {
		switch kind := g.between(0, 3); {
		case kind == 1 && room >= 20:
			g.loop(g.between(20, room))
		case kind == 2 && room >= 18:
			g.branch(g.between(18, room))
		default:
			g.assignment(min(room, 14))
		}
	}
}

func (g *generator) assignment(room int) {
	local := g.between(0, g.variables-1)
	if t := g.locals[local]; t == vm.F64 {
		// Accumulating keeps earlier statements visible in the result.
		g.emit(vm.LoadLocal, local)
		g.expression(t, room-3)
		g.either(vm.AddF64, vm.SubF64)
	} else {
		g.expression(t, room-1)
	}
	g.emit(vm.StoreLocal, local)
}

func (g *generator) loop(room int) {
	counter := len(g.locals)
	g.locals = append(g.locals, vm.I64)
	g.emit(vm.ConstI64, 0)
	g.emit(vm.StoreLocal, counter)
	head := g.emit(vm.LoadLocal, counter)
	switch g.between(0, 2) {
	case 0:
		g.emit(vm.LoadArg, 0)
		g.emit(vm.ArrayLenF64, 0)
	case 1:
		g.emit(vm.LoadArg, 1)
	default:
		g.emit(vm.ConstI64, g.between(0, 5))
	}
	g.emit(vm.CmpLtI64, 0)
	exit := g.emit(vm.JumpIfFalse, 0)
	g.counters = append(g.counters, counter)
	g.statements(room - 12)
	g.counters = g.counters[:len(g.counters)-1]
	g.emit(vm.LoadLocal, counter)
	g.emit(vm.ConstI64, 1)
	g.emit(vm.AddI64, 0)
	g.emit(vm.StoreLocal, counter)
	g.emit(vm.Jump, head)
	g.land(exit)
}

func (g *generator) branch(room int) {
	g.conditional(func() { g.statements((room - 6) / 2) })
}

// conditional emits two arms, and at most six instructions around them.
func (g *generator) conditional(arm func()) {
	g.expression(vm.Bool, 4)
	otherwise := g.emit(vm.JumpIfFalse, 0)
	arm()
	done := g.emit(vm.Jump, 0)
	g.land(otherwise)
	arm()
	g.land(done)
}

// expression needs room for three instructions if t is Bool, and otherwise one.
func (g *generator) expression(t vm.Type, room int) {
	half := (room - 1) / 2
	switch kind := g.between(0, 4); {
	case kind == 0 && g.variable(t):
	case t == vm.ArrayF64:
		g.emit(vm.LoadArg, 0)
	case t == vm.Bool:
		g.expression(vm.I64, half)
		g.expression(vm.I64, room-1-half)
		g.either(vm.CmpLtI64, vm.CmpGeI64)
	case kind == 1 && room >= 3 && t == vm.F64:
		g.expression(vm.ArrayF64, 1)
		g.expression(vm.I64, min(room-2, 3))
		g.emit(vm.ArrayGetF64, 0)
	case kind == 1 && room >= 2 && t == vm.I64:
		g.expression(vm.ArrayF64, 1)
		g.emit(vm.ArrayLenF64, 0)
	case kind == 2 && room >= 8:
		g.conditional(func() { g.expression(t, (room-6)/2) })
	case kind == 3 && room >= 3:
		g.expression(t, half)
		g.expression(t, half)
		if t == vm.I64 {
			g.either(vm.AddI64, vm.SubI64)
		} else {
			g.either(vm.AddF64, vm.SubF64)
		}
	case t == vm.I64:
		g.integer()
	default:
		bits := math.Float64bits(float().Draw(g.t, "constant"))
		g.code = append(g.code, vm.Instr{Op: vm.ConstF64, Arg: int64(bits)})
	}
}

// variable loads a variable of the type, if there is one.
func (g *generator) variable(t vm.Type) bool {
	first := g.between(0, g.variables)
	for i := range g.variables {
		if local := (first + i) % g.variables; g.locals[local] == t {
			g.emit(vm.LoadLocal, local)
			return true
		}
	}
	return false
}

func (g *generator) integer() {
	switch kind := g.between(0, 5); {
	case kind < 2 && len(g.counters) > 0:
		g.emit(vm.LoadLocal, g.counters[g.between(0, len(g.counters)-1)])
	case kind == 3:
		g.emit(vm.LoadArg, 1)
	case kind == 4:
		g.code = append(g.code, vm.Instr{Op: vm.ConstI64, Arg: rapid.Int64().Draw(g.t, "constant")})
	default:
		g.emit(vm.ConstI64, g.between(0, 3))
	}
}
