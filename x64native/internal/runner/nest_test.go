//go:build linux && amd64 && !residua_portable

package runner_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/runner"
)

// In nesting, F(n) holds new objects while Go calls F(n-1), and gives n plus its result. It traps if that is negative.
const nesting = `record box {self *box, n int}
host again(int) -> int
host see(*box) keeps
func F(n int) -> int {
	p: *box = new
	b: box = make p, n
	store p, b
	host see(p)
	m = sub n, 1
	inner = host again(m)
	at = field p, n
	own = load at
	sum = add own, inner
	none = lt inner, 0
	branch none, fail, done
fail:
	quotient = div n, 0
	return quotient
done:
	return sum
}`

type box struct {
	Self *box
	N    int
}

// A nest calls the F of nesting. Its inner is what Go does in place of each call that F makes.
type nest struct {
	entry runner.Entry
	inner func(n int) int
	see   func(*box)
}

func newNest(budget heap.Budget, wrap func(func(int) int) any) *nest {
	n := &nest{see: func(*box) {}}
	again := wrap(func(i int) int { return n.inner(i) })
	n.entry = natively(nesting, runner.Links{Budget: budget, Funcs: []any{again, func(b *box) { n.see(b) }}}, 0, "F")[0]
	return n
}

func (n *nest) call(i int) (int, error) {
	if i == 0 {
		return 0, nil
	}
	results := make([]uint64, 2)
	err := n.entry.Call(&runner.State{Context: context.Background()}, []uint64{uint64(i)}, results)
	return int(results[0]), err
}

func directly(f func(int) int) any { return f }

// onWords makes a host that reads its argument only after it has entered the code again.
func onWords(f func(int) int) any {
	return runner.WordFunc(func(_ *runner.State, args, results []uint64) error {
		before := args[0]
		result := f(int(before))
		if args[0] != before {
			return errors.New("the argument has changed")
		}
		results[0] = uint64(result)
		return nil
	})
}

func TestRunsNest(t *testing.T) {
	for name, n := range map[string]*nest{
		"direct": newNest(heap.Limit(math.MaxInt64), directly), "on words": newNest(heap.Budget{}, onWords), "limited": newNest(heap.Limit(16), directly),
	} {
		n.inner = func(i int) int {
			if i == 1 {
				runtime.GC()
			}
			return must(n.call(i))
		}
		var workers sync.WaitGroup
		for worker := range 40 { // More than can have reserves of their own.
			depth := 3
			if worker == 0 {
				depth = 3000
			}
			workers.Go(func() {
				if sum, err := n.call(depth); sum != depth*(depth+1)/2 || err != nil {
					t.Errorf("%s: a depth of %d gave %d, %v", name, depth, sum, err)
				}
			})
		}
		workers.Wait()
	}
}

func TestOuterRunsSurviveTrapsAndPanicsOfInnerOnes(t *testing.T) {
	n := newNest(heap.Budget{}, directly)
	n.inner = func(i int) (sum int) {
		switch i {
		case 2:
			panic("a guest's error")
		case 6: // It passes through four runs.
			defer func() { sum = len(recover().(string)) }()
		case 7:
			must(n.call(i))
			return -1
		case 8:
			if _, err := n.call(i); errors.Is(err, op.DivideByZero) {
				return 100
			}
		case 9:
			if _, err := n.call(i); err == nil {
				return -1
			}
		}
		return must(n.call(i))
	}
	for range 3 {
		if sum, err := n.call(9); sum != 109 || err != nil {
			t.Errorf("got %d, %v", sum, err)
		}
		if _, err := n.call(10); !errors.Is(err, op.DivideByZero) {
			t.Errorf("after its inner runs, the outer one gave %v", err)
		}
	}
}

func TestIdleEntriesLetGoOfTheirObjects(t *testing.T) {
	var seen weak.Pointer[box]
	n := newNest(heap.Budget{}, directly)
	n.inner, n.see = func(int) int { return 0 }, func(b *box) { seen = weak.Make(b) }
	for range 5 { // The last object comes from a batch.
		must(n.call(1))
	}
	for i := 0; seen.Value() != nil; i++ {
		if i == 1000 {
			t.Fatal("an object has outlived a thousand collections")
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	runtime.KeepAlive(n)
}

// A watchful context counts how often it is asked, and ends at the given time.
type watchful struct {
	context.Context
	asked, endsAt int
}

func (c *watchful) Err() error {
	c.asked++
	if c.asked == c.endsAt {
		return context.Canceled
	}
	return nil
}

func TestLongCopiesGoInPieces(t *testing.T) {
	const text = `func Copy(s []int, to int, from int, cell **int) {
	p: *int = new
	n = len s
	a = reslice s, to, n
	b = reslice s, from, n
	copied = copy a, b
	store p, copied
	store cell, p
	return
}
func Clear(s []int, to int, from int, cell **int) {
	p: *int = new
	a = reslice s, to, from
	clear a
	store cell, p
	return
}`
	const n = 1 << 18
	entries, cell := natively(text, runner.Links{}, 0, "Copy", "Clear"), escape(new(*int))
	for _, c := range []struct{ entry, to, from int }{{0, 0, 3}, {0, 3, 0}, {0, n - 100, 0}, {1, 5, n - 5}} {
		got := escape(new([n]int))
		for i := range got {
			got[i] = i + 1
		}
		want := slices.Clone(got[:])
		if c.entry == 0 {
			copy(want[c.to:], want[c.from:])
		} else {
			clear(want[c.to:c.from])
		}
		run := func(ctx context.Context) error {
			return entries[c.entry].Call(&runner.State{Context: ctx}, []uint64{word(got), n, n, uint64(c.to), uint64(c.from), word(cell)}, make([]uint64, 2))
		}
		if err := run(t.Context()); err != nil || !slices.Equal(got[:], want) {
			t.Errorf("%v gave %v, or other elements than Go's", c, err)
		}
		if err := run(&watchful{Context: t.Context(), endsAt: 6}); (err == context.Canceled) != (c.to < 100) {
			t.Errorf("%v gave %v when its context ended", c, err)
		}
		runtime.KeepAlive(got)
	}
}
