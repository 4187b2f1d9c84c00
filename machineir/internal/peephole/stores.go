package peephole

// Stores in a row that write the bytes of one value next to each other become one store, in either byte order:
//
//	store8 p, x; store8 p+1, x>>8; store8 p+2, x>>16; store8 p+3, x>>24   =>   store32 p, x

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A byteStore writes the byte of a value that starts at a bit.
type byteStore struct {
	store, of mir.Value
	bit       int64
	at        alias.Place
}

// WidenStores merges such stores where nothing between them touches memory or traps. They go where the last of them was.
func WidenStores(e *ssa.Editor) (changed bool) {
	var buffer [8]byteStore
	for _, b := range e.Flow().Order() {
		block := &e.F.Blocks[b]
		if !slices.ContainsFunc(block.Code, func(v mir.Value) bool { return e.Instr(v).Op == mir.Store8 }) {
			continue
		}
		code, run, since := block.Code, buffer[:0], []mir.Value(nil) // since holds what follows the run's last store
		e.Block, block.Code = b, make([]mir.Value, 0, len(code))
		flush := func() {
			changed = emitRun(e, run) || changed
			block.Code, run, since = append(block.Code, since...), run[:0], nil
		}
		for i, v := range code {
			if in := e.Instr(v); in.Op == mir.Store8 {
				next := describeStore(e, v)
				if !continues(e, run, next) {
					flush()
				}
				block.Code, run, since = append(block.Code, since...), append(run, next), nil
				continue
			}
			since = code[i-len(since) : i+1]
			if !e.Instr(v).Op.Is(mir.Pure) {
				flush()
			}
		}
		flush()
	}
	return changed
}

// lowByteSource looks through the conversions that keep a value's lowest byte.
func lowByteSource(e *ssa.Editor, v mir.Value) mir.Value {
	for e.Instr(v).Op == mir.Narrow || e.Instr(v).Op.IsExtension() {
		v = e.Instr(v).Args[0]
	}
	return v
}

func describeStore(e *ssa.Editor, store mir.Value) byteStore {
	in := e.Instr(store)
	s := byteStore{store: store, of: lowByteSource(e, in.Args[1]), at: alias.PlaceOf(e, in)}
	for _, shift := range [...]mir.Op{mir.ShrU, mir.ShrS} {
		if x, by, ok := e.WithConst(s.of, shift); ok && by > 0 && by+8 <= int64(e.F.Type(x).Bits()) {
			s.of, s.bit = x, by
			break
		}
	}
	return s
}

// continues reports whether a store writes the next address after a run, with the next byte of the same value.
func continues(e *ssa.Editor, run []byteStore, next byteStore) bool {
	if len(run) == 0 || len(run) == cap(run) {
		return false
	}
	last := run[len(run)-1]
	low, high, step := last, next, next.bit-last.bit
	if step < 0 {
		low, high = next, last
	}
	last.at.Offset++
	return next.at == last.at && (step == 8 || step == -8) && (len(run) == 1 || step == run[1].bit-run[0].bit) &&
		(low.of == high.of || low.bit == 0 && low.of == lowByteSource(e, high.of)) && !e.F.Type(high.of).IsVector()
}

// emitRun emits a run in as few stores as it can, and reports whether any is wider than a byte.
func emitRun(e *ssa.Editor, run []byteStore) (merged bool) {
	for n := len(run); len(run) > 0; n = len(run) {
		for n&(n-1) != 0 {
			n--
		}
		first, last := run[0], run[n-1]
		run = run[n:]
		if n == 1 {
			e.F.Blocks[e.Block].Code = append(e.F.Blocks[e.Block].Code, first.store)
			continue
		}
		in, swapped := *e.Instr(first.store), first.bit > last.bit
		e.Pos, merged = in.Pos, true
		if swapped {
			first, last = last, first
		}
		x := last.of
		if first.bit > 0 {
			x = e.OpImm(mir.ShrU, x, first.bit)
		}
		if n < 8 && e.F.Type(x) == mir.I64 {
			x = e.Convert(mir.Narrow, mir.I32, x)
		}
		if swapped {
			x = e.Op(mir.ByteSwap, x)
		}
		in.Op = mir.Store
		if n == 2 {
			in.Op = mir.Store16
			if swapped {
				x = e.OpImm(mir.ShrU, x, 16)
			}
		}
		e.Emit(in, in.Args[0], x)
	}
	return merged
}
