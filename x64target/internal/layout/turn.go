package layout

import (
	"slices"

	"github.com/residua/residua/machineir"
)

const (
	// A loop is turned if its last block goes round in at least this share of the iterations.
	turnShare = 0.3
	// Turning a loop moves all that is inside it, so in deep nests only the innermost are turned.
	maxTurnDepth = 8
)

// turnLoops derives Placed from Order. Where a loop's body has a seam that control
// never falls across, the part after it moves ahead of the header. The back edge
// then falls through, which saves a taken jump in each iteration.
func (l *Layout) turnLoops() {
	l.Placed = append(l.Placed[:0], l.Order...)
	for i, loop := range l.Flow.Loops() {
		span := l.Loops[i]
		body := l.Placed[span.From:span.To]
		last := body[len(body)-1]
		if !loop.Inner && loop.Depth > maxTurnDepth || l.Blocks[last].Share < turnShare || !l.mayFall(last, loop.Header) {
			continue
		}
		for seam := len(body) - 1; seam > 0 && l.Blocks[body[seam]].Loop == int32(i); seam-- {
			if !l.mayFall(body[seam-1], body[seam]) {
				slices.Reverse(body[:seam])
				slices.Reverse(body[seam:])
				slices.Reverse(body)
				break
			}
		}
	}
	for i, b := range l.Placed {
		l.Blocks[b].Place = int32(i)
	}
}

func (l *Layout) mayFall(from, to machineir.BlockID) bool {
	succs := l.Flow.Succs(from)
	return len(succs) <= 2 && slices.Contains(succs, to)
}
