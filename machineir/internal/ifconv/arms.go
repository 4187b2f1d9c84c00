package ifconv

// Two arms that make the same checks and then store to the same place differ
// only in values, so if-conversion can take them too.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxSharedArmSize spares the comparison of arms that would be too dear to convert in any case.
const maxSharedArmSize = 16

// sharedEffects pairs up the checks and stores of two arms, or returns nothing if they differ.
func sharedEffects(e *ssa.Editor, yes, no mir.BlockID) (pairs [][2]mir.Value) {
	if yes == ssa.None || no == ssa.None {
		return nil
	}
	acts := func(v mir.Value) bool { return e.Instr(v).Op.Is(mir.Acts) }
	a, b := e.F.Blocks[yes].Code, e.F.Blocks[no].Code
	for len(a) <= maxSharedArmSize && len(b) <= maxSharedArmSize {
		i, j := slices.IndexFunc(a, acts), slices.IndexFunc(b, acts)
		if i < 0 && j < 0 {
			return pairs
		}
		if i < 0 || j < 0 || !sameEffect(e, e.Instr(a[i]), e.Instr(b[j])) {
			break
		}
		pairs, a, b = append(pairs, [2]mir.Value{a[i], b[j]}), a[i+1:], b[j+1:]
	}
	return nil
}

func sameEffect(e *ssa.Editor, a, b *mir.Instr) bool {
	if a.Op != b.Op || a.Imm != b.Imm || a.Cond != b.Cond || a.Memory != b.Memory {
		return false
	}
	if a.Op.Info().Form == mir.Stores {
		t := e.F.Type(a.Args[1])
		return t == e.F.Type(b.Args[1]) && !t.IsVector() && sameValue(e, a.Args[0], b.Args[0], 0)
	}
	return a.Op == mir.Check && sameValue(e, a.Args[0], b.Args[0], 0) && sameValue(e, a.Args[1], b.Args[1], 0)
}

// sameValue reports whether two values are computed alike, which value numbering does not see across arms.
func sameValue(e *ssa.Editor, x, y mir.Value, depth int) bool {
	a, b := e.Instr(x), e.Instr(y)
	return x == y || depth < 5 && a.Op.Is(mir.Pure) && a.Op == b.Op && a.Type == b.Type && a.Cond == b.Cond && a.Imm == b.Imm &&
		slices.EqualFunc(a.Args, b.Args, func(x, y mir.Value) bool { return sameValue(e, x, y, depth+1) })
}

// emitShared emits one effect for a pair, of which the first is that of the arm where r holds.
// A check that fails finds out which arm it was in, so that the trap has that position.
func emitShared(e *ssa.Editor, r facts.Relation, pair [2]mir.Value) {
	a, b := *e.Instr(pair[0]), *e.Instr(pair[1])
	if a.Op != mir.Check {
		e.Emit(a, a.Args[0], e.Select(r.Cond, r.X, r.Y, a.Args[1], b.Args[1]))
		return
	}
	passed, failed, pos := e.NewBlockLike(e.Block), e.F.NewBlock(), e.Pos
	e.Branch(a.Cond, a.Args[0], a.Args[1], e.Edge(passed), e.Edge(failed))
	var raises [2]mir.Edge
	for i, in := range [2]mir.Instr{a, b} {
		e.Block, e.Pos = e.F.NewBlock(), in.Pos
		e.Fail(e.Program, in)
		raises[i].To, e.F.Blocks[e.Block].Cold = e.Block, true
	}
	e.Block, e.Pos, e.F.Blocks[failed].Cold = failed, pos, true
	e.Branch(r.Cond, r.X, r.Y, raises[0], raises[1])
	e.Block = passed
}
