package validate

// This file runs a block's sites in step with its instructions.

import (
	"github.com/residua/residua/core"
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64image/internal/cpu"
	"github.com/residua/residua/x64image/internal/meaning"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// site is the state of the fragment at hand. The zero site, that of a transition, admits no effect.
type site struct {
	value    ir.Value   // its instruction, or NoValue for a block's end
	op       ir.Op      // of that instruction
	operands []ir.Value // of a block's end
	pending  bool       // whether the instruction acts and the code has yet to do so
	guarded  bool       // whether a stack check has passed in this activation
	counter  term.Term  // R14 at the start of a poll
	table    table
}

// runBlock validates the block that begins at a label, and its edges.
func (v *Validator) runBlock(label int32) {
	fragments := v.image.Fragments
	v.block, v.offset, v.fence = fragments[label].Block, v.image.Ranges[label].Offset, 0
	v.site = site{guarded: v.guardedOnEntry()}
	v.assume()
	code, next := v.f.Blocks[v.block].Code, label+1
	passed := 0 // the instructions that are accounted for
	for ; fragments[next].Kind == capsule.Site && fragments[next].Index != 0; next++ {
		x := ir.Value(fragments[next].Index)
		v.offset = v.image.Ranges[next].Offset
		if x < 0 || int(x) >= len(v.values) {
			v.refuse(reject.Layout, ir.NoValue, "the site names no instruction")
		}
		position := int(v.values[x].position)
		if position <= passed || position > len(code) || code[position-1] != x {
			v.refuse(reject.Layout, x, "its site is out of order")
		}
		v.skip(code[passed : position-1])
		v.runSite(next, x)
		passed = position
	}
	v.skip(code[passed:])
	v.runEnd(next)
}

// assume starts a block with nothing known but its hypothesis.
func (v *Validator) assume() {
	v.clobber()
	v.spills.forget()
	if v.block == 0 {
		var c convention
		for _, x := range v.f.Blocks[0].Params {
			v.put(v.nextPlace(&c, v.f.Type(x)), v.term(x))
		}
	}
	for _, h := range v.frame.Map(v.block) {
		v.put(h.Place, v.term(h.Value))
	}
}

// clobber forgets every register but RSP.
func (v *Validator) clobber() {
	v.cpu.Registers = cpu.Registers{}
	v.cpu.General[x86.RSP] = v.bottom
}

// skip passes over instructions that have no code.
func (v *Validator) skip(code []ir.Value) {
	for _, x := range code {
		if op := v.f.Instrs[x].Op; meaning.Acts(&v.f.Instrs[x]) {
			v.refuse(reject.Effect, x, "the %v has no code", op)
		}
	}
}

// done notes that the code has acted as the site's instruction does.
func (v *Validator) done() {
	v.site.pending = false
	if op := v.site.op; op != ir.Check && op != ir.StackCheck {
		v.fence = v.values[v.site.value].position
	}
}

func (v *Validator) runSite(fragment int32, x ir.Value) {
	in, s := &v.f.Instrs[x], &v.site
	s.value, s.op, s.pending = x, in.Op, meaning.Acts(in)
	v.cpu.Care = 0
	if !in.Type.IsVector() {
		v.cpu.Care = in.Type.Size()
	}
	if in.Op == ir.Poll {
		v.beginPoll()
	}
	for code := v.image.Instrs(fragment); len(code) > 0; code = code[1:] {
		if s.op == ir.StackCheck && len(code) > 1 && comparesStack(&code[0]) {
			v.offset += int32(code[0].Len)
			code = code[1:]
			v.stackCheck(&code[0], in)
		} else if code[0].Does.Transfers() {
			v.transfer(&code[0], in, len(code) == 1)
		} else {
			v.cpu.Step(&code[0])
		}
		v.offset += int32(code[0].Len)
	}
	if s.pending {
		v.refuse(reject.Effect, x, "the site ends before its %v is done", in.Op)
	}
}

// transfer checks a jump or call in the site of an instruction.
func (v *Validator) transfer(at *x86.Instr, in *ir.Instr, last bool) {
	switch {
	case !v.site.pending:
		v.refuse(reject.Control, v.site.value, "no transfer is due, and there is a %s", at.Name)
	case in.Op == ir.Check && at.Does == x86.JumpIf:
		want, got := v.relation(in.Cond, in.Args).Not(), v.cpu.Condition(at.CC)
		if got != want {
			v.refuse(reject.Control, v.site.value, "it should trap on %s, and traps on %s", v.terms.RelationString(want), v.terms.RelationString(got))
		}
		v.trapExit(at.Target, in)
	case in.Op == ir.Poll && at.Does == x86.JumpIf && at.CC == x86.S && last:
		v.endPoll(at, in)
	case in.Op == ir.Call && at.Does == x86.Call:
		v.call(at, in)
	case in.Op == ir.Exit && callsRoutine(at, abi.CallExit):
		if got := v.cpu.Get(x86.RAX, 4); got != v.terms.Const(4, in.Imm) {
			v.refuse(reject.Value, v.site.value, "eax should name exit %d, and holds %s", in.Imm, v.terms.String(got))
		}
		v.facts.Exits = true
		v.facts.Sites = append(v.facts.Sites, v.returnSite(v.offset+int32(at.Len), in.Pos, noTrap))
		v.clobber()
	default:
		v.refuse(reject.Control, v.site.value, "this %s is not how a %v is done", at.Name, in.Op)
	}
	v.done()
}

const noTrap = -1

func (v *Validator) returnSite(offset int32, pos core.Pos, trap int64) ReturnSite {
	return ReturnSite{Offset: offset, Func: v.index, Frame: v.frame.Size, Pos: pos, Trap: int32(trap)}
}

// callsRoutine reports whether an instruction calls the routine whose address is in a word of the context.
func callsRoutine(at *x86.Instr, word int32) bool {
	return at.Does == x86.CallIndirect && at.At(x86.R15) && at.Disp == word
}

// callsTrap reports whether an instruction calls the trap terminal.
func (v *Validator) callsTrap(at *x86.Instr) bool {
	return at.Does == x86.Call && v.image.Fragments[at.Target].Kind == capsule.TrapTerminal
}

// stub returns the instructions of a stub, if it is of the given kind and the site's own.
func (v *Validator) stub(fragment int32, kind capsule.Kind) []x86.Instr {
	f := &v.image.Fragments[fragment]
	if f.Kind != kind || f.Func != v.index || f.Block != v.block || f.Index != int32(v.site.value) {
		v.refuse(reject.Control, v.site.value, "it branches to a %v, not to its own %v", f.Kind, kind)
	}
	v.used[fragment] = true
	return v.image.Instrs(fragment)
}

func (v *Validator) trapExit(fragment int32, in *ir.Instr) {
	code := v.stub(fragment, capsule.TrapExit)
	if len(code) != 1 || !v.callsTrap(&code[0]) {
		v.refuse(reject.Control, v.site.value, "its trap exit is not one call of the trap terminal")
	}
	v.stubs = append(v.stubs, v.returnSite(v.image.Ranges[fragment].Offset+int32(code[0].Len), in.Pos, in.Imm))
}

func comparesStack(at *x86.Instr) bool {
	return at.Does == x86.Compare && at.Op == ir.Sub && at.Size == 8 && at.Reg == x86.RSP && at.At(x86.R15) && at.Disp == abi.StackLimit
}

// stackCheck checks the instruction that follows the comparison of RSP with its limit. In an image
// that polls it yields, and the runner either lowers the limit or raises the trap of that return site.
func (v *Validator) stackCheck(at *x86.Instr, in *ir.Instr) {
	if at.Does != x86.JumpIf || at.CC != x86.B || !v.site.pending {
		v.refuse(reject.Stack, v.site.value, "the comparison with the stack limit is not followed by its one jb")
	}
	if v.image.Set.Envelope.Polls {
		v.yieldStub(at, in.Pos, in.Imm)
	} else {
		v.trapExit(at.Target, in)
	}
	v.cpu.Flags, v.site.guarded = cpu.Flags{}, true
	v.done()
}

// beginPoll lends R14 to the site of a poll.
func (v *Validator) beginPoll() {
	if !v.image.Set.Envelope.Polls {
		v.refuse(reject.Envelope, v.site.value, "the code polls, and the envelope loads no counter")
	}
	v.site.counter = v.terms.Symbol(8, term.CounterName)
	v.cpu.General[x86.R14] = v.site.counter
	v.cpu.Reserved &^= 1 << x86.R14
}

// endPoll checks the JS that ends a poll. It must test the subtraction of the cost from the counter.
func (v *Validator) endPoll(at *x86.Instr, in *ir.Instr) {
	counter, cost := v.site.counter, v.term(in.Args[0])
	if v.cpu.Flags != (cpu.Flags{Lane: ir.I64, X: counter, Y: cost}) || v.cpu.General[x86.R14] != v.terms.Binary(ir.Sub, ir.I64, counter, cost) {
		v.refuse(reject.Value, v.site.value, "the poll should take %s from the counter and test what is left; r14 holds %s",
			v.terms.String(cost), v.terms.String(v.cpu.General[x86.R14]))
	}
	v.yieldStub(at, in.Pos, noTrap)
	v.facts.Yields = true
	v.cpu.Reserved |= 1 << x86.R14
}

// yieldStub checks that the branch which ends a site leads to a stub that yields and comes back with nothing else changed.
func (v *Validator) yieldStub(at *x86.Instr, pos core.Pos, trap int64) {
	code := v.stub(at.Target, capsule.YieldStub)
	if len(code) != 2 || !callsRoutine(&code[0], abi.YieldExit) || code[1].Does != x86.Jump ||
		v.image.Ranges[code[1].Target].Offset != v.offset+int32(at.Len) {
		v.refuse(reject.Control, v.site.value, "its stub does not yield and then go back to the end of the site")
	}
	v.stubs = append(v.stubs, v.returnSite(v.image.Ranges[at.Target].Offset+int32(code[0].Len), pos, trap))
	v.cpu.General[x86.R14], v.cpu.K1, v.cpu.Flags = term.Poison, term.Poison, cpu.Flags{}
}
