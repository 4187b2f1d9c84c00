package poll

// The work of some code is an estimate of how long it may take. Instructions alone
// are a poor one: a load that misses the cache takes as long as a thousand of them,
// and one that faults takes longer still. So work also counts how far the accesses
// move through memory, and the larger of the two measures is charged.
//
//	for i := range n { sum += a[i] }    4 instructions and a word:  4 units
//	for range n { i = next[i] }         4 instructions and a page:  16 units
//	for _, b := range s { seen[b]++ }   6 instructions and a byte:  6 units
//
// In the last, seen[b] moves nowhere, since all that it can reach stays in the cache.

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	exitWork      = 32
	bytesPerShift = 4        // a block copy of 16 bytes is one unit
	pageBytes     = 4096     // how far an access moves at most: beyond that it costs no more
	bytesPerUnit  = 256      // of such movement
	cachedBytes   = 64 << 10 // accesses that stay within this much memory do not move
	sweepWeight   = 4        // of movement by a stride, which may fault on each page, as scattered accesses do only at first
	maxSpanDepth  = 6
)

type work struct{ instrs, bytes int64 }

// units returns what the work takes from the poll counter.
func (w work) units() int64 { return max(w.instrs, w.bytes/bytesPerUnit) }

func (w work) plus(v work) work   { return work{w.instrs + v.instrs, w.bytes + v.bytes} }
func (w work) minus(v work) work  { return work{w.instrs - v.instrs, w.bytes - v.bytes} }
func (w work) times(n int64) work { return work{w.instrs * n, w.bytes * n} }
func (w work) max(v work) work    { return work{max(w.instrs, v.instrs), max(w.bytes, v.bytes)} }

// blockWork estimates the work of a block, whose innermost loop is l or nil. It leaves out the copies that poll for themselves.
func (s *Placer) blockWork(b mir.BlockID, l *ssa.Loop) work {
	block := &s.e.F.Blocks[b]
	w, previous := work{instrs: 1}, mir.NoValue
	for _, v := range block.Code {
		switch in := s.e.Instr(v); in.Op {
		case mir.Const, mir.Address, mir.ArgPtr:
		case mir.Call:
			w = w.plus(work{instrs: 4}).plus(s.unpolled[in.Imm])
		case mir.Exit:
			w.instrs += exitWork
		case mir.DivS, mir.DivU, mir.RemS, mir.RemU, mir.DivWide, mir.RemWide, mir.FDiv, mir.Sqrt:
			w.instrs += 8
		case mir.MemZero, mir.MemMove:
			if size, short := s.shortCopy(in); short {
				w.instrs += 1 + size>>bytesPerShift
			}
			for _, address := range in.Args[:len(in.Args)-1] {
				w.bytes += s.movement(address, l)
			}
		default:
			w.instrs++
			if in.Op.Is(mir.Addresses) && in.Args[0] != previous {
				previous = in.Args[0]
				w.bytes += s.movement(previous, l)
			}
		}
	}
	if block.End.Kind == mir.TailCall {
		w = w.plus(s.unpolled[block.End.Imm])
	}
	return w
}

// shortCopy returns a bound on the size of a MemZero or MemMove, and whether that is too short to need a poll.
func (s *Placer) shortCopy(in *mir.Instr) (size int64, short bool) {
	const most = shortWork << bytesPerShift
	size = s.span(in.Args[len(in.Args)-1], most, maxSpanDepth)
	return size, size < most
}

// movement returns how far an address may be from what it was the last time: in the last iteration of l, or else in the last call.
func (s *Placer) movement(address mir.Value, l *ssa.Loop) int64 {
	if l != nil {
		if by, constant := l.Stride(address); constant {
			return sweepWeight * min(max(by, -by), pageBytes)
		}
		if affine, _ := l.Affine(address); affine {
			return sweepWeight * pageBytes / 2 // The stride is unknown, and often small.
		}
	}
	if s.spread(address, l, maxSpanDepth) < cachedBytes {
		return 0
	}
	return pageBytes
}

// spread returns the size of the range that an address stays in, or at least cachedBytes.
func (s *Placer) spread(address mir.Value, l *ssa.Loop, depth int) int64 {
	switch in := s.e.Instr(address); {
	case in.Op == mir.SlotAddr, in.Op == mir.DataAddr, in.Op == mir.Const, l != nil && l.Invariant(address):
		return 0
	case in.Op.IsAdd() && depth > 0:
		return s.spread(in.Args[0], l, depth-1) + s.spread(in.Args[1], l, depth-1)
	}
	return s.span(address, cachedBytes, depth)
}

// span returns an upper bound of a size or an offset, which is never negative. Where it finds none below limit, it returns limit.
func (s *Placer) span(v mir.Value, limit int64, depth int) int64 {
	in, bound := s.e.Instr(v), limit
	arg := func(i int) int64 { return s.span(in.Args[i], limit, depth-1) }
	switch {
	case in.Op == mir.Const && in.Imm >= 0:
		bound = in.Imm
	case depth == 0:
	case in.Op == mir.Load8U, in.Op == mir.Ext8U:
		bound = 0xff
	case in.Op == mir.Ext32U, in.Op == mir.Narrow:
		bound = arg(0)
	case in.Op == mir.And:
		bound = min(arg(0), arg(1))
	case in.Op == mir.Mul:
		bound = arg(0) * arg(1)
	case in.Op == mir.Shl:
		bound = arg(0) << min(arg(1), int64(bits.Len64(uint64(limit))))
	case in.Op == mir.ShrU:
		if count, known := s.e.F.Const(in.Args[1]); known {
			width := 8 * int64(in.Type.Size())
			bound = 1<<min(width-count&(width-1), 62) - 1
		}
	case in.Op == mir.Select && choosesSmaller(in):
		bound = min(arg(2), arg(3))
	}
	return min(bound, limit)
}

// choosesSmaller reports whether a Select gives the smaller of the two values that it compares.
func choosesSmaller(in *mir.Instr) bool {
	cond, x, y := in.Cond, in.Args[0], in.Args[1]
	if in.Args[2] == y {
		cond, x, y = cond.Swap(), y, x
	}
	return in.Args[2] == x && in.Args[3] == y && (cond == mir.Lt || cond == mir.Le || cond == mir.ULt || cond == mir.ULe)
}
