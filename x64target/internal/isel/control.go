package isel

import (
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/internal/asm"
)

// action selects the ops that check, call or leave.
func (s *Selector) action(v value, in *machineir.Instr) {
	switch in.Op {
	case machineir.Prefetch:
		s.emitAt(asm.Prefetch, 4, 0, 0, s.addressOf(in))
	case machineir.Check:
		cond := s.condition(in.Cond, in.Args[0], in.Args[1])
		s.emit(asm.TrapIf, 0, 0, 0, 0).Cond = cond.Not()
	case machineir.StackCheck:
		s.emitAt(asm.Cmp, 8, 0, 0, address{fixed: asm.Context, disp: abi.StackLimit}).In[asm.A] = asm.RSP
		leave := asm.TrapIf
		if s.Polls {
			leave = asm.YieldIf // The runner may be able to grow the stack.
		}
		s.emit(leave, 0, 0, 0, 0).Cond = asm.Below
	case machineir.Poll:
		s.poll(in.Args[0])
	case machineir.Call:
		s.pass(in.Args)
		s.emit(asm.CallFunc, 0, 0, 0, 0).Ref = int32(in.Imm)
	case machineir.Exit:
		s.emit(asm.CallExit, 0, 0, 0, 0).Ref = int32(in.Imm)
	case machineir.Result:
		s.result(v, in)
	default:
		s.unsupported()
	}
}

func (s *Selector) poll(cost value) {
	imm, constant := s.immediate(cost)
	op, from := asm.SubImm, value(0)
	if !constant {
		op, from = asm.Sub, s.reg(cost)
	}
	sub := s.emit(op, 8, 0, 0, from)
	sub.Dst, sub.In[asm.A], sub.Imm = asm.PollCounter, asm.PollCounter, imm
	s.emit(asm.YieldIf, 0, 0, 0, 0).Cond = asm.Sign
}

// A convention hands out the registers of a list of arguments or results.
type convention struct{ ints, floats int }

func (s *Selector) next(c *convention, t machineir.Type) asm.Reg {
	switch {
	case t.IsGeneral() && c.ints < abi.CallInts:
		c.ints++
		return asm.IntArg(c.ints - 1)
	case !t.IsGeneral() && c.floats < abi.CallFloats:
		c.floats++
		return asm.X0 + asm.Reg(c.floats-1)
	}
	s.unsupported()
	return asm.None
}

func (s *Selector) pass(values []value) {
	var c convention
	for _, v := range values {
		s.emit(asm.Pass, 0, 0, s.reg(v), 0).In[asm.A] = s.next(&c, s.f.Type(v))
	}
}

func (s *Selector) result(v value, in *machineir.Instr) {
	call := len(s.earlier()) - 1
	for s.f.Instrs[s.earlier()[call]].Op != machineir.Call {
		call--
	}
	var c convention
	var r asm.Reg
	for _, t := range s.Program.Funcs[s.f.Instrs[s.earlier()[call]].Imm].Results[:in.Imm+1] {
		r = s.next(&c, t)
	}
	s.emit(asm.Receive, 0, v, 0, 0).Dst = r
}

// receiveParams defines the function's parameters, ahead of the code of its first block.
func (s *Selector) receiveParams(entry *machineir.Block) {
	s.site = 0
	from := len(s.out.Insts)
	if n := s.out.Blocks[0].From; int(n) < from {
		s.site = value(s.out.Insts[from-1].Site)
	}
	var c convention
	for _, v := range entry.Params {
		if r := s.next(&c, s.f.Type(v)); s.wanted(v) {
			s.emit(asm.Receive, 0, v, 0, 0).Dst = r
		}
	}
	slices.Reverse(s.out.Insts[from:])
}

func (s *Selector) end(end *machineir.End) {
	for _, e := range end.Edges {
		for _, v := range e.Args {
			s.want(v)
		}
	}
	switch end.Kind {
	case machineir.Jump:
	case machineir.Branch:
		cond := s.condition(end.Cond, end.Args[0], end.Args[1])
		s.emit(asm.BranchIf, 0, 0, 0, 0).Cond = cond
	case machineir.Table:
		table, entry, target := s.temp(asm.General, 8), s.temp(asm.General, 8), s.temp(asm.General, 8)
		s.emitAt(asm.Lea, 8, table, 0, address{fixed: asm.Cases})
		s.emitAt(asm.MovSX32, 8, entry, 0, address{index: end.Args[0], scale: 2}).Uses[asm.Base] = table
		s.emit(asm.Add, 8, target, entry, table)
		s.emit(asm.JumpTo, 8, 0, 0, target)
	case machineir.Return:
		s.pass(end.Args)
		s.emit(asm.Return, 0, 0, 0, 0)
	case machineir.TailCall:
		s.pass(end.Args)
		s.emit(asm.TailCall, 0, 0, 0, 0).Ref = int32(end.Imm)
	case machineir.Raise:
		s.emit(asm.Raise, 0, 0, 0, 0)
	default:
		s.unsupported()
	}
}
