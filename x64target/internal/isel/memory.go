package isel

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/isel/match"
)

// extension returns the op that widens an integer as a narrow load or an extension does.
func extension(o machineir.Op, size uint8) (asm.Op, uint8) {
	width := o.Info().Width / 2
	if o.Is(machineir.Signed) {
		return [...]asm.Op{asm.MovSX8, asm.MovSX16, asm.MovSX32}[width], size
	}
	return [...]asm.Op{asm.MovZX8, asm.MovZX16, asm.Mov}[width], 4
}

func selectLoad(e *emit.Emitter, v value, in *machineir.Instr) {
	op, size := asm.LoadOp(emit.ClassOf(in.Type), e.At.Size(v)), e.At.Size(v)
	if in.Op.Info().Width != 0 {
		op, size = extension(in.Op, size)
	}
	e.EmitAt(op, size, v, 0, e.AddressOf(in))
}

func selectStore(e *emit.Emitter, in *machineir.Instr) {
	x := in.Args[len(in.Args)-1]
	size := e.At.Size(x)
	if width := in.Op.Info().Width; width != 0 {
		size = width
	} else if cast := e.At.Single(x, machineir.Bitcast); cast != nil {
		x = cast.Args[0]
	}
	switch imm, ok := e.At.Immediate(x); {
	case ok && size == 1:
		e.EmitAt(asm.StoreImm8, size, 0, 0, e.AddressOf(in)).Imm = imm
	case ok:
		e.EmitAt(asm.StoreImm, size, 0, 0, e.AddressOf(in)).Imm = imm
	case !selectModify(e, in, x, size):
		e.EmitAt(asm.StoreOp(emit.ClassOf(e.At.Func.Type(x)), size), size, 0, e.Low(x), e.AddressOf(in))
	}
}

// selectModify emits a store of x as one instruction that changes memory, if x is computed from what was there.
func selectModify(e *emit.Emitter, store *machineir.Instr, x value, size uint8) bool {
	in := e.At.Instr(x)
	ops := arithmetic(in.Op)
	if ops == nil || e.InFlag != 0 || !in.Type.IsGeneral() || e.At.Single(x, in.Op) == nil || size != 1 && size != e.At.Size(x) {
		return false
	}
	old, y := in.Args[0], in.Args[1]
	if !loadsTarget(e.At, old, store) && in.Op.Is(machineir.Commutes) {
		old, y = y, old
	}
	if !loadsTarget(e.At, old, store) {
		return false
	}
	to, immTo := ops.to, ops.immTo
	if size == 1 {
		to, immTo = ops.to8, ops.immTo8
	}
	if imm, ok := e.At.Immediate(y); ok {
		e.EmitAt(immTo, size, 0, 0, e.AddressOf(store)).Imm = imm
	} else {
		e.EmitAt(to, size, 0, e.Low(y), e.AddressOf(store))
	}
	return true
}

// loadsTarget reports whether v is a load, which may run at the current site, of just what a store writes.
func loadsTarget(at *match.Site, v value, store *machineir.Instr) bool {
	load := at.Instr(v)
	same := at.Foldable(v) && store.Op != machineir.Store8 ||
		store.Op == machineir.Store8 && (load.Op == machineir.Load8U || load.Op == machineir.Load8S) && at.Movable(v)
	return same && at.AddressOf(load) == at.AddressOf(store)
}
