package loop

import (
	"fmt"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxUnrolledTrips = 32
	maxUnrolledSize  = 400
	minVectorTrips   = 8
)

// Unroll replaces small inner loops that run a few times with that many copies of their bodies.
func Unroll(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	for l := range e.EachLoop() {
		if !l.Inner || l.Settled {
			continue
		}
		trips, ok := l.Trips(maxUnrolledTrips)
		if !ok || trips > 1 && (trips*l.Size() > maxUnrolledSize || suitsVectors(e, l, trips) || !budget.Spend((trips-1)*l.Size())) {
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

// suitsVectors reports whether a loop is long enough for vectors and fills consecutive memory that is not a slot.
func suitsVectors(e *ssa.Editor, l *ssa.Loop, trips int) bool {
	if e.Features.VectorBytes == 0 || trips < minVectorTrips {
		return false
	}
	for _, b := range l.Blocks {
		for _, v := range e.F.Blocks[b].Code {
			if in := e.Instr(v); in.Op.Info().Form == mir.Stores && in.View.Kind() != mir.SlotView {
				if by, _ := l.Stride(in.Args[0]); by == int64(e.F.AccessSize(in)) {
					return true
				}
			}
		}
	}
	return false
}
