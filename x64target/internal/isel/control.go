package isel

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/isel/match"
)

// selectAction selects the ops that check, call or leave.
func selectAction(e *emit.Emitter, v value, in *machineir.Instr) {
	switch in.Op {
	case machineir.Prefetch:
		e.EmitAt(asm.Prefetch, 4, 0, 0, e.AddressOf(in))
	case machineir.Check:
		cond := compareOrCarry(e, in.Cond, in.Args[0], in.Args[1])
		e.Emit(asm.TrapIf, 0, 0, 0, 0).Cond = cond.Not()
	case machineir.StackCheck:
		e.EmitAt(asm.Cmp, 8, 0, 0, match.Address{Fixed: asm.Context, Disp: abi.StackLimit}).In[asm.A] = asm.RSP
		leave := asm.TrapIf
		if e.Polls {
			leave = asm.YieldIf // The runner may be able to grow the stack.
		}
		e.Emit(leave, 0, 0, 0, 0).Cond = asm.Below
	case machineir.Poll:
		selectPoll(e, in.Args[0])
	case machineir.Call:
		passValues(e, in.Args)
		e.Emit(asm.CallFunc, 0, 0, 0, 0).Ref = int32(in.Imm)
	case machineir.Exit:
		e.Emit(asm.CallExit, 0, 0, 0, 0).Ref = int32(in.Imm)
	case machineir.Result:
		selectResult(e, v, in)
	default:
		e.Unsupported()
	}
}

func selectPoll(e *emit.Emitter, cost value) {
	imm, constant := e.At.Immediate(cost)
	op, from := asm.SubImm, value(0)
	if !constant {
		op, from = asm.Sub, e.Reg(cost)
	}
	sub := e.Emit(op, 8, 0, 0, from)
	sub.Dst, sub.In[asm.A], sub.Imm = asm.PollCounter, asm.PollCounter, imm
	e.Emit(asm.YieldIf, 0, 0, 0, 0).Cond = asm.Sign
}

// A convention hands out the registers of a list of arguments or results.
type convention struct{ ints, floats int }

func nextRegister(e *emit.Emitter, c *convention, t machineir.Type) asm.Reg {
	switch {
	case t.IsGeneral() && c.ints < abi.CallInts:
		c.ints++
		return asm.IntArg(c.ints - 1)
	case !t.IsGeneral() && c.floats < abi.CallFloats:
		c.floats++
		return asm.X0 + asm.Reg(c.floats-1)
	}
	e.Unsupported()
	return asm.None
}

func passValues(e *emit.Emitter, values []value) {
	var c convention
	for _, v := range values {
		e.Emit(asm.Pass, 0, 0, e.Reg(v), 0).In[asm.A] = nextRegister(e, &c, e.At.Func.Type(v))
	}
}

func selectResult(e *emit.Emitter, v value, in *machineir.Instr) {
	call := len(e.At.Earlier()) - 1
	for e.At.Instr(e.At.Earlier()[call]).Op != machineir.Call {
		call--
	}
	var c convention
	var r asm.Reg
	for _, t := range e.Program.Funcs[e.At.Instr(e.At.Earlier()[call]).Imm].Results[:in.Imm+1] {
		r = nextRegister(e, &c, t)
	}
	e.Emit(asm.Receive, 0, v, 0, 0).Dst = r
}

// receiveParams defines the function's parameters.
func receiveParams(e *emit.Emitter, entry *machineir.Block) {
	var c convention
	for _, v := range entry.Params {
		if r := nextRegister(e, &c, e.At.Func.Type(v)); e.At.Wanted(v) {
			e.Emit(asm.Receive, 0, v, 0, 0).Dst = r
		}
	}
}

func selectEnd(e *emit.Emitter, end *machineir.End) {
	for _, edge := range end.Edges {
		for _, v := range edge.Args {
			e.Want(v)
		}
	}
	switch end.Kind {
	case machineir.Jump:
	case machineir.Branch:
		cond := compareOrCarry(e, end.Cond, end.Args[0], end.Args[1])
		e.Emit(asm.BranchIf, 0, 0, 0, 0).Cond = cond
	case machineir.Table:
		table, entry, target := e.Temp(asm.General, 8), e.Temp(asm.General, 8), e.Temp(asm.General, 8)
		e.EmitAt(asm.Lea, 8, table, 0, match.Address{Fixed: asm.Cases})
		e.EmitAt(asm.MovSX32, 8, entry, 0, match.Address{Index: end.Args[0], Scale: 2}).Uses[asm.Base] = table
		e.Emit(asm.Add, 8, target, entry, table)
		e.Emit(asm.JumpTo, 8, 0, 0, target)
	case machineir.Return:
		passValues(e, end.Args)
		e.Emit(asm.Return, 0, 0, 0, 0)
	case machineir.TailCall:
		passValues(e, end.Args)
		e.Emit(asm.TailCall, 0, 0, 0, 0).Ref = int32(end.Imm)
	case machineir.Raise:
		e.Emit(asm.Raise, 0, 0, 0, 0)
	default:
		e.Unsupported()
	}
}
