package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// One shuffle looks up a row of 16 entries, and gives zero for a negative index. So with the rows r0, r1 and r2,
//
//	r0[x] ^ (r0^r1)[x-16] ^ (r1^r2)[x-32]
//
// is entry x: the terms after its own row are zero, and those up to it cancel but for that row. A row that
// repeats the one before needs no term. An index has only seven bits beside its sign, so each half of 256 entries is done alone.

// lookup replaces each byte of a vector with its entry in a table.
func (b *builder) lookup(entries string, x mir.Value) mir.Value {
	const half = expr.MaxTable / 2
	index := b.Cast(x, mir.I8)
	t := b.F.Type(index)
	var found [2]mir.Value
	for at, change := range expr.Rows(entries) {
		within := index
		if at > 0 {
			within = b.OpImm(mir.Sub, index, int64(at))
		}
		term := b.Op(mir.Lookup, b.pattern(t, func(i int) int { return int(change[i%len(change)]) }), within)
		if sofar := found[at/half]; sofar != mir.NoValue {
			term = b.Op(mir.Xor, sofar, term)
		}
		found[at/half] = term
	}
	if len(entries) > half {
		found[0] = b.blend(b.Emit(mir.Instr{Op: mir.Mask, Type: t, Cond: mir.Lt}, index, b.Const(t, 0)), found[1], found[0])
	}
	return b.Cast(found[0], b.F.Type(x).Lane())
}
