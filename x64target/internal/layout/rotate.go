package layout

import (
	"slices"

	"github.com/residua/residua/machineir"
)

const (
	// A loop is rotated if its last block goes round in at least this share of the iterations.
	rotateShare = 0.3
	// Rotating a loop moves all that is inside it, so in deep nests only the innermost are rotated.
	maxRotateDepth = 8
)

// rotateLoops derives Placed from Order. Where a loop's body has two neighbouring blocks
// with no fall-through between them, the part from the second on moves ahead of the header.
// The back edge then falls through, which saves a taken jump in each iteration.
//
// For example, in a loop with the order header, a, b, where the header branches to a or b
// and both go back to it, a never falls into b. The blocks are placed as b, header, a.
func (l *Layout) rotateLoops() {
	l.Placed = append(l.Placed[:0], l.Order...)
	for i, loop := range l.Flow.Loops() {
		span := l.Loops[i]
		body := l.Placed[span.From:span.To]
		last := body[len(body)-1]
		if !loop.Inner && loop.Depth > maxRotateDepth || l.Blocks[last].Share < rotateShare || !l.mayFall(last, loop.Header) {
			continue
		}
		for split := len(body) - 1; split > 0 && l.Blocks[body[split]].Loop == int32(i); split-- {
			if !l.mayFall(body[split-1], body[split]) {
				slices.Reverse(body[:split])
				slices.Reverse(body[split:])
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
