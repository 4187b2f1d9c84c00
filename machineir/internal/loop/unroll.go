package loop

import (
	"fmt"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxUnrolledTrips = 32  // as many bytes as an AVX2 vector has: a longer loop is left for the vectorizer
	maxUnrolledSize  = 400 // in all copies; at 1,500, loops that would have been vectorized, such as a JPEG transform's, lose a third

	// A loop that walks a constant table loses those loads, and what they decide. The rounds of
	// a hash are such a loop: they number at most 80, and what is left of this many instructions fits a cache of decoded ones.
	maxTableTrips = 80
	maxTableSize  = 6000
	maxTableBody  = 256 // a larger body has too little to gain: Keccak's, of 635 instructions, loses a quarter
)

// Unroll replaces small inner loops that run a few times with that many copies of their bodies.
func Unroll(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	for l := range e.EachLoop() {
		if !l.Inner || l.Settled {
			continue
		}
		mostTrips, mostSize := maxUnrolledTrips, maxUnrolledSize
		if l.Size() <= maxTableBody && readsTable(e, l) {
			mostTrips, mostSize = maxTableTrips, maxTableSize
		}
		trips, ok := l.Trips(mostTrips)
		if !ok || trips > 1 && (trips*l.Size() > mostSize || !budget.Spend((trips-1)*l.Size())) {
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

// readsTable reports whether a loop steps through constant data, and stores only to slots, so that it is no map for the vectorizer.
func readsTable(e *ssa.Editor, l *ssa.Loop) (reads bool) {
	for _, b := range l.Blocks {
		for _, v := range e.F.Blocks[b].Code {
			switch in := e.Instr(v); {
			case in.Op.Info().Form == mir.Stores && in.View.Kind() != mir.SlotView:
				return false
			case in.Op.Info().Form == mir.Loads && in.View.Kind() == mir.DataView:
				by, _ := l.Stride(in.Args[0])
				reads = reads || by != 0
			}
		}
	}
	return reads
}
