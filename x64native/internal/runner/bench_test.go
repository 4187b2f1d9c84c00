//go:build linux && amd64 && !residua_portable

package runner_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/runner"
)

type (
	pair struct{ Left, Right *pair }
	cell struct {
		Next    *cell
		A, B, C int
	}
	entry struct {
		Key    string
		Counts [9]int
		Rows   []cell
		Next   *entry
		Weight float64
	}
	query struct {
		table string
		row   int32
		share float64
	}
)

const benchmarkTypes = `record pair {left *pair, right *pair}
record cell {next *cell, a int, b int, c int}
record entry {key string, counts [9]int, rows []cell, next *entry, weight f64}
record query {table string, row i32, share f64}
host add(int, int) -> int
host ask(query) -> int
host halve(f64) -> f64
host tryAdd(int, int) -> int
method Plus(interface "adder", int) -> int
apply call(opaque "func(int, int) int", int, int) -> int
extern step interface "adder"
extern addInts opaque "func(int, int) int"
`

var (
	addInts       = func(a, b int) int { return a + b }
	ask           = func(q query) int { return len(q.table) + int(q.row) }
	tryAdd        = func(a, b int) (int, error) { return a + b, nil }
	halve         = func(x float64) float64 { return x / 2 }
	step    adder = new(stride(1))
)

type (
	adder  interface{ Plus(int) int }
	stride int
)

func (s *stride) Plus(n int) int { return int(*s) + n }

func benchmarkLinks() runner.Links {
	bindings := heap.Bindings{
		Types:   map[string]reflect.Type{"adder": reflect.TypeOf(&step).Elem(), "func(int, int) int": reflect.TypeOf(addInts)},
		Externs: map[string]reflect.Value{"step": reflect.ValueOf(&step).Elem(), "addInts": reflect.ValueOf(&addInts).Elem()},
	}
	return runner.Links{Funcs: []any{addInts, ask, halve, tryAdd}, Bindings: bindings, Cancels: true}
}

// A heapLoop does one thing n times to a table of 256 pointers. In Core, i is the count, k its low byte, and sum becomes next.
type heapLoop struct {
	name, core string
	inGo       func(table *[256]*pair, n int) int
	setup      string
}

func allocating[T any](name, elem string) heapLoop {
	setup, body := "to: *[256]*"+elem+" = new", "p: *"+elem+" = new\nstore to, k, p\nnext = add sum, 1"
	return heapLoop{name, body, func(_ *[256]*pair, n int) int {
		to := escape(new([256]*T))
		for i := range n {
			to[i&255] = new(T)
		}
		return n
	}, setup}
}

func callsAddInts(_ *[256]*pair, n int) (sum int) {
	for i := range n {
		sum = addInts(sum, i)
	}
	return sum
}

