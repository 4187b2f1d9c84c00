package validate

// This file is the world of the symbolic processor. An access to memory is a
// spill, a constant, the address of the data, a jump table's entry, or else one of
// the IR's own loads and stores. There is no other way to touch memory.

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64image/internal/cpu"
	"github.com/residua/residua/x64image/internal/meaning"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// world keeps the methods of cpu.World out of the Validator's own.
type world Validator

func (w *world) Load(in *x86.Instr, a cpu.Access) term.Term { return (*Validator)(w).read(in, a) }

func (w *world) Store(in *x86.Instr, a cpu.Access, x term.Term) { (*Validator)(w).write(in, a, x) }

func (w *world) Divide(quotient, remainder term.Term) { (*Validator)(w).divide(quotient, remainder) }

func (w *world) Prefetch(in *x86.Instr) { (*Validator)(w).prefetch(in) }

func (w *world) Locate(in *x86.Instr) term.Term { return (*Validator)(w).locateTable(in) }

func (w *world) Refuse(why string) {
	(*Validator)(w).refuse(reject.Instruction, w.site.value, "%s", why)
}

// address returns the address of an access. This is the only use of R15, which a yield may change.
func (v *Validator) address(in *x86.Instr) term.Term {
	if in.At(x86.R15) {
		return v.terms.Plus(v.context, int64(in.Disp))
	}
	return v.cpu.Address(in, 8)
}

func (v *Validator) isSpill(in *x86.Instr, a cpu.Access) bool {
	return in.At(x86.RSP) && !a.Masked && v.spills.fits(in.Disp, a.Size)
}

func (v *Validator) read(in *x86.Instr, a cpu.Access) term.Term {
	if in.Base == x86.RIP {
		return v.constant(in, a)
	}
	if in.NeedsAlignment() {
		v.refuse(reject.Effect, v.site.value, "%s faults unless its operand is aligned", in.Name)
	}
	spill := v.isSpill(in, a)
	if spill && !v.strays {
		return v.readSpill(in.Disp, a.Size)
	}
	if in.At(x86.R15) && in.Disp == abi.DataBase && a == (cpu.Access{Size: 8}) {
		return v.data
	}
	address := v.address(in)
	if bytes := v.matchLoad(address, a); bytes != term.Poison {
		return bytes
	}
	if spill {
		return v.readSpill(in.Disp, a.Size)
	}
	if table := &v.site.table; table.fragment != 0 && address == table.element && a == (cpu.Access{Size: 4}) {
		return table.entry
	}
	v.refuse(reject.Effect, v.site.value, "%s reads %d bytes at %s, which is no load that is due", in.Name, a.Size, v.terms.String(address))
	return term.Poison
}

// constant reads the start of a constant, which the decoder has found aligned to its size.
func (v *Validator) constant(in *x86.Instr, a cpu.Access) term.Term {
	bytes := v.image.Bytes(in.Target)
	if v.image.Fragments[in.Target].Kind != capsule.Constant || a.Masked || len(bytes) < a.Size || in.NeedsAlignment() && len(bytes) < 16 {
		v.refuse(reject.Effect, v.site.value, "%s reads what is no constant of %d bytes", in.Name, a.Size)
	}
	v.used[in.Target] = true
	return v.terms.Bytes(bytes[:a.Size])
}

// loadSearch is the most instructions that are looked at for the load that an operand stands for.
const loadSearch = 128

// matchLoad finds a load of the IR that the code has not yet done and may do now, and
// returns its bytes. The load is the site's own, or one that the site's operands lead
// to, so every check before it has passed; and nothing since it can have changed memory.
// Any such load would be sound. The nearest is the one that the code means.
func (v *Validator) matchLoad(address term.Term, a cpu.Access) term.Term {
	queue := append(v.queue[:0], v.site.value)
	if v.site.value == ir.NoValue {
		queue = append(queue[:0], v.site.operands...)
	}
	for i := 0; i < min(len(queue), loadSearch); i++ {
		in, x := &v.f.Instrs[queue[i]], &v.values[queue[i]]
		if in.Block != v.block || in.Op == ir.Param || x.position <= v.fence || in.Memory == ir.Atomic && queue[i] != v.site.value {
			continue
		}
		if bytes := x.loaded; bytes != term.Poison && x.address == address && a == v.access(in, v.terms.Size(bytes)) {
			x.loaded, v.queue = term.Poison, queue
			return bytes
		}
		queue = append(queue, in.Args...)
	}
	v.queue = queue
	return term.Poison
}

// stored returns the operand that a store writes, and the bytes of it.
func (v *Validator) stored(store *ir.Instr) (ir.Value, term.Term) {
	operand := store.Args[min(1, len(store.Args)-1)] // a CtxStore has no address
	if width := meaning.Width(store.Op); width != 0 {
		return operand, v.terms.Low(v.term(operand), width)
	}
	return operand, v.term(operand)
}

// isStray reports whether a write to the spill area is the store that is due. A spill to the same place may come before that.
func (v *Validator) isStray(in *x86.Instr, x term.Term) bool {
	if !v.strays || v.values[v.site.value].address != v.address(in) {
		return false
	}
	store := &v.f.Instrs[v.site.value]
	operand, want := v.stored(store)
	return x == want || store.Op == ir.Store8 && x == v.onBytes(operand)
}

func (v *Validator) write(in *x86.Instr, a cpu.Access, x term.Term) {
	t, s := &v.terms, &v.site
	due := s.pending && v.values[s.value].address != term.Poison
	if v.isSpill(in, a) && !(due && v.isStray(in, x)) {
		v.spills.write(in.Disp, a.Size, x)
		return
	}
	if !due || in.Base == x86.RIP {
		v.refuse(reject.Effect, s.value, "%s writes memory, and no store is due", in.Name)
	}
	store := &v.f.Instrs[s.value]
	stored, want := v.stored(store)
	switch address := v.address(in); {
	case v.f.Type(stored).IsVector() && meaning.Width(store.Op) != 0:
		v.refuse(reject.Program, s.value, "no instruction does this: %s", v.f.InstrString(s.value))
	case address != v.values[s.value].address:
		v.refuse(reject.Effect, s.value, "it should write at %s, and writes at %s", t.String(v.values[s.value].address), t.String(address))
	case a != v.access(store, t.Size(want)):
		v.refuse(reject.Effect, s.value, "it should write %d bytes, and writes %d or has another mask", t.Size(want), a.Size)
	case x != want && (store.Op != ir.Store8 || x == term.Poison || x != v.onBytes(stored)):
		v.refuse(reject.Value, stored, "the store should write %s, and writes %s", t.String(want), t.String(x))
	}
	v.done()
}

// divide admits only the division that is the site's own, which the checks before it make safe.
func (v *Validator) divide(quotient, remainder term.Term) {
	own := v.term(v.site.value)
	if !meaning.Divides(v.site.op) || own != quotient && own != remainder {
		v.refuse(reject.Effect, v.site.value, "%s is not the site's own division", v.terms.String(quotient))
	}
}

// prefetch admits only the hint that is the site's own.
func (v *Validator) prefetch(in *x86.Instr) {
	if v.site.op != ir.Prefetch || !v.site.pending || in.Base == x86.RIP || v.address(in) != v.term(v.f.Instrs[v.site.value].Args[0]) {
		v.refuse(reject.Effect, v.site.value, "no prefetch of that address is due")
	}
	v.done()
}
