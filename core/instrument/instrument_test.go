package instrument_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/instrument"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
)

func check(p *core.Program, err error) *core.Checked {
	var checked *core.Checked
	if err == nil {
		checked, err = core.Check(p)
	}
	if err != nil {
		log.Fatal(err)
	}
	return checked
}

const triangle = `func triangle(n int, unused int) -> int effects() {
	jump loop(0, 0)
loop(i int, sum int):
	more = lt i, n
	branch more, body, done
body:
	next = add i, 1
	safepoint more, unused
	total = add sum, next
	jump loop(next, total)
done:
	return sum
}`

func ExampleMeter() {
	metered := check(instrument.Meter(check(core.Parse("triangle.core", []byte(triangle)))), nil)
	program, results := interp.New(metered), []uint64{0}
	env := interp.Env{Fuel: 20}
	for range 2 {
		err := program.Run(&env, 0, []uint64{10, 0}, results)
		fmt.Println(err, env.Fuel)
	}
	// Output:
	// <nil> 8
	// triangle.core:4:2: out of fuel 0
}

func TestMeterEndsEveryCycle(t *testing.T) {
	src := check(core.Parse("a.core", []byte(`func irreducible() {
	branch true, a, b
a:
	jump b
b:
	jump a
}
func tail() {
	tailcall tail()
}`)))
	before := src.Program.Hash()
	p := interp.New(check(instrument.Meter(src), nil))
	for fn := range src.Program.Funcs {
		if err := p.Run(&interp.Env{Fuel: 100}, fn, nil, nil); !errors.Is(err, op.OutOfFuel) {
			t.Errorf("function %d gives %v", fn, err)
		}
	}
	if src.Program.Hash() != before {
		t.Error("Meter changed its input")
	}
}

func TestResume(t *testing.T) {
	src := check(core.Parse("a.core", []byte(triangle)))
	before := src.Program.Hash()
	filled := check(instrument.SafePoints(src), nil)
	f := filled.Program.Funcs[0]
	at := slices.IndexFunc(f.Blocks[2].Instrs, func(in core.Instr) bool { return in.Op == op.SafePoint })
	var names []string
	for _, v := range f.Blocks[2].Instrs[at].Args[1:] {
		names = append(names, f.Names[v])
	}
	if want := []string{"n", "sum", "next"}; !slices.Equal(names, want) || src.Program.Hash() != before {
		t.Fatalf("the state is %v, want %v and the input unchanged", names, want)
	}
	p, env, results := interp.New(filled), new(interp.Env), []uint64{0}
	if err := p.Resume(env, 0, 2, at, []uint64{10, 1000, 9}, results); err != nil || results[0] != 1019 {
		t.Errorf("got %d, %v, want 1019", results[0], err)
	}
	if err := p.Resume(env, 0, 1, 0, nil, results); !errors.Is(err, interp.ErrMisuse) {
		t.Errorf("resuming at no safe point gives %v", err)
	}
}
