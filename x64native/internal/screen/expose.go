package screen

// Go may reach the original of a static value through a map, channel, function or interface that the program hands on.
// Looking into those is impossible, or else unsafe, since a map may be guarded by a lock that we do not know. So
// such a call is judged by its effect: the originals must hold the same bytes at its end as at its start.

import (
	"errors"
	"hash/maphash"
	"slices"
)

var errExposed = errors.New("its original was changed during a call that gave Go a map, channel, function or interface, and the program worked on a copy: pass it at run time")

// findExposed wants every view of a static value, if an opaque value may come from Go and go back to it.
func (b *planner) findExposed(static, dynamic []*place) {
	if !b.givesOpaque || !slices.ContainsFunc(dynamic, func(p *place) bool { return isLost(p.typ) }) {
		return
	}
	for _, p := range static {
		if p.visitsMemory() {
			p.wanted, b.screen.exposes = p.wanted|exposedMemory, true
		}
	}
	b.screen.seed = maphash.MakeSeed()
}

// findUnscreened refuses a static value whose pointers the program may compare with those that a method or function value returns.
func (b *planner) findUnscreened() (losses []Loss) {
	var roots []*place
	for _, r := range b.unscreened {
		roots = append(roots, b.of(r.typ, r.class))
	}
	isCompared := func(p *place) bool { return p.visitsMemory() && p.elem.all&compared != 0 }
	results := slices.DeleteFunc(reachable(roots, (*place).nextInGo), func(p *place) bool { return !isCompared(p) })
	mayMeet := func(s *place) bool {
		return isCompared(s) && slices.ContainsFunc(results, func(r *place) bool { return shapeBehind(s.typ).mayOverlap(shapeBehind(r.typ)) })
	}
	for _, s := range b.statics {
		if len(results) > 0 && slices.ContainsFunc(reachable([]*place{s.place}, (*place).next), mayMeet) {
			err := errors.New("the program may compare pointers to it with those that a method or function value of Go's returns, but works on a copy: pass it at run time")
			losses = append(losses, Loss{Refusal{s.Path, err}, tested})
		}
	}
	return losses
}

// Exposes reports whether each call needs an [Exposure].
func (s *Screen) Exposes() bool { return s.exposes }

// An Exposure is the state of the originals at the start of a call.
type Exposure struct {
	w    *walker
	seed maphash.Seed
}

// Expose comes before a call that Check has passed.
func (s *Screen) Expose(args []uint64) Exposure {
	w := walkers.Get().(*walker)
	w.found = append(w.found, s.exposed...)
	for _, f := range s.fields {
		v, ok := f.locate(args)
		if ok && isEmpty(f.place.typ, v) {
			w.found = append(w.found, f.exposed...)
		} else if ok {
			w.walk(f.place, v, exposedMemory, func(view *place, r run) { w.found = append(w.found, newExtent(view.elem, r, f.path)) })
		}
	}
	for i := range w.found {
		w.found[i].digest = w.found[i].hash(s.seed)
	}
	return Exposure{w, s.seed}
}

// Close comes after the call, and returns nil if its outcome stands.
func (x Exposure) Close() (refusal *Refusal) {
	if i := slices.IndexFunc(x.w.found, func(e extent) bool { return e.hash(x.seed) != e.digest }); i >= 0 {
		refusal = &Refusal{x.w.found[i].path, errExposed}
	}
	x.w.release()
	return refusal
}

func (e *extent) hash(seed maphash.Seed) uint64 {
	return maphash.Bytes(seed, value{at: e.first}.bytes(e.end-e.start()))
}
