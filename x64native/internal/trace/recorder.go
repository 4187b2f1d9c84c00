package trace

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Recorder records the iterations of one loop. It is not safe for concurrent use, nor while its source is in use.
type Recorder struct {
	Source *Source
	// State is the type of the ref to the loop's variables.
	State *core.Type

	step, keys int // the loop's functions
	keyNames   []string
	run        dryRun
	tracer     tracer
}

// NewRecorder returns the recorder of the loop that has the given step function, and whose keys the user wrote as keyNames.
// If check is set, its traces test the promises that they would otherwise rely on.
func NewRecorder(s *Source, stepName string, keyNames []string, check bool) (*Recorder, error) {
	fn, ok := s.Entries[stepName]
	if !ok {
		return nil, fmt.Errorf("the library has no function %s", stepName)
	}
	step, err := s.Func(fn)
	if err != nil {
		return nil, err
	}
	r := &Recorder{Source: s, State: s.Canonical(step.Types[step.Params()[0]]), step: fn, keys: s.Loops[fn], keyNames: keyNames, run: dryRun{source: s}}
	r.tracer.memory = memory{writer: &writer{dryRun: &r.run}, checked: check, stable: stableVariables(step)}
	return r, nil
}

// stableVariables reports, for each of a loop's variables, whether its step function only ever loads it.
func stableVariables(step *core.Func) []bool {
	state := step.Params()[0]
	stable := slices.Repeat([]bool{true}, step.Types[state].Elem().NumFields())
	fields := map[core.Value]int{}
	for b := range step.Blocks {
		for _, in := range step.Blocks[b].Instrs {
			if in.Op == op.Field && in.Args[0] == state {
				fields[in.Results[0]] = int(in.Imm)
			}
		}
	}
	escape := func(values []core.Value) {
		for _, v := range values {
			if i, ok := fields[v]; ok {
				stable[i] = false
			} else if v == state {
				clear(stable)
			}
		}
	}
	for b := range step.Blocks {
		block := &step.Blocks[b]
		for _, in := range block.Instrs {
			if in.Op != op.Load && (in.Op != op.Field || in.Args[0] != state) {
				escape(in.Args)
			}
		}
		escape(block.End.Args)
		for _, e := range block.End.Edges {
			escape(e.Args)
		}
	}
	return stable
}

// A BrokenPromise says that something has changed which the VM's source promised would not.
type BrokenPromise struct {
	Name string
	Pos  core.Position // where it was read
}

func (e *BrokenPromise) Error() string {
	return fmt.Sprintf("%v: broken promise: %s has changed since compiled code first saw it", e.Pos, e.Name)
}

// Iteration adds to a node's tree what the iteration that is about to run will do. It returns
// the last segment of that trace, or nil if the iteration will panic. The error is a *BrokenPromise.
func (r *Recorder) Iteration(n *Node, state unsafe.Pointer) (*Segment, error) {
	return r.record(n, &n.Tree, state, func(t *tracer, s value) {
		r.assumeKeys(s)
		if code := t.decide(t.follow(r.step, [][]value{{s}})[0][0]).Bits; code != 0 {
			t.last().Outcome, t.last().Code = Leave, int(code)
			return
		}
		r.decideKeys(s)
	})
}

// Arrival adds to a node's other tree where Go has got to by carrying out its iteration.
func (r *Recorder) Arrival(n *Node, state unsafe.Pointer) (*Segment, error) {
	return r.record(n, &n.After, state, func(_ *tracer, s value) { r.decideKeys(s) })
}

// Release lets go of all that the last dry run saw.
func (r *Recorder) Release() {
	r.run.release()
	t := &r.tracer
	t.frames, t.fields, t.runs, t.segments, t.ops, t.room = nil, nil, nil, nil, nil, room{}
}

