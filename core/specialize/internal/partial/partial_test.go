package partial_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/partial"
)

func newSpace(t *testing.T) *partial.Space {
	return partial.NewSpace(fixture.New(t, "func run() {\n return\n}", "").Drafts.Pool, "run", true)
}

func TestMergeKeepsWhatAgrees(t *testing.T) {
	pair := func(tag, bits int64) []*partial.Value {
		return []*partial.Value{{Type: core.TupleOf(core.Int, core.Int), Form: partial.Aggregate, Parts: []*partial.Value{partial.Integer(tag), partial.Integer(bits)}}}
	}
	m := partial.Merger{Space: newSpace(t)}
	merged, changed := m.Values(pair(1, 7), pair(1, 8))
	if parts := merged[0].Parts; !changed || !partial.Same(parts[0], partial.Integer(1)) || !parts[1].Dynamic() {
		t.Fatalf("got %+v and %+v", parts[0], parts[1])
	}
	if again, changed := m.Values(merged, pair(1, 9)); changed || again[0] != merged[0] {
		t.Error("a value that is covered widens the merge")
	}
}

// Random stores, forgettings and merges agree with an array, and leave earlier snapshots alone.
func TestMemoryAgainstAnArray(t *testing.T) {
	const cells, unknown = 600, -1
	type snapshot struct {
		mem  partial.Memory
		want [cells]int64
	}
	sp, r := newSpace(t), rand.New(rand.NewPCG(1, 2))
	obj, _ := sp.ScratchAt(nil, 0, core.ArrayOf(cells, core.Int))
	var now snapshot
	now.mem.Reinitialize(sp.Epoch, obj)
	var saved []snapshot
	for range 300 {
		i := r.Int64N(cells)
		switch choice := r.IntN(20); {
		case choice == 0:
			end := min(i+r.Int64N(80), cells)
			sp.Forget(&now.mem, obj, analysis.Span{Lo: 8 * i, Hi: 8 * end})
			copy(now.want[i:end], slices.Repeat([]int64{unknown}, cells))
		case choice == 1 && saved != nil:
			other := &saved[r.IntN(len(saved))]
			(&partial.Merger{Space: sp}).Memory(&now.mem, &other.mem)
			for j, n := range other.want {
				if n != now.want[j] {
					now.want[j] = unknown
				}
			}
		case choice < 5:
			saved = append(saved, now)
			sp.Epoch++
		default:
			now.want[i] = r.Int64N(3)
			now.mem.Set(sp.Epoch, obj, 8*i, partial.Integer(now.want[i]))
		}
	}
	for k, s := range append(saved, now) {
		for i, want := range s.want {
			got := int64(unknown)
			if n := sp.Known(&s.mem, obj, 8*int64(i), core.Int); n != nil && !n.Dynamic() {
				got = int64(n.Bits)
			}
			if got != want {
				t.Fatalf("snapshot %d has %d in cell %d, want %d", k, got, i, want)
			}
		}
	}
}

func TestOnlyEscapedScratchIsClobbered(t *testing.T) {
	sp := newSpace(t)
	obj, _ := sp.ScratchAt(nil, 0, core.ArrayOf(2, core.Int))
	var m partial.Memory
	m.Reinitialize(sp.Epoch, obj)
	sp.Escape(&m, partial.RefTo(core.RefTo(core.Int), obj, 8))
	sp.Clobber(&m, nil)
	if first, second := sp.Known(&m, obj, 0, core.Int), sp.Known(&m, obj, 8, core.Int); first == nil || second != nil {
		t.Errorf("the cells hold %v and %v", first, second)
	}
}
