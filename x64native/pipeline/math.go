package pipeline

import (
	"runtime"

	"golang.org/x/sys/cpu"

	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/x64target"
)

// HostMath returns the math functions that code for a target can compute itself, with the bits that they have in this process.
func HostMath(target x64target.Target) (set lower.MathSet) {
	fuses := target >= x64target.AVX2
	if fuses {
		set |= lower.MathOf("FMA")
	}
	if !knowsMath || runtime.GOARCH != "amd64" {
		return set
	}
	set |= lower.MathOf("Hypot", "Log", "Log10")
	if fuses && cpu.X86.HasAVX && cpu.X86.HasFMA { // Otherwise Go takes other steps.
		set |= lower.MathOf("Exp")
	}
	if !compilerFuses() { // These are written in Go.
		set |= lower.MathOf("Sin", "Cos", "Log2")
	}
	return set
}

// compilerFuses reports whether Go's compiler has fused products with sums, as it does from GOAMD64=v3 up.
func compilerFuses() bool { return productPlus(1+0x1p-30, 1-0x1p-30, -1) != 0 }

//go:noinline
func productPlus(x, y, z float64) float64 { return x*y + z }
