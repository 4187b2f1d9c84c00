//go:build linux && amd64 && !residua_portable

package machine_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compile takes Go source without its package clause, whose entry is F.
func compile(src string, options ...jit.Option) *jit.Unit {
	return must(jit.Compile(must(gosrc.Compile("p.go", []byte("package p;"+src), "F")), "F", options...))
}

// memory is what the slow kernels work on: a cycle through all its indexes, and bytes that are all zero.
type memory struct {
	Next []int
	Zero []byte
}

// A slowKernel does little work that takes long. Its source is the body of a function of next and zero.
type slowKernel struct {
	name, source string
	inGo         func(next []int, zero []byte) int
	fresh        bool // whether zero is to fault on each page
}

var slowKernels = []slowKernel{
	{name: "chase", source: "i := next[0]; for i != 0 { i = next[i] }; return i", inGo: chase},
	{name: "counted", source: "i := 0; for range len(next) { i = next[i] }; return i", inGo: chase},
	{name: "nested", source: "i, n := 0, len(next)/128; for range len(zero)>>20 { for j := range n { i = next[i] + int(zero[j]) } }; return i", inGo: chase},
	{name: "constant", source: "i := 0; for range len(next)/4096 { for range 64 { for range 64 { i = next[i] } } }; return i", inGo: chase},
	{name: "recursion", source: "return walk(next, 0, 22) }\nfunc walk(next []int, i, d int) int { if d == 0 { return next[i] }; return next[walk(next, walk(next, i, d-1), d-1)]", inGo: chase},
	{name: "gather", source: "sum := 0; for _, i := range next { sum += next[i] }; return sum", inGo: func(next []int, _ []byte) (sum int) {
		for _, i := range next {
			sum += next[i]
		}
		return sum
	}},
	{name: "faults", fresh: true, source: "for i := 0; i < len(zero); i += 4096 { zero[i] = 0 }; return 0", inGo: touchPages},
	{name: "stride", fresh: true, source: "for i, by := 0, len(next)>>12; i < len(zero); i += by { zero[i] = 0 }; return 0", inGo: touchPages},
	{name: "copy", source: "return copy(zero, zero[64:])", inGo: func(_ []int, zero []byte) int { return copy(zero, zero[64:]) }},
	{name: "copy back", source: "return copy(zero[64:], zero)", inGo: func(_ []int, zero []byte) int { return copy(zero[64:], zero) }},
	{name: "clear", fresh: true, source: "clear(zero); return 0", inGo: func(_ []int, zero []byte) int { clear(zero); return 0 }},
	{name: "equal", source: "if string(zero[64:]) == string(zero[:len(zero)-64]) { return 1 }; return 0", inGo: compare},
	{name: "compare", source: "if string(zero[64:]) < string(zero) { return 1 }; return 0", inGo: compare},
}

func chase(next []int, _ []byte) (i int) {
	for range next {
		i = next[i]
	}
	return i
}

func touchPages(_ []int, zero []byte) int {
	for i := 0; i < len(zero); i += 4096 {
		zero[i] = 0
	}
	return 0
}

func compare(_ []int, zero []byte) int {
	if string(zero[64:]) < string(zero) {
		return 1
	}
	return 0
}

func (k slowKernel) bind(option jit.Option) *jit.Func[memory, int] {
	return must(jit.Bind[memory, int](compile("func F(next []int, zero []byte) int { "+k.source+" }", option)))
}

func mapMemory(t testing.TB, size int) []byte {
	mapped := must(unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS))
	t.Cleanup(func() { unix.Munmap(mapped) })
	return mapped
}

