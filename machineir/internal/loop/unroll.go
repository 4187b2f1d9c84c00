package loop

import (
	"fmt"

	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxUnrolledTrips = 32  // as many bytes as an AVX2 vector has: a longer loop is left for the vectorizer
	maxUnrolledSize  = 400 // in all copies; at 1,500, loops that would have been vectorized, such as a JPEG transform's, lose a third
)

// Unroll replaces small inner loops that run a few times with that many copies of their bodies.
func Unroll(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	for l := range e.EachLoop() {
		if !l.Inner || l.Settled {
			continue
		}
		trips, ok := l.Trips(maxUnrolledTrips)
		if !ok || trips > 1 && (trips*l.Size() > maxUnrolledSize || !budget.Spend((trips-1)*l.Size())) {
			continue
		}
		into := ssa.EdgeRef{From: l.Preheader}
		for range trips - 1 {
			header := e.Clone(l.Blocks...)
			e.EdgeAt(into).To, into = header, ssa.EdgeRef{From: e.BlockCopy(l.Back.From)}
			ssa.JumpAlong(&e.F.Blocks[into.From].End, int(l.Back.Index))
		}
		e.EdgeAt(into).To, changed = l.Header, true
		ssa.JumpAlong(l.LatchEnd(), int(1-l.Back.Index))
		e.Note(l, fmt.Sprintf("unrolled fully: %d iterations", trips))
	}
	return changed
}
