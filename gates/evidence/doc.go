// Package evidence, for contributors, is the acceptance suite of the evidence runner, its records
// and its child processes.
package evidence
