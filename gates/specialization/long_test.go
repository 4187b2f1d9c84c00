//go:build amd64 || arm64

package specialization

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

const twoOpcodes = `package vm
func Run(code string, x int) int {
	for pc := 0; pc < len(code); pc++ {
		switch code[pc] {
		case '+': x++
		case '*': x *= x
		}
	}
	return x
}`

const stackMachine = `package vm
type Instr struct{ Op, Arg int }
func Run(code []Instr, x int) int {
	var stack [16]int
	var vars [256]int
	for i := range vars { vars[i] = x + i }
	for pc, sp := 0, 0; ; {
		in := code[pc]
		pc++
		switch in.Op {
		case 0: stack[sp] = in.Arg; sp++
		case 1: stack[sp] = vars[in.Arg]; sp++
		case 2: sp--; vars[in.Arg] = stack[sp]
		case 3: sp--; stack[sp-1] += stack[sp]
		case 4: sp--; stack[sp-1] ^= stack[sp]
		case 5: sp--; if stack[sp] > 0 { pc = in.Arg }
		case 6: sp--; stack[sp-1] &= stack[sp]
		default: return vars[0] + vars[1] + vars[2] + vars[3] + vars[4] + vars[5] + vars[6] + vars[7]
		}
	}
}`

type instr struct{ Op, Arg int }

// stackGuest returns about n instructions of assignments, conditionals and, if asked for, loops nested three deep, on 250 variables.
func stackGuest(n int, loops bool) (code []instr) {
	r := rand.New(rand.NewPCG(1, 1))
	variable := func() int { return r.IntN(250) }
	var statement func(depth int)
	statement = func(depth int) {
		switch choice := r.IntN(8); {
		case choice == 0:
			code = append(code, instr{1, variable()}, instr{0, 4}, instr{6, 0}, instr{5, 0})
			test := len(code) - 1
			statement(depth)
			code[test].Arg = len(code)
		case choice == 1 && loops && depth < 3:
			code = append(code, instr{0, 2}, instr{2, 250 + depth})
			head := len(code)
			for range 4 {
				statement(depth + 1)
			}
			code = append(code, instr{1, 250 + depth}, instr{0, -1}, instr{3, 0}, instr{2, 250 + depth}, instr{1, 250 + depth}, instr{5, head})
		default:
			code = append(code, instr{1, variable()}, instr{1, variable()}, instr{3, 0}, instr{0, r.IntN(100)}, instr{4, 0}, instr{2, variable()})
		}
	}
	for len(code) < n {
		statement(0)
	}
	return append(code, instr{7, 0})
}

func compileVM(t testing.TB, source string) *core.Program {
	p, err := gosrc.Compile("vm.go", []byte(source), "Run")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLongGuestsStaySpecialized(t *testing.T) {
	for source, guest := range map[string]any{twoOpcodes: strings.Repeat("+*+", 4000), stackMachine: stackGuest(3000, true)} {
		p := compileVM(t, source)
		stages := new(jit.Stages)
		unit, err := jit.Compile(p, "Run", jit.Static("code", guest), jit.Trace(stages))
		if err != nil {
			t.Fatal(err)
		}
		if info := unit.Info(); info.Interprets {
			t.Errorf("the guest is interpreted:\n%s", info.Specialization)
		}
		unit.Close()
		if stages.Core == nil {
			t.Skip("there is no native engine to trace")
		}
		if len(stages.Core.Data) > 0 {
			t.Errorf("the guest remains:\n%v", stages.Specialization)
		}
		if got, want := outcome(t, stages.Core, "Run", 3), outcome(t, p, "Run", guest, 3); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// BenchmarkLongGuest compiles 60,000 instructions of a stack machine to native code.
func BenchmarkLongGuest(b *testing.B) {
	for _, loops := range []bool{false, true} {
		b.Run(fmt.Sprint("loops=", loops), func(b *testing.B) {
			p, guest := compileVM(b, stackMachine), stackGuest(60_000, loops)
			b.ReportAllocs()
			for b.Loop() {
				unit, err := jit.Compile(p, "Run", jit.Static("code", guest))
				if err != nil {
					b.Fatal(err)
				}
				unit.Close()
			}
		})
	}
}
