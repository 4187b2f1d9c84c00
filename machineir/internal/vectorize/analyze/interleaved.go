package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// Records that are too large for a lane are interleaved accesses. Their fields of 4 or 8 bytes are
// taken in chunks of 16 bytes, and the chunks of consecutive records are transposed:
//
//	x0 y0 z0 w0         x0 x1 x2 x3
//	x1 y1 z1 w1   <=>   y0 y1 y2 y3
//	x2 y2 z2 w2         z0 z1 z2 z3
//	x3 y3 z3 w3         w0 w1 w2 w3
//
// Smaller fields are first joined to words of 4 bytes, as those of a small record are joined to a lane.
// A load may leave fields of its chunk unused, but a store must have them all.
//
// Records of two words would fit a lane, but then a vector would hold only half as many words as it can. So they
// may be paired instead: a chunk is then two records, and two vectors of chunks give x0 x1 x2 x3 and y0 y1 y2 y3.

// maxRecord is the size of two cache lines. In larger records a loop waits for memory, and a chunk may touch a further line.
const maxRecord = 128

// canInterleave reports whether a field is one of such a record.
func canInterleave(a *plan.Access) bool {
	return plan.Chunk <= a.Stride && a.Stride <= maxRecord
}

// chunkLoads gives each interleaved load its chunk. It reports whether one reaches past the last field that is loaded.
func chunkLoads(loads []plan.Access) (overreads bool) {
	var order []*plan.Access
	for i := range loads {
		if loads[i].Interleaved() {
			order = append(order, &loads[i])
		}
	}
	slices.SortStableFunc(order, func(a, b *plan.Access) int { return int(a.Offset - b.Offset) })
	for i, a := range order {
		for _, first := range order[:i] {
			if within := a.Offset - first.Offset; a.SameRecords(first) && first.Column == 0 && within < a.ChunkSize() && within%a.Size == 0 {
				a.Column = within / a.Size
			}
		}
		ends := func(b *plan.Access) bool {
			return b.Base == a.Base && b.Stride == a.Stride && b.Offset+b.Size >= a.Offset+a.ChunkSize()
		}
		overreads = overreads || a.Column == 0 && !slices.ContainsFunc(order, ends)
	}
	return overreads
}

// joinWord returns the store of the word that starts at a smaller field, as a field that is yet to be joined to a chunk.
func (m *accesses) joinWord(first plan.Access) plan.Access {
	word := m.joinRecord(first)
	if word.HasGaps() {
		m.g.Refuse(refusal.Scattered)
	}
	word.Fields, word.FieldSize = 0, 0
	return word
}

// joinChunk returns the store of the chunk that starts at a field, and leaves the stores of its fields standing for none.
func (m *accesses) joinChunk(first plan.Access) plan.Access {
	chunk, stores := first, m.plan.Stores
	chunk.FieldSize, chunk.Size, chunk.Stored, chunk.Node = first.Size, first.ChunkSize(), 0, expr.None
	for column := range chunk.Size / first.Size {
		i := slices.IndexFunc(stores, func(s plan.Access) bool {
			return isUnjoined(&s) && s.SameRecords(&first) && s.Offset == first.Offset+column*first.Size
		})
		if i < 0 || stores[i].Mask != expr.Always {
			m.g.Refuse(refusal.Scattered)
			break
		}
		field := stores[i].Node
		if t := m.g.At(field).Type; t.IsFloat() {
			field = m.g.Convert(mir.Bitcast, t.AsInt(), field)
		}
		chunk.Vectors[column], chunk.Stored, stores[i].Stored = field, chunk.Stored|stores[i].Stored, 0
	}
	return chunk
}
