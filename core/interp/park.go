package interp

// A frame has a register for every value, where native code keeps only what is live across a call.
// So that recursion can go as deep here in about as much memory, a full stack is parked: each frame
// that waits for a call is cut down to its return address and its live registers, and the innermost
// moves to the bottom. When that one returns, it does so to an instruction that unparks its caller.
//
// Most live registers are the same at each level. Each call site has a copy of its innermost parked
// frame, and a frame that displaces another saves just the words that differ, with a mask of them.
// Three frames of sum(xs, i), in which the address a and length n of xs are live with i, give
//
//	copy      a n 2
//	words     0 0     0       1         what each frame displaced
//	marks     011 pc  100 pc  100 pc

import "slices"

// maskBits is the number of registers that one mask speaks of.
const maskBits = 32

// parked holds the frames that were taken off the stack.
type parked struct {
	words  pile[uint64]
	marks  pile[uint32]
	copies map[int32][]uint64 // by return address
}

func (p *parked) bytes() int64 { return 8*int64(p.words.len) + 4*int64(p.marks.len) }

func (p *parked) push(pc int32, live []register, frame []uint64) {
	innermost := p.copies[pc]
	if innermost == nil {
		innermost = make([]uint64, len(live))
		p.copies[pc] = innermost
	}
	var mask uint32
	for i, r := range live {
		if innermost[i] != frame[r] {
			p.words.push(innermost[i])
			innermost[i], mask = frame[r], mask|1<<(i%maskBits)
		}
		if i%maskBits == maskBits-1 || i == len(live)-1 {
			p.marks.push(mask)
			mask = 0
		}
	}
	p.marks.push(uint32(pc))
}

// restore undoes push, once the return address has been popped.
func (p *parked) restore(pc int32, live []register, frame []uint64) {
	innermost := p.copies[pc]
	var mask uint32
	for i, r := range slices.Backward(live) {
		if i%maskBits == maskBits-1 || i == len(live)-1 {
			mask = p.marks.pop()
		}
		frame[r] = innermost[i]
		if mask&(1<<(i%maskBits)) != 0 {
			innermost[i] = p.words.pop()
		}
	}
}

func (p *parked) visit(visit func([]uint64)) {
	for i := 0; i*pileChunk < p.words.len; i++ {
		visit(p.words.chunks[i][:min(p.words.len-i*pileChunk, pileChunk)])
	}
	for _, words := range p.copies {
		visit(words)
	}
}

// park empties the stack of all but the frame at base, which is about to enter f.
func (m *machine) park(f *function) {
	// Turn the chain round, so that each frame holds the address at which it goes on itself.
	pc := int32(m.stack[m.base+int(returnWord)])
	for base := m.base; base > 0; {
		base -= int(m.instrs[pc-1].d)
		link := &m.stack[base+int(returnWord)]
		pc, *link = int32(*link), uint64(pc)
	}
	if m.parked.copies == nil {
		m.parked.copies = map[int32][]uint64{}
	}
	sites := m.callSites()
	for base := 0; base < m.base; base += int(m.instrs[pc-1].d) {
		pc = int32(m.stack[base+int(returnWord)])
		m.parked.push(pc, sites[pc].live, m.stack[base:])
	}
	copy(m.stack[firstWord:], m.stack[m.base+int(firstWord):][:f.params])
	m.base, m.stack[returnWord] = 0, unparkPC
}

// unpark replaces the frame at the bottom of the stack, which has returned, by its caller, and returns where that goes on.
func (m *machine) unpark() int32 {
	pc := int32(m.parked.marks.pop())
	site := m.callSites()[pc]
	copy(m.stack[m.instrs[pc-1].d+firstWord:], m.stack[firstWord:][:site.results])
	copy(m.stack[m.funcs[site.fn].firstConstant:], m.funcs[site.fn].constants)
	m.parked.restore(pc, site.live, m.stack)
	if m.parked.marks.len == 0 {
		m.stack[returnWord] = haltPC
	}
	return pc
}

// A pile is a stack that grows without copying.
type pile[T any] struct {
	chunks []*[pileChunk]T
	len    int
}

const pileChunk = 1 << 16

func (p *pile[T]) push(x T) {
	if p.len == len(p.chunks)*pileChunk {
		p.chunks = append(p.chunks, new([pileChunk]T))
	}
	p.chunks[p.len/pileChunk][p.len%pileChunk] = x
	p.len++
}

func (p *pile[T]) pop() T {
	p.len--
	return p.chunks[p.len/pileChunk][p.len%pileChunk]
}
