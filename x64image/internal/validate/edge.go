package validate

// This file checks the end of a block, and follows its edges.

import (
	"fmt"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// destination says, for a message, where control is going: to a block, or out of the function.
type destination ir.BlockID

const (
	toCallee destination = -1 - iota
	toCaller
)

func (d destination) String() string {
	switch d {
	case toCallee:
		return "at the call"
	case toCaller:
		return "at the return"
	}
	return fmt.Sprintf("on the edge to b%d", int(d))
}

// table is the jump table of the site at hand, once the code has taken its address.
type table struct {
	fragment int32
	base     term.Term
	element  term.Term // the address of the entry that the IR chooses
	entry    term.Term // its four bytes
}

// runEnd validates a block's end. The fragment is its site, or if it has none the one that follows the block.
func (v *Validator) runEnd(next int32) {
	end := &v.f.Blocks[v.block].End
	v.site, v.cpu.Care = site{operands: end.Args, guarded: v.site.guarded}, 0
	v.offset = v.image.Ranges[next].Offset
	var code []x86.Instr
	if v.image.Fragments[next].Kind == capsule.Site {
		code = v.image.Instrs(next)
		next++
		if v.image.Fragments[next].Kind == capsule.Site {
			v.refuse(reject.Layout, ir.NoValue, "a site follows that of the block's end")
		}
	}
	switch {
	case end.Kind == ir.Jump:
		v.run(code)
		v.follow(next, 0)
	case len(code) == 0:
		v.refuse(reject.Control, ir.NoValue, "the block's end has no code")
	case end.Kind == ir.Branch:
		v.branch(code, end, next)
	default:
		v.leave(code[:len(code)-1], &code[len(code)-1], end)
	}
}

// run runs instructions among which is no transfer.
func (v *Validator) run(code []x86.Instr) {
	for i := range code {
		if code[i].Does.Transfers() {
			v.refuse(reject.Control, ir.NoValue, "no transfer is due, and there is a %s", code[i].Name)
		}
		v.cpu.Step(&code[i])
		v.offset += int32(code[i].Len)
	}
}

func (v *Validator) branch(code []x86.Instr, end *ir.End, next int32) {
	jump := 0
	for jump < len(code)-1 && code[jump].Does != x86.JumpIf {
		jump++
	}
	v.run(code[:jump])
	at := &code[jump]
	if at.Does != x86.JumpIf {
		v.refuse(reject.Control, ir.NoValue, "the branch has no conditional jump")
	}
	want, got, taken := v.relation(end.Cond, end.Args), v.cpu.Condition(at.CC), 0
	if got == want.Not() {
		taken = 1
	} else if got != want {
		v.refuse(reject.Control, end.Args[0], "it should branch on %s, and branches on %s", v.terms.RelationString(want), v.terms.RelationString(got))
	}
	v.followAndUndo(at.Target, taken)
	v.offset += int32(at.Len)
	v.run(code[jump+1:])
	v.follow(next, 1-taken)
}

// leave checks an end whose last instruction does not fall through.
func (v *Validator) leave(code []x86.Instr, last *x86.Instr, end *ir.End) {
	if end.Kind == ir.Return || end.Kind == ir.TailCall {
		code = v.withoutFrame(code, ir.Add)
	}
	v.run(code)
	switch {
	case end.Kind == ir.Return && v.index > 0 && last.Does == x86.Return:
		v.pass(end.Args, toCaller)
	case end.Kind == ir.Return && v.index == 0 && last.Does == x86.Jump && v.image.Fragments[last.Target].Kind == capsule.ReturnTerminal:
	case end.Kind == ir.TailCall && last.Does == x86.Jump:
		v.callee(last, end.Imm, end.Args)
	case end.Kind == ir.Raise && v.callsTrap(last):
		v.facts.Sites = append(v.facts.Sites, v.returnSite(v.offset+int32(last.Len), end.Pos, end.Imm))
	case end.Kind == ir.Table && last.Does == x86.JumpIndirect:
		v.dispatch(last, end)
	default:
		v.refuse(reject.Control, ir.NoValue, "this %s does not do: %s", last.Name, v.f.EndString(v.block))
	}
}

// locateTable returns the address of the block's own jump table, the only address in the image that code may take.
func (v *Validator) locateTable(in *x86.Instr) term.Term {
	t, f, end := &v.terms, &v.image.Fragments[in.Target], &v.f.Blocks[v.block].End
	if len(v.site.operands) == 0 || end.Kind != ir.Table || v.site.table.fragment != 0 ||
		f.Kind != capsule.Table || f.Func != v.index || f.Block != v.block || int(f.Size) != 4*len(end.Edges) {
		v.refuse(reject.Control, v.site.value, "it takes an address in the image that is not its own jump table's")
	}
	base := t.Symbol(8, term.TableName)
	v.site.table = table{in.Target, base, t.Sum(base, t.Times(v.term(end.Args[0]), 4)), t.Symbol(4, term.EntryName)}
	v.used[in.Target] = true
	return base
}

func (v *Validator) dispatch(at *x86.Instr, end *ir.End) {
	t, table := &v.terms, v.site.table
	if got := v.cpu.Get(at.RM, 8); table.fragment == 0 || got != t.Sum(table.base, t.Extend(true, table.entry, 8)) {
		v.refuse(reject.Control, end.Args[0], "it jumps to %s, which is not where the table's entry leads", t.String(got))
	}
	for i := range end.Edges {
		v.followAndUndo(v.image.Case(table.fragment, i), i)
	}
}

// followAndUndo follows an edge, and then puts everything back as it was.
func (v *Validator) followAndUndo(fragment int32, edge int) {
	registers, site, offset, mark := v.cpu.Registers, v.site, v.offset, v.spills.fork()
	v.follow(fragment, edge)
	v.spills.join(mark)
	v.cpu.Registers, v.site, v.offset = registers, site, offset
}

// follow runs an edge from a fragment to its target's label, and checks the target's hypothesis.
//
// The path holds at most one transition. Apart from the jump that may end it, the path only goes
// forward through the fragments, so a cycle of empty blocks cannot pass for a loop that the code does not have.
func (v *Validator) follow(at int32, edge int) {
	e := &v.f.Blocks[v.block].End.Edges[edge]
	label, moved := v.blocks[e.To].label, false
	for v.site = (site{}); at != label; at++ {
		v.charge(1)
		switch f := &v.image.Fragments[at]; {
		case f.Kind == capsule.Padding || f.Kind == capsule.Label:
		case f.Kind == capsule.Transition && !moved && f.Func == v.index && f.Block == v.block && v.sharesEdge(int(f.Index), edge):
			at, moved = v.runTransition(at)-1, true
		default:
			v.offset = v.image.Ranges[at].Offset
			v.refuse(reject.Control, ir.NoValue, "the edge to b%d, at %#x, comes to a %v instead", e.To, v.image.Ranges[label].Offset, f.Kind)
		}
	}
	holdings := v.frame.Map(e.To)
	v.charge(len(holdings))
	for _, h := range holdings {
		// Terms are read from before the edge, so the parameters are all replaced at once.
		x := h.Value
		if in := &v.f.Instrs[x]; in.Op == ir.Param && in.Block == e.To {
			x = e.Args[v.values[x].position-1]
		}
		if !v.plainlyHolds(h.Place, x) {
			v.expect(h.Place, x, destination(e.To))
		}
	}
	v.expectHomes(e.To)
}

// sharesEdge reports whether a transition that is labelled as edge owner's may serve another edge.
func (v *Validator) sharesEdge(owner, edge int) bool {
	end := &v.f.Blocks[v.block].End
	return owner == edge || end.Kind == ir.Table && 0 <= owner && owner < edge && end.Edges[owner].To == end.Edges[edge].To
}

// runTransition runs the moves of an edge, and returns the fragment that control goes on to.
func (v *Validator) runTransition(fragment int32) int32 {
	v.used[fragment], v.offset = true, v.image.Ranges[fragment].Offset
	code := v.image.Instrs(fragment)
	v.charge(len(code))
	if last := &code[len(code)-1]; last.Does == x86.Jump {
		v.run(code[:len(code)-1])
		return last.Target
	}
	v.run(code)
	return fragment + 1
}
