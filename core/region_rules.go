package core

import (
	"errors"
	"fmt"
	"slices"
)

// applyRules looks at each use of memory, now that it is known what every view may point to.
func (r *regions) applyRules() error {
	var holdings []holding
	for _, u := range r.uses {
		var err error
		switch u.kind {
		case writing, writingView:
			err = r.checkWrite(u)
		case storing:
			holdings, err = r.checkStore(u, holdings)
		default:
			err = r.checkExit(u)
		}
		if err != nil {
			return errorAt(r.Program.place(r.f, u.pos), err)
		}
	}
	r.summary.prune()
	return r.checkIterations(holdings)
}

func (r *regions) checkWrite(u memoryUse) error {
	for _, l := range r.nodes[u.target].points {
		r.budget--
		if err := r.noteWrite(l, u); err != nil {
			return err
		}
	}
	return nil
}

// noteWrite adds to the summary that u may write at l.
func (r *regions) noteWrite(l location, u memoryUse) error {
	if l.object == constantData {
		return r.constantWritten(u)
	}
	if l.object.isScratch() {
		return nil
	}
	o := &r.summary.objects[l.object]
	if o.written != nil && (u.kind != writingView || o.viewStored != nil) {
		return nil
	}
	o.written, o.matters = u.origin, true
	if u.origin == nil {
		o.written = &origin{r.f, u.pos}
	}
	if u.kind == writingView {
		o.viewStored = o.written
	}
	r.summary.facts++
	return nil
}

// ErrConstantWrite is the cause of refusing a program in which a store may reach constant data.
var ErrConstantWrite = errors.New("constant data, which is read-only")

func (r *regions) constantWritten(u memoryUse) error {
	subject := "this may write to"
	if u.kind == storing {
		subject = "this leaves on the heap a writable view of"
	} else if u.origin != nil {
		subject = fmt.Sprintf("%s may write (at %v) to", u.callee, r.Program.place(u.origin.f, u.origin.pos))
	} else if u.callee != "" {
		subject = "the host function " + u.callee + " gets a writable view of"
	}
	return fmt.Errorf("%s %w; copy it into a local variable first", subject, ErrConstantWrite)
}

// local names a scratch object in a message.
func (r *regions) local(o object) string {
	v := r.scratch[^o].value
	if name := r.f.nameOf(v); name != "" {
		return "the local variable " + name
	}
	return "a local variable of type " + r.f.Types[v].elem.String()
}

// A holding says that an instruction may store a view of one scratch object in another.
type holding struct {
	holder, held object
	site
}

func (r *regions) checkStore(u memoryUse, holdings []holding) ([]holding, error) {
	s := r.summary
	for _, cell := range r.nodes[u.target].points {
		for _, to := range r.nodes[u.source].points {
			r.budget--
			switch {
			case r.budget < 0:
				return nil, nil
			case cell.object.isScratch() && to.object.isScratch():
				holdings = append(holdings, holding{cell.object, to.object, u.site})
			case cell.object.isScratch() || cell.object == constantData:
			case to.object.isScratch() && r.moveToHeap(to.object):
			case to.object.isScratch():
				return nil, fmt.Errorf("a pointer into %s is %s, which is still there after %s returns", r.local(to.object), r.destination(cell, u), r.f.Name)
			case to.object == heapMemory && cell.object == heapMemory:
			default:
				if cell.object == heapMemory && u.writable {
					if err := r.noteWrite(to, u); err != nil {
						return nil, err
					}
				}
				s.addStore(store{flow{cell.plus(u.offset), to}, u.writable})
			}
		}
	}
	return holdings, nil
}

func (s *summary) addStore(st store) {
	if s.known[st] {
		return
	}
	if s.known == nil {
		s.known = map[store]bool{}
	}
	s.known[st], s.stores, s.facts = true, append(s.stores, st), s.facts+1
	s.note(st.to.object)
}

// destination says in a message where a store leaves a view.
func (r *regions) destination(cell location, u memoryUse) string {
	switch {
	case cell.object != heapMemory:
		return "stored in memory reached through " + r.f.paramName(r.summary.objects[cell.object].param)
	case u.callee != "":
		return "kept by " + u.callee + " on the heap"
	}
	return "stored on the heap"
}

