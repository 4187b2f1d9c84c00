package gc

import (
	"slices"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// maxNativeCopy is the most bytes that are copied or cleared without a safe point: a few tens of microseconds' worth.
const maxNativeCopy = 1 << 20

// divertLongCopies leaves each long MemMove and MemZero to Go, which works a piece at a time. The helpers behind
// them know nothing of their callers' pointers, so they can have no safe point. Any that may be long follows a poll.
//
//	poll n>>4; memmove to, from, n        poll n>>4; if n > maxNativeCopy { exit copy(to, from, n) } else { memmove to, from, n }
func divertLongCopies(p *mir.Program, f *mir.Func) {
	for b := mir.BlockID(0); int(b) < len(f.Blocks); b++ { // What follows a copy becomes a later block.
		code := f.Blocks[b].Code
		for i := 1; i < len(code); i++ {
			if f.Instrs[code[i-1]].Op == mir.Poll && mayBeDiverted(f, &f.Instrs[code[i]]) {
				divert(p, f, b, i)
				break
			}
		}
	}
}

func mayBeDiverted(f *mir.Func, in *mir.Instr) bool {
	if in.Op != mir.MemMove && in.Op != mir.MemZero || in.Memory == mir.Pointers {
		return false
	}
	size, known := f.Const(in.Args[len(in.Args)-1])
	return !known || size > maxNativeCopy && f.Instrs[f.Origin(in.Args[0])].Op != mir.SlotAddr // A frame has a limit of its own.
}

// divert splits a block at the copy with index i.
func divert(p *mir.Program, f *mir.Func, b mir.BlockID, i int) {
	whole := f.Blocks[b]
	in := f.Instrs[whole.Code[i]]
	short, long, rest := f.NewBlock(), f.NewBlock(), f.NewBlock()
	f.Blocks[b].Code, f.Blocks[short].Code, f.Blocks[rest].Code = whole.Code[:i:i], f.List(whole.Code[i]), whole.Code[i+1:]
	f.Blocks[short].Cold, f.Blocks[long].Cold, f.Blocks[rest].Cold, f.Blocks[rest].End = whole.Cold, true, whole.Cold, whole.End
	for _, part := range [...]mir.BlockID{short, rest} {
		for _, v := range f.Blocks[part].Code {
			f.Instrs[v].Block = part
		}
	}
	at := mir.Cursor{F: f, Block: b, Pos: in.Pos}
	pointers, size := in.Args[:len(in.Args)-1], in.Args[len(in.Args)-1]
	at.Branch(mir.UGt, size, at.Const(mir.I64, maxNativeCopy), at.Edge(long), at.Edge(short))
	at.Block = short
	at.Jump(rest)
	at.Block = long
	for word, v := range in.Args {
		contextStore(&at, abi.Word(word), v)
	}
	at.Emit(mir.Instr{Op: mir.Exit, Imm: p.AddExit(byteService(p, in.Op))}, pointers...)
	at.Jump(rest)
	p.Transfer = max(p.Transfer, len(in.Args))
}

// byteService returns the exit that does what a block operation does.
func byteService(p *mir.Program, o mir.Op) mir.ExitCall {
	call := mir.ExitCall{Kind: mir.HeapExit, Service: mir.CopyService, Index: slices.IndexFunc(p.Types, core.U8.Equal)}
	if o == mir.MemZero {
		call.Service = mir.ClearService
	}
	if call.Index < 0 {
		call.Index, p.Types = len(p.Types), append(p.Types, core.U8)
	}
	return call
}
