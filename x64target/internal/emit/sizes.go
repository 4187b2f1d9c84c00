package emit

// This is branch relaxation. Jumps start short and only ever grow, and padding is worked
// out again in each round. A chain of jumps could take a round each, so later rounds also widen
// the jumps that only just reach, until there is no short jump left to fail.
//
// For example, let jump A span 126 bytes, among which is a jump B that spans 200. The first
// round widens B from 2 bytes to 5, so that A spans 129, and the second round widens A.

import (
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/support/envelope"
)

const (
	exactRounds = 4
	marginStep  = 16

	cacheLine = 64
	// Padding before a loop runs once for each entry, so a longer loop is given less.
	maxLoopPadding   = 15
	smallLoopPadding = 47
	smallLoop        = 2 * cacheLine
)

func (p *piece) size() int32 {
	switch {
	case p.target == 0:
		return p.Size
	case p.short:
		return p.Size + asm.ShortJump
	case p.link == capsule.Branch:
		return p.Size + asm.NearBranch
	}
	return p.Size + asm.NearJump
}

// fixSizes settles the width of each jump and the size of each padding, as they are in the executable image.
func (e *Emitter) fixSizes(env capsule.Envelope) {
	var terminal [envelope.MaxSize]byte
	for _, i := range [...]int32{0, e.symbols[returnTerminal], e.symbols[trapTerminal]} {
		e.pieces[i].Size = int32(len(envelope.Append(terminal[:0], env, e.pieces[i].Kind)))
	}
	for round := int32(1); ; round++ {
		e.assignOffsets()
		if !e.widen(max(round-exactRounds, 0) * marginStep) {
			return
		}
	}
}

func (e *Emitter) assignOffsets() {
	offset := int32(0)
	for i := range e.pieces {
		p := &e.pieces[i]
		switch {
		case p.align != 0:
			p.Size = -offset & int32(p.align-1)
		case p.loopEnd != 0:
			p.Size = loopPadding(offset, e.pieces[i+1:p.loopEnd])
		}
		p.offset = offset
		offset += p.size()
	}
}

// loopPadding returns the padding that moves a loop to the next cache line, if it then touches fewer.
func loopPadding(offset int32, loop []piece) int32 {
	size := int32(0)
	for i := range loop {
		size += loop[i].size()
	}
	padding, most := -offset&(cacheLine-1), int32(maxLoopPadding)
	if size <= smallLoop {
		most = smallLoopPadding
	}
	if lastLine := (size-1)%cacheLine + 1; padding < lastLine && padding <= most {
		return padding
	}
	return 0
}

// widen reports whether any short jump fails to reach, and widens those that do not reach with a margin to spare.
func (e *Emitter) widen(margin int32) (failed bool) {
	for i := range e.pieces {
		if p := &e.pieces[i]; p.short {
			distance := e.pieces[e.symbols[p.target]].offset - p.offset - p.size()
			if distance < margin-128 || distance > 127-margin {
				p.short, failed = false, true
			}
		}
	}
	return failed
}
