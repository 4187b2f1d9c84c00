package draft

// This file appends instructions and transfers to the block that a path drafts.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// Position returns where the path is in the source.
func (p *Path) Position() partial.Position {
	at := partial.Position{Pos: p.Pos}
	if p.Iter != nil {
		at.Label = p.Iter.Label
	}
	if p.Caller != nil {
		at.Chain = p.Caller.chain
	}
	return at
}

// draft appends an instruction, with one result unless t is nil.
func (p *Path) draft(o op.Op, imm uint64, t *core.Type, keep bool, args ...*partial.Value) *partial.Instr {
	// One allocation serves an instruction with its usual operands and its result.
	type roomy struct {
		instr  partial.Instr
		values [3]*partial.Value
	}
	var room *roomy
	if t == nil {
		room = new(roomy)
	} else {
		both := new(struct {
			roomy
			result partial.Value
		})
		room = &both.roomy
		both.result = partial.Value{Type: t, Form: partial.Result, Def: &room.instr, Stamp: p.Current.Stamp}
		room.values[0], room.instr.Results = &both.result, room.values[:1:1]
	}
	in := &room.instr
	in.Op, in.Keep, in.Pos, in.Imm, in.Args = o, keep, p.Position(), imm, append(room.values[1:1], args...)
	p.Out.Instrs = append(p.Out.Instrs, in)
	p.Residual.HasEffects = p.Residual.HasEffects || keep
	if keep || o.Info().Ordered {
		p.LastStore = nil
	}
	return in
}

// DraftWrite drafts an allocation, a clear or a copy, whose first operand is a static view of scratch.
func (p *Path) DraftWrite(o op.Op, t *core.Type, args ...*partial.Value) {
	p.draft(o, 0, t, false, args...).Into = args[0].Place.Object
}

// DraftStore drafts a store to scratch. It takes the place of a recent one to the same cell that nothing can have read.
func (p *Path) DraftStore(obj *partial.Object, offset int64, value *partial.Value) {
	const lookBack = 8
	list := p.Out.Instrs
	for i := len(list) - 1; i >= max(len(list)-lookBack, 0); i-- {
		in := list[i]
		if in.Op == op.Store && in.Into == obj && in.Imm == uint64(offset) && in.Args[0].Type.Equal(value.Type) {
			copy(list[i:], list[i+1:])
			list[len(list)-1], in.Args[0], p.LastStore = in, value, nil
			return
		} else if in.Op.Info().Ordered && (in.Op != op.Store || in.Into == nil) {
			break
		}
	}
	p.draft(op.Store, uint64(offset), nil, false, value).Into = obj
}

// Emit drafts an instruction that counts as residual code, and returns its result.
func (p *Path) Emit(o op.Op, imm uint64, t *core.Type, keep bool, args ...*partial.Value) *partial.Value {
	p.ChargeInstr()
	if p.First {
		p.meter.Spend(budget.ResidualNodes, 1)
	}
	in := p.draft(o, imm, t, keep, args...)
	if t != nil {
		return in.Results[0]
	}
	return nil
}

// Pure emits an instruction that can neither trap nor write.
func (p *Path) Pure(o op.Op, imm uint64, t *core.Type, args ...*partial.Value) *partial.Value {
	return p.Emit(o, imm, t, false, args...)
}

// Last returns the instruction that was drafted last.
func (p *Path) Last() *partial.Instr { return p.Out.Instrs[len(p.Out.Instrs)-1] }

// Extract is part for any value.
func (p *Path) Extract(n *partial.Value, i int) *partial.Value {
	if !n.Dynamic() {
		return p.Space.Part(n, i)
	}
	o := op.Extract
	if n.Type.Kind() == op.Sum {
		o = op.Payload
	}
	return p.Pure(o, uint64(i), n.Type.Field(i).Type, n)
}

// With returns n with the part that path selects replaced.
func (p *Path) With(n *partial.Value, path []int, part *partial.Value) *partial.Value {
	if len(path) == 0 {
		return part
	}
	parts := make([]*partial.Value, n.Type.NumFields())
	for i := range parts {
		parts[i] = p.Extract(n, i)
	}
	parts[path[0]] = p.With(parts[path[0]], path[1:], part)
	return &partial.Value{Type: n.Type, Form: partial.Aggregate, Parts: parts}
}

