package corevm0

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

func Example() {
	p, err := Assemble([]Type{ArrayF64}, nil, "A0 K1 get F0.5 fadd ret")
	if err != nil {
		panic(err)
	}
	fmt.Println(p.Eval([]float64{1, 2}, 0))
	fmt.Println(p.Eval(nil, 0))
	// Output:
	// 2.5 <nil>
	// 0 corevm0: index outside the array
}

func TestPublishedHashes(t *testing.T) {
	for want, got := range map[string]fmt.Stringer{
		"0c4e4e796d60d571c874fd37b87e0418e1240f469a03672a6a4af4a4047b4e8f": Manifest(Cases()),
		"f44da961b0335c097119a7ed12f941a1c0cbc4fea42813f989e6996fdeae2c5f": FourOpcode().Hash(),
		"9770cd0fb20fefaebba063674e02b1881173a817b73b9f910c9ba8e025a9b2d5": BranchMix().Hash(),
	} {
		if got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestLargeInput(t *testing.T) {
	if got, err := BranchMix().Eval(LargeInput()); got != LargeResult || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

// expected computes a case's outcome without the machine.
func expected(c Case) (sum float64, err error) {
	if c.Workload == WorkloadBounds {
		if len(c.Array) < 2 {
			return 0, ErrBounds
		}
		return c.Array[1], nil
	}
	state := 0
	for range c.Reps {
		for _, x := range c.Array {
			state = (state + 17) % 97
			if state < 48 {
				sum += x
			} else {
				sum -= x
			}
		}
	}
	return sum, nil
}

func TestCases(t *testing.T) {
	for _, c := range Cases() {
		got, err := c.Workload.Program().Eval(c.Array, c.Reps)
		want, wantErr := expected(c)
		same := fromFloat(got) == fromFloat(want) || math.IsNaN(got) && math.IsNaN(want)
		if !same || err != wantErr {
			t.Errorf("case %d: got %v, %v; want %v, %v", c.Ordinal, got, err, want, wantErr)
		}
	}
}

func TestRefusedCode(t *testing.T) {
	for _, test := range []struct {
		text  string
		pc    int
		cause error
	}{
		{"", -1, ErrNoReturn},
		{"F rets", 1, ErrSyntax},
		{"K", 0, ErrSyntax},
		{strings.Repeat("F ", 65), 64, ErrLimit},
		{strings.Repeat("F ", 17), 16, ErrLimit},
		{"A2", 0, ErrOperand},
		{"L-1", 0, ErrOperand},
		{"J1", 0, ErrOperand},
		{"F fadd", 1, ErrUnderflow},
		{"K1 ret", 1, ErrType},
		{"K1 S0", 1, ErrType},
		{"F J0", 0, ErrJoin},
		{"A1 K0 lt Z6 F S0 L0 ret", 6, ErrUnwritten},
		{"A1 K0 lt Z8 F S0 L0 ret J9 J6", 6, ErrUnwritten},
		{"F ret ret", 2, ErrUnreachable},
		{"F", 0, ErrNoReturn},
		{"F F ret", 2, ErrLeftover},
	} {
		_, err := Assemble([]Type{ArrayF64, I64}, []Type{F64}, test.text)
		if e, ok := errors.AsType[*Error](err); !ok || e.PC != test.pc || !errors.Is(err, test.cause) {
			t.Errorf("%q: got %v, want %v at %d", test.text, err, test.cause, test.pc)
		}
	}
}

func TestRefusedDeclarations(t *testing.T) {
	for i, test := range []struct {
		change func(*Program)
		want   error
	}{
		{func(p *Program) { p.MaxStack++ }, ErrMaxStack},
		{func(p *Program) { p.MaxStack-- }, ErrMaxStack},
		{func(p *Program) { p.Args = make([]Type, MaxArgs+1) }, ErrLimit},
		{func(p *Program) { p.Locals = make([]Type, MaxLocals+1) }, ErrLimit},
		{func(p *Program) { p.Locals = []Type{4} }, ErrTag},
		{func(p *Program) { p.Code[0].Op = 16 }, ErrTag},
		{func(p *Program) { p.Code[3].Arg = 1 }, ErrOperand},
		{func(p *Program) { p.Args = []Type{ArrayF64, F64} }, ErrSignature},
	} {
		p := FourOpcode()
		test.change(p)
		if _, err := p.Eval(nil, 0); !errors.Is(err, test.want) {
			t.Errorf("change %d: got %v, want %v", i, err, test.want)
		}
	}
}

func BenchmarkBranchMix(b *testing.B) {
	code := BranchMix().Code
	array, reps := LargeInput()
	for b.Loop() {
		Run(code, array, reps)
	}
}
