package isel

import "github.com/residua/residua/machineir"

// vector selects an instruction on vectors and reports whether it did. Plain loads and stores may be left to the caller.
func (s *Selector) vector(v value, in *machineir.Instr) bool { return false }