// Receive returns the value of a call's result that has the given signature.
func (p *Path) Receive(call *partial.Instr, signature *partial.Value) *partial.Value {
	if signature.Compound() {
		return partial.Rebuild(signature, func(_ int, part *partial.Value) *partial.Value { return p.Receive(call, part) })
	} else if !signature.Dynamic() {
		return signature
	}
	n := &partial.Value{Type: signature.Type, Form: partial.Result, Def: call, Stamp: p.Current.Stamp}
	call.Results = append(call.Results, n)
	return n
}

// Raise ends the path with a trap.
func (p *Path) Raise(end *core.End, args []*partial.Value) {
	p.Out.Kind, p.Out.Source, p.Out.Args, p.Out.Pos = core.Raise, end, args, p.Position()
	p.Running, p.Residual.HasEffects = false, true
}

// Trap ends the path with a fault that is certain.
func (p *Path) Trap(fault op.Fault) *partial.Value {
	p.Raise(&core.End{Fault: fault}, nil)
	return nil
}

// Jump ends the current block with an edge to v.
func (p *Path) Jump(v *Version, st *State) {
	first := v.Body == nil
	if first {
		p.Residual.adopt(v, st)
	}
	v.Incoming = &Edge{From: p.Current, To: v, Stamp: p.Current.Stamp, Pos: p.Pos, state: *st, Next: v.Incoming}
	p.Out.Kind, p.Out.Edge, p.Out.Pos = core.Jump, v.Incoming, p.Position()
	if !first {
		widened := v.Entry.merge(p.Space, st)
		if widened || v.Dirty {
			v.Invalidate()
		}
		return
	}
	v.Entry.Nest = v.Nest
	if v.Loop != nil {
		v.Entry.Iter = v
	}
	if v.Host != nil && v.Stamp == v.Host.Stamp {
		v.Host.Invalidate()
	}
	v.Invalidate()
}

// Branch ends the current block with a dynamic choice among n new ones.
func (p *Path) Branch(kind core.EndKind, on *partial.Value, cases []uint64, n int) []*Block {
	p.Residual.HasEffects = true
	if p.First {
		p.meter.Spend(budget.ControlSplits, 1)
	}
	p.meter.Spend(budget.WorkUnits, n)
	p.ChargeInstr()
	p.LastStore = nil
	b, arms := p.Out, make([]Block, n)
	b.Kind, b.Args, b.Cases, b.Pos, b.Blocks = kind, []*partial.Value{on}, cases, p.Position(), make([]*Block, n)
	for i := range arms {
		b.Blocks[i] = &arms[i]
	}
	return b.Blocks
}

// SwitchOn ends the current block with a switch, and returns a block for each constant and one for the rest.
func (p *Path) SwitchOn(n *partial.Value, constants []*partial.Value) []*Block {
	cases := make([]uint64, len(constants))
	for i, c := range constants {
		cases[i] = c.Bits
	}
	return p.Branch(core.Switch, n, cases, len(cases)+1)
}

// Testable reports whether a dynamic value can be compared with n.
func Testable(n *partial.Value) bool {
	return n.Type.Kind().IsInt() || n.Form == partial.View && (n.Type.Kind() == op.Ref || n.Place.Length > 0)
}

// Discriminate returns a block for when n has each of the values, and one for when it has none.
func (p *Path) Discriminate(n *partial.Value, values []*partial.Value) (blocks []*Block) {
	if len(values) > 0 && n.Type.Kind().IsInt() {
		return p.SwitchOn(n, values)
	}
	for _, v := range values {
		x, y, cond := n, v, p.Space.Pool.Truth(true)
		if t := n.Type; t.Kind() != op.Ref {
			// Only views of one size are indexed, so that the test cannot trap.
			cond = p.Pure(op.Eq, 0, core.Bool, p.Pure(op.Len, 0, core.Int, n), partial.Integer(v.Place.Length))
			if t.Kind() == op.Slice {
				room := p.Pure(op.Eq, 0, core.Bool, p.Pure(op.Cap, 0, core.Int, n), partial.Integer(v.Capacity()))
				cond = p.Pure(op.And, 0, core.Bool, cond, room)
			}
			ref := core.ViewOf(op.Ref, t.Elem(), false)
			x, y = p.Pure(op.Index, 0, ref, p.Pure(op.Select, 0, t, cond, n, v), partial.Integer(0)), partial.RefTo(ref, v.Place.Object, v.Place.Lo)
		}
		arms := p.Branch(core.Branch, p.Pure(op.And, 0, core.Bool, cond, p.Pure(op.Same, 0, core.Bool, x, y)), nil, 2)
		blocks, p.Out = append(blocks, arms[0]), arms[1]
	}
	return append(blocks, p.Out)
}
