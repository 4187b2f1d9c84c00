package pipeline

import (
	"github.com/residua/residua/x64target"
	"golang.org/x/sys/cpu"
)

// HostTarget returns the best target that this processor and its operating system run, or the baseline if it is no x86-64.
//
// Each extension is tested by its own CPUID bit, since a hypervisor may hide any one of them, and a
// processor without LZCNT or BMI1 runs LZCNT and TZCNT as other instructions, with no fault.
// The cpu package reports AVX and AVX-512 only if the system saves their registers.
func HostTarget() x64target.Target {
	x := &cpu.X86
	scalar := x.HasBMI1 && x.HasBMI2 && x.HasLZCNT && x.HasPOPCNT
	// Emulators also ask for the extension that first had an instruction, whatever its encoding.
	vector := x.HasAVX && x.HasAVX2 && x.HasFMA && x.HasSSSE3 && x.HasSSE41 && x.HasSSE42
	wide := x.HasAVX512 && x.HasAVX512F && x.HasAVX512BW && x.HasAVX512CD && x.HasAVX512DQ && x.HasAVX512VL
	switch {
	case !scalar || !vector:
		return x64target.Baseline
	case !wide:
		return x64target.AVX2
	}
	return x64target.AVX512
}
