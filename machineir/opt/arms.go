package opt

// Two arms that make the same checks and then store to the same place differ
// only in values, so if-conversion can take them too.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxSharedArmSize = 16

// sharedEffects pairs up the checks and stores of two arms, or returns nothing if they differ or the loop passes are still to come.
func (o *optimizer) sharedEffects(yes, no mir.BlockID) (pairs [][2]mir.Value) {
	if o.phase != finishing || yes == ssa.None || no == ssa.None {
		return nil
	}
	acts := func(v mir.Value) bool { return o.Instr(v).Op.Is(mir.Acts) }
	a, b := o.F.Blocks[yes].Code, o.F.Blocks[no].Code
	for len(a) <= maxSharedArmSize && len(b) <= maxSharedArmSize {
		i, j := slices.IndexFunc(a, acts), slices.IndexFunc(b, acts)
		if i < 0 && j < 0 {
			return pairs
		}
		if i < 0 || j < 0 || !o.sameEffect(o.Instr(a[i]), o.Instr(b[j])) {
			break
		}
		pairs, a, b = append(pairs, [2]mir.Value{a[i], b[j]}), a[i+1:], b[j+1:]
	}
	return nil
}

func (o *optimizer) sameEffect(a, b *mir.Instr) bool {
	if a.Op != b.Op || a.Imm != b.Imm || a.Cond != b.Cond || a.Memory != b.Memory {
		return false
	}
	if a.Op.Info().Form == mir.Stores {
		t := o.F.Type(a.Args[1])
		return t == o.F.Type(b.Args[1]) && !t.IsVector() && o.sameValue(a.Args[0], b.Args[0], 0)
	}
	return a.Op == mir.Check && o.sameValue(a.Args[0], b.Args[0], 0) && o.sameValue(a.Args[1], b.Args[1], 0)
}

// sameValue reports whether two values are computed alike, which value numbering does not see across arms.
func (o *optimizer) sameValue(x, y mir.Value, depth int) bool {
	a, b := o.Instr(x), o.Instr(y)
	return x == y || depth < 5 && a.Op.Is(mir.Pure) && a.Op == b.Op && a.Type == b.Type && a.Cond == b.Cond && a.Imm == b.Imm &&
		slices.EqualFunc(a.Args, b.Args, func(x, y mir.Value) bool { return o.sameValue(x, y, depth+1) })
}

// emitShared emits one effect for a pair, of which the first is that of the arm where r holds.
// A check that fails finds out which arm it was in, so that the trap has that position.
func (o *optimizer) emitShared(r relation, pair [2]mir.Value) {
	a, b := *o.Instr(pair[0]), *o.Instr(pair[1])
	if a.Op != mir.Check {
		o.Emit(a, a.Args[0], o.Select(r.cond, r.x, r.y, a.Args[1], b.Args[1]))
		return
	}
	passed, failed, pos := o.NewBlockLike(o.Block), o.F.NewBlock(), o.Pos
	o.Branch(a.Cond, a.Args[0], a.Args[1], o.Edge(passed), o.Edge(failed))
	var raises [2]mir.Edge
	for i, in := range [2]mir.Instr{a, b} {
		o.Block, o.Pos = o.F.NewBlock(), in.Pos
		o.End(mir.End{Kind: mir.Raise, Imm: in.Imm})
		raises[i].To, o.F.Blocks[o.Block].Cold = o.Block, true
	}
	o.Block, o.Pos, o.F.Blocks[failed].Cold = failed, pos, true
	o.Branch(r.cond, r.x, r.y, raises[0], raises[1])
	o.Block, o.sweeper.entries = passed, ssa.Extended(o.sweeper.entries, len(o.F.Blocks))
}