func (r *Recorder) record(n *Node, root **Segment, state unsafe.Pointer, follow func(*tracer, value)) (*Segment, error) {
	if r.tracer.checked && n.profile.promised == nil {
		n.profile.promised = map[unsafe.Pointer]Words{}
	}
	r.run.promised = n.profile.promised
	end, known := r.replay(*root, state, 1)
	if !known && r.run.broken == nil {
		end = n.insert(root, r.trace(state, follow))
		r.replay(*root, state, 0)
	}
	if o := r.run.broken; o != nil {
		r.run.broken = nil
		return nil, &BrokenPromise{o.Name, r.Source.Position(o.Pos)}
	}
	if end != nil && end.Outcome == Continue && end.Next == nil {
		end.Next = n.successor(end.Key)
	}
	return end, nil
}

// replay follows a tree, which is much quicker than following Core, taking samples and adding count to its segments.
// It reports false if the tree lacks the case that is needed.
func (r *Recorder) replay(s *Segment, state unsafe.Pointer, count int) (end *Segment, known bool) {
	r.run.start(state, true)
	for s != nil {
		s.Count += count
		if !r.run.run(s.Ops) {
			return nil, true
		}
		if s.Outcome > ByType {
			return s, true
		}
		x := &r.run.values[s.Subject]
		i := 0
		for i < len(s.Cases) && !s.Cases[i].matches(s.Outcome, &x.Words) {
			i++
		}
		if i < len(s.Cases) {
			s = s.Cases[i]
			continue
		}
		if other := s.Otherwise; other != nil {
			// The value may be a new one that can be traced. Trying takes long, so try ever more rarely.
			other.Count += count
			return other, s.full || other.Count&(other.Count-1) != 0
		}
		break
	}
	return nil, false
}

// matches reports whether s is the case of a decision for the value x.
func (s *Segment) matches(decision Outcome, x *Words) bool {
	switch {
	case decision == ByValue:
		return s.Value == *x
	case s.Concrete == nil:
		return x.Bits == 0
	}
	return x.Bits == s.Concrete.Word
}

// trace returns the segments of a new trace, or nil if the run would panic.
func (r *Recorder) trace(state unsafe.Pointer, follow func(*tracer, value)) (segments []*Segment) {
	t := &r.tracer
	r.run.start(state, false)
	t.writer.start()
	t.fields, t.runs, t.inlined, t.steps, t.pos = t.fields[:0], nil, 0, 0, 0
	defer func() {
		t.last().Pos, t.last().Inlined, segments = t.pos, t.inlined, t.segments
		switch early := recover().(type) {
		case nil:
		case stop:
			t.last().Outcome, t.last().Reason = Delegate, early.reason
			if early.failed {
				segments = nil
			}
		default:
			panic(early)
		}
	}()
	follow(t, t.emit(Op{Op: State, Type: r.State}))
	return nil
}

// Work returns the number of operations in the last dry run.
func (r *Recorder) Work() int { return len(r.run.values) }

// assumeKeys makes the keys constants. The tree is that of their present values, so this needs no decision.
func (r *Recorder) assumeKeys(s value) {
	t := &r.tracer
	for i, x := range t.keys(r.keys, s) {
		switch {
		case x.ref == constant:
		case x.typ.Kind() == op.Slice:
			t.decide(x) // The key does not hold the capacity.
		default:
			t.emit(Op{Op: Assume, Value: x.Words}, x)
			t.facts[x.ref].known = true
		}
		t.markCode(x, "the key "+r.keyNames[min(i, len(r.keyNames)-1)])
	}
}

// decideKeys ends the trace with the keys of the next iteration.
func (r *Recorder) decideKeys(s value) {
	t := &r.tracer
	first := len(t.segments) - 1
	keys := t.keys(r.keys, s)
	for _, x := range keys {
		t.decide(x)
	}
	for _, segment := range t.segments[first:] {
		segment.ofKey = true
	}
	t.last().Outcome, t.last().Key = Continue, keyOf(keys)
}
