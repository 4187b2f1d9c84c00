// Package lifecycle, for contributors, is the acceptance suite of the JIT's lifecycle: swapping
// code under load, deoptimizing anywhere, and giving memory back. CI also runs it with -race.
package lifecycle
