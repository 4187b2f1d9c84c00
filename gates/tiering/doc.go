// Package tiering, for contributors, holds that a VM with a JIT from residua generate does exactly what it does
// without one: the same values with the same identities, in every slot, at each call to Go and after a panic.
package tiering
