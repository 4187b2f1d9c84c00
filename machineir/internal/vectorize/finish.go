package vectorize

import (
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A loop that tests its counter at the latch leaves in the middle of its last
// iteration, so to speak. The vector loops may perform that one too, if all that
// the code after the loop uses can be worked out from j and the reductions.

// finish counts the last iteration in, given the condition on which the latch goes round. It reports whether it could.
func (v *Vectorizer) finish(stays id) bool {
	c := *v.at(stays)
	ends := (v.countable(stays) || v.races(stays)) && v.closes(c.cond, c.args[0], c.args[1])
	if c.segment != 0 || !ends || v.source.LatchEnd().Kind != mir.Branch {
		return false
	}
	v.findEscapes()
	depth := v.flow.Loops()[v.loop].Depth
	for _, b := range v.source.Blocks {
		for _, list := range [...][]mir.Value{v.f.Blocks[b].Params, v.f.Blocks[b].Code} {
			for _, x := range list {
				if v.leastDepth[x] == 0 || v.leastDepth[x] > depth {
					continue
				}
				start, _, ok := v.parts(v.nodeOf[x])
				if (!ok || v.at(start).segment != 0) && v.reductionOf(x) < 0 {
					v.liveOut = v.liveOut[:0]
					return false
				}
				v.liveOut = append(v.liveOut, x)
			}
		}
	}
	v.finishes = stays
	v.trips = v.limitAlone(c.cond, v.earlier(c.args[0]), v.earlier(c.args[1])) // an iteration runs if the test held in the one before
	return true
}

// earlier returns what a counter was one iteration before.
func (v *Vectorizer) earlier(n id) id {
	_, stride, _ := v.parts(n)
	return v.binaryImm(mir.Sub, n, stride)
}

// reductionOf returns which of the reductions has x as its next value, or -1.
func (v *Vectorizer) reductionOf(x mir.Value) int {
	i := 0
	for _, r := range v.params {
		if !r.counts && r.next == x {
			return i
		} else if !r.counts {
			i++
		}
	}
	return -1
}

// findEscapes fills in leastDepth for the whole function, once. That must come before any change to it.
func (v *Vectorizer) findEscapes() {
	if len(v.leastDepth) > 0 {
		return
	}
	v.leastDepth = ssa.Zeroed(v.leastDepth, len(v.f.Instrs))
	loops := v.flow.Loops()
	note := func(values []mir.Value, user mir.BlockID) {
		for _, x := range values {
			home := v.f.Instrs[x].Block
			for l := v.flow.LoopOf(home); l != graph.None && !v.flow.InLoop(l, user); l = loops[l].Parent {
				if v.leastDepth[x] == 0 || loops[l].Depth < v.leastDepth[x] {
					v.leastDepth[x] = loops[l].Depth
				}
			}
		}
	}
	for _, b := range v.flow.Order() {
		block := &v.f.Blocks[b]
		for _, x := range block.Code {
			note(v.f.Instrs[x].Args, b)
		}
		note(block.End.Args, b)
		for _, e := range block.End.Edges {
			note(e.Args, e.To)
		}
	}
}

// emitFinish makes the latch's test for iteration j-1, and leaves the loop if that does.
func (v *Vectorizer) emitFinish(j mir.Value, reductions []mir.Value) {
	more := v.f.NewBlock()
	if v.givesUp() {
		v.test(mir.Ne, j, v.Const(mir.I64, 0), more)
	}
	before := func(n id) mir.Value {
		start, stride, _ := v.parts(n)
		return v.advanced(v.Plus(v.value(start, 0), -stride), stride, j)
	}
	c := v.at(v.finishes)
	v.test(c.cond.Not(), before(c.args[0]), before(c.args[1]), more)
	v.list = v.list[:0]
	for _, x := range v.liveOut {
		if i := v.reductionOf(x); i >= 0 {
			v.list = append(v.list, reductions[i])
		} else {
			v.list = append(v.list, before(v.nodeOf[x]))
		}
	}
	finished := v.blockFor(v.list)
	v.Jump(finished, v.list...)
	exit, twins := v.source.LatchEnd().Edges[1-v.source.Back.Index], v.f.Blocks[finished].Params
	v.list = append(v.list[:0], exit.Args...)
	for i, x := range v.list {
		if k := slices.Index(v.liveOut, x); k >= 0 {
			v.list[i] = twins[k]
		}
	}
	for k, x := range v.liveOut {
		v.e.Twin(x, twins[k])
	}
	v.Block = finished
	v.Jump(exit.To, v.list...)
	v.Block = more
}
