package brainfuck

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
)

func Example() {
	p, err := Compile(">,[>,]<[.<] reverse the input")
	if err != nil {
		panic(err)
	}
	output, err := p.Eval([]byte("stressed"))
	fmt.Println(string(output), err)
	// Output: desserts <nil>
}

// expected computes a sample's output in Go.
func expected(s Sample) (out []byte) {
	number := func(n byte) { out = fmt.Appendf(out, "%03d ", n) }
	var a, b byte
	switch s.Name {
	case "primes":
		for n := range s.Input[0] + 2 {
			if big.NewInt(int64(n)).ProbablyPrime(0) {
				number(n)
			}
		}
	case "fibonacci":
		b = 1
		for range s.Input[0] {
			number(a)
			a, b = b, a+b
		}
	case "fletcher":
		for _, c := range s.Input {
			a += c
			b += a
		}
		number(a)
		number(b)
	case "prefixes":
		for i := range s.Input {
			out = append(out, s.Input[:i+1]...)
		}
	}
	return out
}

func TestSamples(t *testing.T) {
	for _, s := range Samples() {
		got, err := s.Program.Eval(s.Input)
		if want := expected(s); string(got) != string(want) || err != nil {
			t.Errorf("%s: got %.80q, %v; want %.80q", s.Name, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]BracketError{"+]": {1, 2, ']'}, "[]\r\n [[]": {2, 2, '['}} {
		_, err := Compile(text)
		if got, ok := errors.AsType[*BracketError](err); !ok || *got != want {
			t.Errorf("%q: got %v, want %v", text, err, &want)
		}
	}
	for _, text := range []string{"<+", "+[>+]", "+[.]"} {
		if _, err := mustCompile(text).Eval(nil); !errors.Is(err, ErrBounds) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestGeneratedProgramsEnd(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	outputs := map[string]bool{}
	for i := range 200 {
		out, err := Random(r).Eval([]byte{byte(i), 7, 0, 200, 3, 0, 0, 9, 1, 1, 1, 0, 5})
		if err != nil {
			t.Fatalf("program %d: %v", i, err)
		}
		outputs[string(out)] = true
	}
	if len(outputs) < 150 {
		t.Errorf("only %d distinct outputs", len(outputs))
	}
	for _, size := range []int{0, 1, 9, 5000, 50000} {
		p := Generate(r, size)
		if _, err := p.Eval([]byte("input")); len(p.Code) != size || err != nil {
			t.Errorf("size %d: got %d instructions, %v", size, len(p.Code), err)
		}
	}
}

func BenchmarkSamples(b *testing.B) {
	tape, output := make([]byte, TapeSize), make([]byte, OutputSize)
	for _, s := range Samples() {
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				clear(tape)
				Run(s.Program.Code, s.Program.Jumps, tape, s.Input, output)
			}
		})
	}
}
