package trace

import (
	"slices"

	"github.com/residua/residua/core/op"
)

// A VM that calls its loop again for each guest call makes an iteration hold a whole run of the callee. The
// trace follows that run too, making its keys constants at each step, so a short guest function is inlined.

// A nestedRun is a run of a keyed loop within the iteration that is traced.
type nestedRun struct {
	state   Ref
	depth   int // of the tracer's calls
	visited []Key
}

const (
	// maxNesting is how many runs deep a trace goes. The leaves of a recursion are most of its calls.
	maxNesting = 3
	// callWeight is how many iterations a guest call costs as much as, in such a VM.
	callWeight = 8
	// opsPerIteration is how much longer a trace may be for each iteration that it inlines, up to maxNestedOps.
	opsPerIteration = 32
	maxNestedOps    = 4000
)

// beginNested comes before each step of a nested run. keys is the function that reads the keys of its loop.
func (t *tracer) beginNested(keys int, state value) {
	t.runs = slices.DeleteFunc(t.runs, func(r nestedRun) bool { return r.depth >= t.depth && r.state != state.ref })
	if len(t.runs) == 0 || t.runs[len(t.runs)-1].state != state.ref {
		t.runs, t.inlined = append(t.runs, nestedRun{state: state.ref, depth: t.depth}), t.inlined+callWeight
	}
	if len(t.runs) > maxNesting {
		t.refuse("its guest calls nest deeply")
	}
	values := t.keys(keys, state)
	for _, x := range values {
		t.decide(x)
		t.markCode(x, "a key")
	}
	run, key := &t.runs[len(t.runs)-1], keyOf(values)
	if slices.Contains(run.visited, key) {
		t.refuse("a guest function that it calls has a loop")
	}
	run.visited, t.inlined = append(run.visited, key), t.inlined+1
	t.limit = min(maxOps+opsPerIteration*t.inlined, maxNestedOps)
}

// keys follows the function that reads a loop's keys.
func (t *tracer) keys(fn int, state value) []value {
	return slices.Concat(t.call(fn, [][]value{{state}})...)
}

// markCode notes that the elements of a key, which has been made a constant, are promised not to change.
func (t *tracer) markCode(key value, promise string) {
	if key.typ.Kind() != op.Slice && key.typ.Kind() != op.String {
		return
	}
	if key.ref != constant {
		t.facts[key.ref].promise, t.facts[key.ref].code = promise, true
		return
	}
	for i := range t.fields { // It is also a promised field.
		if f := &t.fields[i]; f.full && f.content.Words == key.Words {
			f.content.promise, f.content.code = promise, true
		}
	}
}

func keyOf(values []value) (key Key) {
	views, integers := 0, 0
	for _, x := range values {
		if x.typ.HasPointers() {
			key.Code[views] = View{x.Pointer, int(x.Bits)}
			views++
		} else {
			key.Integers[integers] = int64(x.Bits)
			integers++
		}
	}
	return key
}
