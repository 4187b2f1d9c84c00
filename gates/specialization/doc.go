// Package specialization, for contributors, is the specializer's acceptance suite: the strict
// policy's required evidence, and agreement between source and residual programs on generated
// programs and on random programs of every guest language.
package specialization