var heapLoops = []heapLoop{
	{"call", "next = host add(sum, i)", callsAddInts, ""},
	{"call with a struct", "q: query = make \"t\", 3, 0.5\nr = host ask(q)\nnext = add sum, r", func(_ *[256]*pair, n int) (sum int) {
		for range n {
			sum += ask(query{"t", 3, 0.5})
		}
		return sum
	}, ""},
	{"call with a float", "x: f64 = convert i\ny = host halve(x)\nr: int = convert y\nnext = add sum, r", func(_ *[256]*pair, n int) (sum int) {
		for i := range n {
			sum += int(halve(float64(i)))
		}
		return sum
	}, ""},
	{"call that may fail", "next = host tryAdd(sum, i)", func(_ *[256]*pair, n int) (sum int) {
		for i := range n {
			next, err := tryAdd(sum, i)
			if err != nil {
				break
			}
			sum = next
		}
		return sum
	}, ""},
	{"call of a method", "next = host Plus(receiver, sum)", func(_ *[256]*pair, n int) (sum int) {
		for range n {
			sum = step.Plus(sum)
		}
		return sum
	}, "receiver = extern step"},
	{"call of a value", "next = host call(function, sum, i)", callsAddInts, "function = extern addInts"},
	{"managed call", "next = host add(sum, i)", callsAddInts, "fresh: *pair = new\nstore table, 0, fresh"},
	{"call and store", "p = load table, k\nnext = host add(sum, i)\nstore table, k, p", func(table *[256]*pair, n int) (sum int) {
		for i := range n {
			p := table[i&255]
			sum = addInts(sum, i)
			table[i&255] = p
		}
		return sum
	}, ""},
	{"store", "other = xor k, 85\np = load table, other\nstore table, k, p\nnext = add sum, 1", func(table *[256]*pair, n int) int {
		for i := range n {
			table[i&255] = table[i&255^85]
		}
		return n
	}, ""},
	{"make up to 64 bytes", "size = and i, 63\ns: []u8 = alloc size, size\nstore to, k, s\nnext = add sum, 1", func(_ *[256]*pair, n int) int {
		to := escape(new([256][]byte))
		for i := range n {
			to[i&255] = make([]byte, i&63)
		}
		return n
	}, "to: *[256][]u8 = new"},
	allocating[int]("allocate 8 bytes", "int"),
	allocating[pair]("allocate 16 bytes", "pair"),
	allocating[cell]("allocate 32 bytes", "cell"),
	allocating[[4]int]("allocate 32 plain bytes", "[4]int"),
	allocating[[4]cell]("allocate 128 bytes", "[4]cell"),
	allocating[entry]("allocate a struct of 128 bytes", "entry"),
}

// BenchmarkHeap takes turns between Go and native code, and reports the least time of each for an iteration.
func BenchmarkHeap(b *testing.B) {
	const n = 30_000
	for _, loop := range heapLoops {
		b.Run(loop.name, func(b *testing.B) {
			entry := natively(loop.text(), benchmarkLinks(), 0, "F")[0]
			table, inGo, native := escape(new([256]*pair)), time.Hour, time.Hour
			for i := range table {
				table[i] = new(pair)
			}
			for b.Loop() {
				start := time.Now()
				loop.inGo(table, n)
				inGo, start = min(inGo, time.Since(start)), time.Now()
				must(0, entry.Call(&runner.State{Context: context.Background()}, []uint64{word(table), n}, make([]uint64, 2)))
				native = min(native, time.Since(start))
			}
			runtime.KeepAlive(table)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(inGo)/n, "go-ns")
			b.ReportMetric(float64(native)/n, "native-ns")
			b.ReportMetric(float64(native)/float64(inGo), "ratio")
		})
	}
}

func (l heapLoop) text() string {
	return benchmarkTypes + "func F(table *[256]*pair, n int) -> int {\n" + l.setup + `
	jump loop(0, 0)
loop(i int, sum int):
	k = and i, 255
` + l.core + `
	j = add i, 1
	more = lt j, n
	branch more, loop(j, next), done
done:
	return next
}`
}

// BenchmarkManagedEntry gives the time of one entry of code that stores a pointer and calls Go, which may enter it again.
func BenchmarkManagedEntry(b *testing.B) {
	const text = `record pair {left *pair, right *pair}
host again(int)
func F(p *pair, depth int, x f64) -> f64 {
	left = field p, left
	store left, p
	bottom = eq depth, 1
	branch bottom, done, deeper
deeper:
	rest = sub depth, 1
	host again(rest)
	jump done
done:
	y = mul x, x
	return y
}`
	var entry runner.Entry
	p := escape(new(pair))
	enter := func(depth int) {
		var s runner.State
		s.Context, s.Budget = context.Background(), heap.Limit(math.MaxInt64)
		var words [3 + runner.ResultWords]uint64
		words[0], words[1] = word(p), uint64(depth)
		must(0, entry.Machine.Run(&s, unsafe.Pointer(&words), unsafe.Pointer(&words[3])))
	}
	entry = natively(text, runner.Links{Funcs: []any{enter}}, 0, "F")[0]
	for _, depth := range []int{1, 4, 20, 5000} {
		b.Run(fmt.Sprint("depth ", depth), func(b *testing.B) {
			for b.Loop() {
				enter(depth)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*depth), "ns/op")
		})
	}
}
