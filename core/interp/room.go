package interp

import (
	"math/bits"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

const (
	// stackSlack allows for what only plain native code saves: the frames that it inlines, and the values that it drops.
	stackSlack = 4
	// leastLevel is the bytes of native stack that a level of recursion is taken to need, if several share a frame.
	leastLevel = 4
	// maxRoom is Go's own limit on a stack: 1 GB, or 250 MB on a 32-bit platform.
	maxRoom = 250e6 + 750e6*(bits.UintSize/64)
)

// Room returns the bytes in which an engine that keeps all of a program's scratch recurses
// as deeply as native code, which may have optimized it away, does in a stack of the given size.
//
// A stack of 128 KiB holds at most 32,768 levels. With a local [64]int, they get 4×128 KiB and 32,768×512 bytes.
func Room(p *core.Program, stack int) int64 { return room(int64(stack), recursiveScratch(p)) }

func room(stack, scratch int64) int64 {
	plain := stackSlack * min(stack, 1<<60)
	return max(plain, min(plain+min(stack/leastLevel, maxRoom)*min(scratch, maxRoom), maxRoom))
}

// recursiveScratch returns the bytes of scratch in all the functions that are on a cycle of calls.
func recursiveScratch(p *core.Program) (bytes int64) {
	recursive := recursiveFuncs(p)
	for fn, f := range p.Funcs {
		for b := 0; recursive[fn] && b < len(f.Blocks); b++ {
			for i := range f.Blocks[b].Instrs {
				if in := &f.Blocks[b].Instrs[i]; in.Op == op.Scratch {
					bytes += 8 * int64(scratchWords(f, in))
				}
			}
		}
	}
	return bytes
}
