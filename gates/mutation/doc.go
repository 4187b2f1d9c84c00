// Package mutation, for contributors, is the gate that shows the decoder and the validator catching
// faults: no mutant of its subjects' code is both accepted and wrong.
//
// By default it tries a sample of each subject's mutants; -exhaustive tries them all.
package mutation
