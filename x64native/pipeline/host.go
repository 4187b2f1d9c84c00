package pipeline

import (
	"github.com/residua/residua/x64target"
	"golang.org/x/sys/cpu"
)

// HostTarget returns the best target that this processor runs, or the baseline if it is no x86-64.
func HostTarget() x64target.Target {
	x := &cpu.X86
	// Package cpu does not report LZCNT, which every processor with BMI2 has.
	switch {
	case !(x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasPOPCNT):
		return x64target.Baseline
	case !(x.HasAVX512F && x.HasAVX512BW && x.HasAVX512CD && x.HasAVX512DQ && x.HasAVX512VL):
		return x64target.AVX2
	}
	return x64target.AVX512
}
