package legalize

import "github.com/residua/residua/machineir"

// vectorExpansion is expansionOf for an instruction on vectors.
func (l *legalizer) vectorExpansion(in *machineir.Instr) expansion { return nil }