// BenchmarkStopTheWorld reports how long the runtime takes to stop a goroutine
// that works on 128 MiB. Each iteration is one stop: try -benchtime 51x.
func BenchmarkStopTheWorld(b *testing.B) {
	const size = 128 << 20
	m := memory{unsafe.Slice((*int)(unsafe.Pointer(&mapMemory(b, size)[0])), size/8), mapMemory(b, size)}
	random := rand.New(rand.NewPCG(1, 2))
	for i := 1; i < len(m.Next); i++ { // Each index joins the cycle after an earlier one.
		j := random.IntN(i)
		m.Next[i], m.Next[j] = m.Next[j], i
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, k := range slowKernels {
		measure := func(engine string, run func(context.Context)) {
			b.Run(k.name+"/"+engine, func(b *testing.B) {
				timeStops(b, func(ctx context.Context) {
					if k.fresh {
						unix.Madvise(m.Zero, unix.MADV_DONTNEED)
					}
					run(ctx)
				})
			})
		}
		native, interpreted := k.bind(jit.RequireNative()), k.bind(jit.Interpret())
		measure("go", func(context.Context) { k.inGo(m.Next, m.Zero) })
		measure("native", func(ctx context.Context) { native.Call(ctx, m) })
		measure("interpreter", func(ctx context.Context) { interpreted.Call(ctx, m) })
	}
}

func timeStops(b *testing.B, run func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			run(ctx)
		}
	})
	var stops []time.Duration
	var stats runtime.MemStats
	for b.Loop() {
		time.Sleep(time.Millisecond + rand.N(2*time.Millisecond))
		start := time.Now()
		runtime.ReadMemStats(&stats)
		stops = append(stops, time.Since(start))
	}
	cancel()
	running.Wait()
	slices.Sort(stops)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(stops[len(stops)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(stops[len(stops)*9/10].Microseconds()), "p90-µs")
}

func TestLongCopiesYield(t *testing.T) {
	for _, body := range []string{"clear(b[1:])", "copy(b[1:], b[4097:])", "copy(b[4096:], b)"} {
		f := must(jit.Bind[[]byte, struct{}](compile("func F(b []byte) { "+body+" }", jit.RequireNative())))
		ctx := &expiring{Context: background, looks: 3}
		if _, err := f.Call(ctx, make([]byte, 64<<20)); err != context.Canceled {
			t.Errorf("%s gave %v", body, err)
		}
	}
}

// An expiring context ends once it has been looked at often enough.
type expiring struct {
	context.Context
	looks int
}

func (c *expiring) Err() error {
	c.looks--
	if c.looks < 0 {
		return context.Canceled
	}
	return nil
}

// TestLongBlockOperations covers the sizes at which both engines work in pieces.
func TestLongBlockOperations(t *testing.T) {
	const src = `func F(b []byte, to, from, n int) (order int, equal bool) {
	if string(b[to:to+n]) < string(b[from:from+n]) { order = -1 }
	equal = string(b[to:to+n]) == string(b[from:from+n])
	copy(b[to:to+n], b[from:])
	clear(b[len(b)-n/2:])
	return order, equal
}`
	original := make([]byte, 3<<20)
	for i := range original {
		original[i] = byte(i % 251)
	}
	original[1<<20]++
	for _, option := range []jit.Option{jit.RequireNative(), jit.Interpret()} {
		u := compile(src, option)
		for _, n := range []int{1 << 16, 1<<16 + 1, 256<<10 + 1, 2<<20 - 7} {
			for _, at := range [][2]int{{0, 1}, {1, 0}, {251, 0}, {0, 251}, {5, 5}, {70_000, 3}, {3, 70_000}} {
				got, want, to, from := slices.Clone(original), slices.Clone(original), at[0], at[1]
				order := bytes.Compare(want[to:to+n], want[from:from+n])
				copy(want[to:to+n], want[from:])
				clear(want[len(want)-n/2:])
				results := must(u.Call(background, got, to, from, n))
				if results[0] != min(order, 0) || results[1] != (order == 0) || !bytes.Equal(got, want) {
					t.Errorf("%v, %d bytes at %v: got %v for the order %d, or other bytes", u.Engine(), n, at, results, order)
				}
			}
		}
	}
}
