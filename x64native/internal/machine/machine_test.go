package machine

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/pipeline"
)

const source = `package p
func double(int) int
func Words0() int { return 0 }
func Words1(a int) int { return a }
func Words2(a, b int) int { return a*10 + b }
func Words3(a, b, c int) int { return Words2(a, b)*10 + c }
func Words4(a, b, c, d int) int { return Words3(a, b, c)*10 + d }
func Words5(a, b, c, d, e int) int { return Words4(a, b, c, d)*10 + e }
func Words6(a, b, c, d, e, f int) int { return Words5(a, b, c, d, e)*10 + f }
func Words7(a, b, c, d, e, f, g int) int { return Words6(a, b, c, d, e, f)*10 + g }
func Spin(n, divisor int) int { sum := 0.5; for i := range n { sum += float64(i) }; return int(sum) / divisor }
func Inline(n int) int { return n / double(n) + double(n+1) }
func Scratch(n int) int { var a [9]int; a[n] = 5; return a[double(n)/2] }
func Deep(n int) int { if n == 0 { return 1 / double(n) }; return Deep(n-1) ^ Deep(n/9) }`

// A doubler serves the host, and fails a trap with the number of frames.
type doubler struct{}

type depthError int

func (depthError) Error() string { return "trap" }

func (doubler) Exit(at Stop, _ int) error {
	runtime.GC()
	at.Words()[0] *= 2
	return nil
}

func (doubler) Trap(at Stop) error { return depthError(len(at.Sites(1000))) }

func (doubler) Fail(_ Stop, _ int, err error) error { return err }

// load returns the first of the named entries of one image.
func load(t *testing.T, args int, names ...string) *Entry {
	t.Helper()
	if !wx.Supported {
		t.Skip("no native code on this platform")
	}
	p, err := gosrc.Compile("p.go", []byte(source), names...)
	if err != nil {
		t.Fatal(err)
	}
	checked, _ := core.Check(p)
	var entries []int
	for _, name := range names {
		entries = append(entries, p.Func(name))
	}
	a, image, err := pipeline.Compile(checked, entries, pipeline.Options{Unoptimized: true})
	if err != nil {
		t.Fatal(err)
	}
	code, err := Load(image, wx.ProcessArena())
	if err != nil {
		t.Fatal(err)
	}
	e, err := NewEntry(code, Config{
		Args: args, Results: 1, Transfer: a.Final.Transfer, Stack: 1 << 20,
		Handler: doubler{}, Calls: make([]*Call, len(a.Final.Exits)),
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func run(e *Entry, args ...uint64) (uint64, error) {
	var results [2]uint64
	err := e.Run(&State{Context: context.Background()}, unsafe.Pointer(unsafe.SliceData(args)), unsafe.Pointer(&results))
	return results[0], err
}

func TestEveryNumberOfWords(t *testing.T) {
	args, want := []uint64{1, 2, 3, 4, 5, 6, 7, 8}, uint64(0)
	for n, next := range args {
		name := "Words" + string(rune('0'+n))
		for _, e := range []*Entry{load(t, n, name), load(t, n, name, "Inline")} {
			if got, err := run(e, args[:n]...); got != want || err != nil {
				t.Errorf("%s gave %d, %v", name, got, err)
			}
		}
		if got, _, err := load(t, n, name).RunLeaf(t.Context(), unsafe.Pointer(&args[0])); got != want || err != nil {
			t.Errorf("%s as a leaf gave %d, %v", name, got, err)
		}
		want = want*10 + next
	}
	if _, err := NewEntry(load(t, 2, "Words2").code, Config{Args: 3}); !errors.Is(err, ErrEntry) {
		t.Errorf("a wrong number of words gave %v", err)
	}
}

// A mover is a context that moves the goroutine's stack whenever it is asked, and ends after some times.
type mover struct {
	context.Context
	asked, limit int
}

func (m *mover) Err() error {
	m.asked++
	runtime.KeepAlive(descend(100 << min(m.asked, 10)))
	runtime.GC()
	if m.asked == m.limit {
		return context.Canceled
	}
	return nil
}

func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

func TestALeafMayYieldAndMove(t *testing.T) {
	const n = 1 << 19
	e := load(t, 2, "Spin")
	if !e.IsLeaf() || e.NeverStops() {
		t.Fatalf("Spin is not a leaf that yields: %+v", e)
	}
	for _, c := range []struct {
		divisor, want uint64
		limit         int
		err           error
	}{{1, n * (n - 1) / 2, 0, nil}, {0, 0, 0, depthError(1)}, {1, 0, 2, context.Canceled}} {
		ctx, done := &mover{Context: t.Context(), limit: c.limit}, make(chan bool)
		go func() { // A new goroutine has a small stack.
			defer close(done)
			got, _, err := e.RunLeaf(ctx, unsafe.Pointer(&[2]uint64{n, c.divisor}))
			if err != c.err || err == nil && got != c.want || ctx.asked < 2 {
				t.Errorf("%+v: got %d and %v, after %d yields", c, got, err, ctx.asked)
			}
		}()
		<-done
	}
}

func TestBlocks(t *testing.T) {
	for _, c := range []struct {
		name      string
		pooled    bool
		arg, want uint64
		err       error
	}{
		{"Inline", false, 4, 10, nil},
		{"Inline", false, 0, 0, depthError(1)},
		{"Scratch", true, 4, 5, nil},
		{"Deep", true, 100, 0, depthError(102)},
	} {
		e := load(t, 1, c.name)
		if got, err := run(e, c.arg); got != c.want || err != c.err || (e.below != 0) != c.pooled || e.IsLeaf() {
			t.Errorf("%+v: got %d, %#v, from %+v", c, got, err, e)
		}
	}
}
