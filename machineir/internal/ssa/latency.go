package ssa

import mir "github.com/residua/residua/machineir"

// Latency returns about how many cycles pass between an instruction's operands and its result.
func Latency(in *mir.Instr) int32 {
	switch {
	case in.Op.IsAccess():
		return 5
	case in.Op == mir.Mul || in.Op == mir.MulHighS || in.Op == mir.MulHighU || in.Type.IsFloat():
		return 3
	case in.Op.IsDivision() || in.Op.DividesWide():
		return 12
	case in.Op.Is(mir.HasCond):
		return 2
	case in.Op == mir.Const || in.Op == mir.PtrAdd || in.Op == mir.Ext32U || in.Op == mir.Narrow:
		return 0
	}
	return 1
}
