package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// If a record has n fields in a chunk, then vector r of the n holds the chunks r, r+n, r+2n and so on.

// loadChunks writes a Chunks node. Each group of 16 bytes is blended in from a load of a whole vector, placed so that the chunk
// falls on that group. Those loads lie between the first chunk and the last, as the chunks are further apart than the groups.
func (v *values) loadChunks(x *expr.Node, t mir.Type, part int) (chunks mir.Value) {
	b := v.b
	a, row := v.plan.ChunksOf(x)
	at, offset := v.address(a, part)
	for group := range int64(t.Size() / plan.Chunk) {
		from := offset + (row+group*a.ChunkSize()/a.Size)*a.ChunkStride() - group*plan.Chunk
		load := b.Emit(mir.Instr{Op: mir.Load, Type: t, Imm: from, Memory: a.Memory, View: a.View}, at)
		if group > 0 {
			earlier := b.pattern(t, func(i int) int { return int(int64(i)*a.Size-group*plan.Chunk) >> 31 })
			load = b.blend(earlier, chunks, load)
		}
		chunks = load
	}
	return chunks
}

func (v *values) storeChunks(s *plan.Access, part int) {
	b, n := v.b, s.Size/s.FieldSize
	at, offset := v.address(s, part)
	var store func(x mir.Value, chunk int64)
	store = func(x mir.Value, chunk int64) {
		t := b.F.Type(x)
		if t.Size() == plan.Chunk {
			b.Emit(mir.Instr{Op: mir.Store, Imm: offset + chunk*s.ChunkStride(), View: s.View}, at, x)
			return
		}
		for half := range int64(2) {
			store(b.Emit(mir.Instr{Op: mir.Half, Type: mir.VectorOf(t.Lane(), t.Lanes()/2), Imm: half}, x), chunk+half*n*int64(t.Size()/2/plan.Chunk))
		}
	}
	for row := range n {
		store(v.value(s.Vectors[row], part), row)
	}
}