// checkExit checks a view that is still there when the function's frame is gone.
func (r *regions) checkExit(u memoryUse) error {
	for _, l := range r.nodes[u.source].points {
		switch s := r.summary; {
		case l.object.isScratch() && r.moveToHeap(l.object):
		case l.object.isScratch() && u.kind == passing:
			return fmt.Errorf("a pointer into %s is passed to %s in a tail call, which ends its life", r.local(l.object), u.callee)
		case l.object.isScratch():
			return fmt.Errorf("a pointer into %s is returned; allocate it on the heap, return a copy, or have the caller pass the memory in", r.local(l.object))
		case u.kind == returning && !slices.Contains(s.results[u.offset], l):
			s.results[u.offset], s.facts = append(s.results[u.offset], l), s.facts+1
			s.note(l.object)
		}
	}
	return nil
}

// checkIterations refuses a view that is still needed when its scratch instruction
// runs again. A value is in danger from that instruction if it points into the
// scratch itself, or into a holder that got a view in danger since it was last zeroed.
func (r *regions) checkIterations(holdings []holding) error {
	danger := r.dangers(holdings)
	if danger == nil {
		return nil
	}
	var live *Liveness
	for v, def := range r.f.definitions() {
		focused := false
		for _, n := range r.of(Value(v)) {
			for _, l := range r.nodes[n].points {
				for _, o := range danger[l.object] {
					again := r.scratch[^o]
					r.budget--
					if r.budget < 0 || !def.precedes(again.point, r.flow) {
						continue
					}
					if live == nil {
						live = NewLiveness(r.f, r.flow)
					}
					if !focused {
						focused, r.budget = true, r.budget-len(live.Focus(Value(v)))
					}
					if from, to := live.Span(again.block); from < int(again.index) && int(again.index) <= to && !r.moveToHeap(o) {
						return errorAt(r.Program.place(r.f, again.pos), fmt.Errorf(
							"a pointer into %s is kept in %s for a later iteration, which reuses its memory; declare it before the loop",
							r.local(o), r.f.describe(Value(v))))
					}
				}
			}
		}
	}
	return nil
}

// dangers returns, for each scratch object, those whose renewal may leave a view of it stale.
func (r *regions) dangers(holdings []holding) map[object][]object {
	if !slices.ContainsFunc(r.scratch, func(s scratchSite) bool { return s.block != 0 }) {
		return nil
	}
	cyclic := make([]bool, len(r.f.Blocks))
	for _, component := range r.flow.Components() {
		for _, b := range component.Nodes {
			cyclic[b] = component.Cyclic
		}
	}
	holders := map[object][]holding{}
	for _, h := range holdings {
		holders[h.held] = append(holders[h.held], h)
	}
	danger := map[object][]object{}
	for i, s := range r.scratch {
		if !cyclic[s.block] {
			continue
		}
		renewed := ^object(i)
		danger[renewed] = append(danger[renewed], renewed)
		for work := []object{renewed}; len(work) > 0 && r.budget >= 0; work = work[1:] {
			for _, h := range holders[work[0]] {
				if !slices.Contains(danger[h.holder], renewed) && r.leads(h.point, s.point, r.scratch[^h.holder].point) {
					danger[h.holder], work = append(danger[h.holder], renewed), append(work, h.holder)
				}
			}
		}
	}
	return danger
}

// leads reports whether a path from one point to another avoids a third. It searches backward.
func (r *regions) leads(from, to, avoid point) bool {
	if to.precedes(avoid, r.flow) && to.precedes(from, r.flow) {
		return true // The search would go round the whole loop, and assuming a path is safe.
	}
	seen := map[BlockID]bool{}
	for work := []point{to}; len(work) > 0; work = work[1:] {
		r.budget--
		at := work[0]
		blocked := avoid.block == at.block && avoid.index < at.index
		if from.block == at.block && from.index < at.index && (!blocked || avoid.index < from.index) {
			return true
		}
		for _, pred := range r.flow.Preds(at.block) {
			if !blocked && !seen[pred] {
				seen[pred], work = true, append(work, point{pred, huge})
			}
		}
	}
	return false
}
