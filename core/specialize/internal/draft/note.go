package draft

// This file records what a path sees on its way, for the limits on growth, for computed jumps and for the report.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// Tick counts the work of one instruction.
func (p *Path) Tick() {
	p.meter.Spend(budget.WorkUnits, 1)
	if p.Nest != p.charged {
		p.ChargeWork()
	}
}

// ChargeInstr counts a drafted instruction against the members that the path is in,
// unless an earlier evaluation of the version drafted as many.
func (p *Path) ChargeInstr() {
	p.drafted++
	if p.First || p.drafted > p.Current.drafted {
		p.Nest.ChargeInstr()
	}
	p.Current.drafted = max(p.Current.drafted, p.drafted)
}

// ChargeWork counts the work since it last did so against the members that the path was in.
func (p *Path) ChargeWork() {
	work := p.meter.Used(budget.WorkUnits)
	if p.First {
		p.charged.ChargeWork(int(work - p.chargedWork))
	}
	p.charged, p.chargedWork = p.Nest, work
}

// NoteDecision notes that control has been decided by a datum, which an operand of the running function came from.
func (p *Path) NoteDecision(origin int32, operand core.Value) {
	if origin != 0 && origin != p.lastOrigin {
		p.consume(origin, p.MarksOf(operand)&analysis.Opcode != 0)
	}
}

// NoteLookup counts an index into one of the program's own tables as an opcode, if what it selects decides
// a dispatch. A table of handlers has too few entries to make a whole guest program productive.
func (p *Path) NoteLookup(in *core.Instr, table *partial.Object, index *partial.Value) {
	if index.Origin != 0 && table.Kind == partial.ConstantData && table.Image < p.Space.Pool.Statics.Own &&
		p.MarksOf(in.Results[0])&(analysis.Opcode|analysis.Fetch) != 0 {
		p.consume(index.Origin, true)
	}
}

func (p *Path) consume(origin int32, isOpcode bool) {
	p.lastOrigin = origin
	if iter := p.Interpreter(); isOpcode && iter != nil {
		iter.Decoded = true
	}
	dispatched := p.Nest.Consume(origin, isOpcode)
	if dispatched {
		p.meter.Reward(origin)
	}
}

// Interpreter returns the iteration of the innermost interpreter's loop, or nil.
func (p *Path) Interpreter() *Version { return p.Enclosing().Interpreter() }

// NoteSavedAddress notes that n, a constant computed from a program counter, has been stored outside the key cells.
func (p *Path) NoteSavedAddress(n *partial.Value) {
	iter, index := p.Interpreter(), int(n.Counter-1)
	if iter == nil || iter.Member == nil || index >= len(iter.Member.Keys) || iter.Member.Keys[index] == nil || iter.Loop.Jumps.Tier != Likely {
		return
	}
	keys := make([]*partial.Value, len(iter.Member.Keys))
	p.buffer = p.buffer[:0]
	for i, k := range iter.Loop.Keys {
		if i == index {
			keys[i] = partial.Scalar(k.Type, k.Type.Kind().Wrap(n.Bits))
		} else if k.IsCounter || k.IsTable() {
			keys[i] = iter.Member.Keys[i]
		}
		p.buffer.Value(keys[i])
	}
	if j := &iter.Loop.Jumps; !j.seen[string(p.buffer)] && iter.Loop.Keys[index].Type.Kind().IsInt() {
		if j.seen == nil {
			j.seen = map[string]bool{}
		}
		j.seen[string(p.buffer)] = true
		j.Saved = append(j.Saved, SavedAddress{keys, index})
		j.changed()
	}
}

// NoteFetch notes that an opcode is read at run time, at an index of so many static elements.
func (p *Path) NoteFetch(index *partial.Value, length int64) {
	p.Current.Fetches = true
	iter := p.Interpreter()
	if iter == nil || iter.Loop.Jumps.Tier != Generic {
		return
	}
	complete := iter.Loop.Jumps.Faster
	region := Region{codeBase(index), length}
	if j := &complete.Jumps; !slices.Contains(j.Regions, region) {
		j.Regions = append(j.Regions, region)
		j.changed()
		if region.Base != 0 {
			j.Faster.Jumps.mapped = true
			j.Faster.Jumps.changed()
		}
	}
}

// maxLookAround is how far from the program counter an interpreter may read a part of its instruction.
const maxLookAround = 16

// codeBase returns the program counter at which an index that is computed from it is zero: 0x8000 for pc-0x8000.
func codeBase(n *partial.Value) (base int64) {
	for n.Form == partial.Result && n.Type.Kind().IsInt() {
		if args := n.Def.Args; n.Def.Op == op.Add && args[1].Form == partial.Constant {
			base = int64(n.Type.Kind().Wrap(uint64(base) - args[1].Bits))
		} else if n.Def.Op != op.Convert {
			break
		}
		n = n.Def.Args[0]
	}
	if base <= maxLookAround || base >= int64(n.Type.Kind().Wrap(^uint64(maxLookAround))) && !n.Type.Kind().IsSigned() && n.Type.Size() < 8 {
		return 0
	}
	return base
}

// NoteDynamicIndex notes an access to static data or scratch whose operands are not all static.
func (p *Path) NoteDynamicIndex(args []*partial.Value) {
	if iter := p.Interpreter(); iter != nil && iter.Loop.Jumps.Tier == Generic || p.Mem.Top != nil && !p.Mem.Top.Static() {
		return // This is the last resort of a computed jump, where nothing is meant to be static.
	}
	n := args[len(args)-1]
	for n.Form == partial.Result && (n.Def.Op == op.Field || n.Def.Op == op.Index) {
		n = n.Def.Args[len(n.Def.Args)-1]
	}
	if !n.Dynamic() {
		n = args[0]
	}
	name := "the index"
	if owner := args[0].Object(); owner.Name != "" {
		name += " into " + owner.Name
	}
	p.Current.Issues = append(p.Current.Issues, Issue{Name: name, Pos: p.Pos, Value: n})
}

// NoteJump notes a key that has to be switched on.
func (p *Path) NoteJump(inst *Loop, k *partial.Key, n *partial.Value, at partial.Location) {
	if inst.Jumps.Tier == Likely {
		p.Current.Issues = append(p.Current.Issues, Issue{k.Name, inst.Where.Pos, p.Fresh(n, at), inst.At})
	}
}
