package gc

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// maxPinned is the most root words that are set aside for one value each.
const maxPinned = abi.RootWords / 2

// rootWords says which value each root word is known to hold.
type rootWords [abi.RootWords]mir.Value

// meet forgets what does not also hold on another path.
func (w *rootWords) meet(other *rootWords) {
	for i := range w {
		if w[i] != other[i] {
			w[i] = mir.NoValue
		}
	}
}

// A rooter emits the stores of roots. A value is stored at a safe point, unless it is
// still there from an earlier one, or is pinned: then it is stored where it is defined.
type rooter struct {
	at   *mir.Cursor
	log  *logger
	heap *mir.Heap
	omit bool

	pinned []mir.Value // They have the first words.
	held   rootWords   // of the other words, at the cursor
}

// pin chooses the values that a loop would otherwise store in each iteration, though it does not change them.
func (r *rooter) pin(flow *graph.Graph[mir.BlockID], points map[mir.Value]safePoint) {
	f := r.at.F
	for v := range points {
		if f.Instrs[v].Op == mir.Call {
			return // The callee overwrites the words.
		}
	}
	for _, b := range flow.Order() {
		loop := flow.LoopOf(b)
		if loop == graph.None || f.Blocks[b].Cold {
			continue
		}
		for _, v := range f.Blocks[b].Code {
			if f.Instrs[v].Op != mir.Exit {
				continue
			}
			for _, base := range points[v].live {
				if len(r.pinned) < maxPinned && !flow.InLoop(loop, f.Instrs[base].Block) && !slices.Contains(r.pinned, base) {
					r.pinned = append(r.pinned, base)
				}
			}
		}
	}
}

// enter starts a block. atEnd has what the words hold at the end of each block that has been rewritten.
func (r *rooter) enter(preds []mir.BlockID, atEnd []*rootWords) {
	r.held = rootWords{}
	for i, from := range preds {
		switch {
		case atEnd[from] == nil:
			r.held = rootWords{}
			return
		case i == 0:
			r.held = *atEnd[from]
		default:
			r.held.meet(atEnd[from])
		}
	}
}

// defined stores those of some new values that are pinned.
func (r *rooter) defined(values ...mir.Value) {
	for _, v := range values {
		if word := slices.Index(r.pinned, v); word >= 0 {
			r.store(contextLoad(r.at, mir.Ptr, abi.Roots), word, v)
		}
	}
}

func (r *rooter) store(roots mir.Value, word int, v mir.Value) {
	if !r.omit {
		r.at.Emit(mir.Instr{Op: mir.Store, Imm: 8 * int64(word)}, roots, v)
	}
}

// root makes sure that values are roots. It returns how many it had to push, for want of words.
func (r *rooter) root(live []mir.Value) (pushed int) {
	var needed [abi.RootWords]bool
	var missing []mir.Value
	for _, v := range live {
		if word := slices.Index(r.held[:], v); word >= 0 {
			needed[word] = true
		} else if !slices.Contains(r.pinned, v) {
			missing = append(missing, v)
		}
	}
	if len(missing) == 0 {
		return 0
	}
	roots := contextLoad(r.at, mir.Ptr, abi.Roots)
	for word := len(r.pinned); word < abi.RootWords && len(missing) > 0; word++ {
		if !needed[word] {
			r.store(roots, word, missing[0])
			r.held[word], missing = missing[0], missing[1:]
		}
	}
	if len(missing) > 0 {
		r.push(missing)
	}
	return len(missing)
}

// push puts values on the root stack, and returns its new top. That is in the heap, so the stores are logged.
func (r *rooter) push(values []mir.Value) mir.Value {
	// A call's own values, and then those of the pause that follows them, may go beyond the limit.
	r.heap.RootSlack = max(r.heap.RootSlack, 2*len(values))
	top := contextLoad(r.at, mir.Ptr, abi.RootTop)
	for i, v := range values {
		r.log.record(top, 8*int64(i), v)
		r.store(top, i, v)
	}
	r.log.end()
	top = r.at.Plus(top, 8*int64(len(values)))
	contextStore(r.at, abi.RootTop, top)
	return top
}

func (r *rooter) pop(n int) {
	if n > 0 {
		contextStore(r.at, abi.RootTop, r.at.Plus(contextLoad(r.at, mir.Ptr, abi.RootTop), -8*int64(n)))
	}
}
