// Package backend, for contributors, tests the code generator on Machine IR that no optimizer would
// leave, with the evaluator and the validator as judges, and times it on large functions.
package backend
