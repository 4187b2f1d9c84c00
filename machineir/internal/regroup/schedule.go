package regroup

// A processor overlaps two chains only if both are among the few dozen instructions that wait in its
// queues. The source of a cipher has one long chain after another, so a list scheduler interleaves them:
//
//	a1 = add a0, x; a2 = rotl a1, 7            a1 = add a0, x; b1 = add b0, y
//	b1 = add b0, y; b2 = rotl b1, 7     =>     a2 = rotl a1, 7; b2 = rotl b1, 7
//
// It takes the first instruction of a window that could start soonest. Only pure instructions and loads
// overtake others, a load never one that acts, and together they may hold only a few more registers.

import (
	"math"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	minScheduledSize = 48 // a shorter block fits the processor's queues
	window           = 32 // a longer one gains ChaCha20 and BLAKE2b nothing, and half as long loses half of their gain
	arithmeticUnits  = 4
	spareRegisters   = 2
)

// A Scheduler keeps its buffers from one function to the next. The zero value is ready to use.
type Scheduler struct {
	e      *ssa.Editor
	values []slot
}

// A slot is what the scheduler knows of a value of the block in hand.
type slot struct {
	waiting bool  // whether it is yet to be placed
	ready   int32 // the cycle
	uses    int32 // by instructions that wait, and by the block's end
	debt    int32 // the registers held early by those that have overtaken it, and none after it
}

// Run schedules the blocks in which nearly every instruction waits for the one before.
func (s *Scheduler) Run(e *ssa.Editor) (changed bool) {
	s.e = e
	for b := range e.F.Blocks {
		block := &e.F.Blocks[b]
		if block.Cold || len(block.Code) < minScheduledSize || slices.ContainsFunc(block.Code, s.isFixed) {
			continue
		}
		s.values = ssa.Extended(s.values, len(e.F.Instrs))
		s.reset(block)
		if 4*s.cyclesInOrder(block.Code) >= 3*len(block.Code) {
			s.reset(block)
			s.schedule(block.Code)
			changed = true
		}
	}
	return changed
}

// isFixed reports whether an instruction is a call, is on vectors, or shares a machine instruction or a flag with its neighbor.
func (s *Scheduler) isFixed(v mir.Value) bool {
	in := s.e.Instr(v)
	return in.Op == mir.Call || in.Op == mir.Exit || in.Type.IsVector() ||
		in.Op.TakesCarry() || in.Op == mir.MulHighU || in.Op == mir.MulHighS || in.Op.IsDivision() || in.Op.DividesWide()
}

func (s *Scheduler) reset(block *mir.Block) {
	ssa.EachOperand(s.e.F, block, func(operands []mir.Value) {
		for _, v := range operands {
			s.values[v] = slot{}
		}
	})
	for _, v := range block.Code {
		s.values[v] = slot{waiting: true}
	}
	ssa.EachOperand(s.e.F, block, func(operands []mir.Value) {
		for _, v := range operands {
			s.values[v].uses++
		}
	})
}

// delay is the latency of arithmetic. Accesses have units of their own, and mostly run ahead.
func delay(in *mir.Instr) int32 {
	if in.Op.IsAccess() {
		return 0
	}
	return ssa.Latency(in)
}

// cyclesInOrder returns how long some code would take if no instruction could start before an earlier one.
func (s *Scheduler) cyclesInOrder(code []mir.Value) int {
	var cycle int32
	for _, v := range code {
		in := s.e.Instr(v)
		for _, arg := range in.Args {
			cycle = max(cycle, s.values[arg].ready)
		}
		s.values[v].ready = cycle + delay(in)
	}
	return int(cycle)
}

func (s *Scheduler) schedule(code []mir.Value) {
	var cycle, started, debt int32
	for len(code) > 0 {
		i, start := s.pick(code[:min(len(code), window)], cycle, spareRegisters-debt)
		v := code[i]
		in, state := s.e.Instr(v), &s.values[v]
		if i == 0 {
			debt -= state.debt
		} else {
			growth := s.growth(in)
			s.values[code[i-1]].debt += state.debt + growth
			debt += growth
		}
		copy(code[1:i+1], code)
		code[0], code = v, code[1:]
		for _, arg := range in.Args {
			s.values[arg].uses--
		}
		if start > cycle || started == arithmeticUnits {
			cycle, started = max(start, cycle+1), 0
		}
		state.waiting, state.ready = false, cycle+delay(in)
		started += min(delay(in), 1)
	}
}

// pick returns the index of the instruction to place next, and the cycle in which it can start.
func (s *Scheduler) pick(code []mir.Value, cycle, room int32) (best int, soonest int32) {
	soonest, acted := math.MaxInt32, false
	for i := 0; i < len(code) && soonest > cycle; i++ {
		in := s.e.Instr(code[i])
		free, start := i == 0 || in.Op.Is(mir.Pure) || in.Op.Info().Form == mir.Loads && !acted, cycle
		acted = acted || in.Op.Is(mir.Acts)
		for _, arg := range in.Args {
			free, start = free && !s.values[arg].waiting, max(start, s.values[arg].ready)
		}
		if free && start < soonest && (i == 0 || s.growth(in) <= max(room, 0)) {
			best, soonest = i, start
		}
	}
	return best, soonest
}

// growth returns how many more values are live after an instruction than before it.
func (s *Scheduler) growth(in *mir.Instr) int32 {
	n := int32(1)
	for _, arg := range in.Args {
		if s.values[arg].uses == 1 && s.e.Instr(arg).Op != mir.Const {
			n--
		}
	}
	return n
}
