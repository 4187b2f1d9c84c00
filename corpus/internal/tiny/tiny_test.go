package tiny

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/residua/residua/corpus/internal/guest"
)

func Example() {
	funcs, err := Compile(`
		func main(n) { return power(n, 3) + power(0.5, 2) }
		func power(x, k) {
			if k == 0 { return 1 }
			return x * power(x, k-1)
		}`)
	if err != nil {
		panic(err)
	}
	fmt.Println(Run(funcs, 10))
	// Output: 1000.25
}

func TestMeaning(t *testing.T) {
	const fault = "fault"
	for body, want := range map[string]string{
		"": "0", "return n / 2": "3", "return n / 2.0": "3.5", "return -n % 4": "-3", "return 7.9 % 4": "3",
		"return n * 1.0": "7.0", "return -0.0": "-0.0", "return n / 0.0": "+Inf", "return sqrt(-1)": "NaN",
		"return 9223372036854775807 + 1":                             "-9223372036854775808",
		"return 9007199254740993 > 9007199254740992":                 "1",
		"return (n == 7.0) + (n != 7)*2 + (n <= 7)*4 + (n >= 7.5)*8": "5",
		"x := sqrt(-1); return (x == x) + (x <= x) + (x >= x) + !x":  "0",
		"return 0 && 1/0": "0", "return n || 1/0": "1", "return n && 0.5": "1", "return 0 || -0.0": "0",
		"return int(-2.7) + float(1)":                              "-1.0",
		"x := 1; { x := x + 1; n = x }; return x*10 + n":           "12",
		"for { for { break }; n--; if n < 3 { break } }; return n": "2",
		"return n / 0": fault, "return n % 0": fault, "return int(1e19)": fault, "return main(n)": fault,
	} {
		result, err := eval(mustCompile("\ufefffunc main(n) {\r\n"+body+"\r\n}"), 7)
		got := result.String()
		if errors.Is(err, errFault) {
			got = fault
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	inMain := func(body string) string { return "func main(n) {\n" + body + "\n}" }
	for text, want := range map[string]string{
		"":                    "1:1: there is no function main",
		"func main() {}":      "1:1: main takes one parameter",
		"func main(n int) {}": "1:11: parameters have no types",
		"var x = 1":           "1:1: expected func",
		inMain("return )"):    "2:8: expected operand",
		inMain("return x"):    "2:8: undefined variable x",
		inMain("return f()"):  "2:8: undefined function f",
		inMain("n = main()"):  "2:5: main takes 1 arguments, not 0",
		inMain("n <<= 1"):     "2:1: unsupported operator <<=",
		inMain("break"):       "2:1: the only jump",
		inMain(`return "s"`):  `2:8: "s" is not a 64-bit number`,
		inMain("x:=1; x:=2"):  "2:7: x is defined twice",
		inMain("n = " + strings.Repeat("1+(", 30) + "1" + strings.Repeat(")", 30)): "1:1: main needs more than",
		inMain(strings.Repeat("n++;", 10000)):                                      "1:1: main needs more than",
	} {
		_, err := Compile(text)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), "tiny: "+want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func boundedPoints(n float64) (count float64) {
	for row := 0.0; row < n; row++ {
		for column := 0.0; column < n; column++ {
			z, c, i := 0i, complex(3*column/n-2, 2*row/n-1), 0
			for ; i <= 50 && real(z)*real(z)+imag(z)*imag(z) <= 4; i++ {
				z = z*z + c
			}
			if i > 50 {
				count++
			}
		}
	}
	return count
}

func TestSamples(t *testing.T) {
	want := map[string]float64{"fib": 46368, "collatz": 1161, "mandelbrot": boundedPoints(48), "simpson": math.Pi, "primes": 1229}
	for _, s := range Samples() {
		var got Value
		allocations := testing.AllocsPerRun(1, func() { got = Run(s.Funcs, s.N) })
		if !(math.Abs(got.float()-want[s.Name]) < 1e-9) || allocations > 0 {
			t.Errorf("%s: got %v with %v allocations, want %v", s.Name, got, allocations, want[s.Name])
		}
	}
}

func TestRandomProgramsEnd(t *testing.T) {
	const programs = 1000
	r := rand.New(rand.NewPCG(1, 2))
	results, faults := map[Value]bool{}, 0
	for range programs {
		result, err := eval(Random(r), r.Int64N(100)-20)
		if err != nil {
			faults++
			if text := err.Error(); !strings.Contains(text, "divide by zero") && !strings.Contains(text, "no integer value") {
				t.Error(err)
			}
		}
		results[result] = true
	}
	if faults == 0 || faults > programs/4 || len(results) < programs/3 {
		t.Errorf("%d faults, %d distinct results", faults, len(results))
	}
}

func BenchmarkSamples(b *testing.B) {
	for _, s := range Samples() {
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				Run(s.Funcs, s.N)
			}
		})
	}
}

// errFault is the error of a program that divides an integer by zero, converts
// a float that no integer can hold, or nests more than [MaxDepth] calls.
var errFault = errors.New("tiny: fault")

// eval is [Run] with faults as errors.
func eval(funcs []Func, n int64) (result Value, err error) {
	err = guest.Catch(errFault, func() { result = Run(funcs, n) })
	return result, err
}
