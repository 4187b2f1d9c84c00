// Package realcpu has only tests, which run the validator's model of each instruction
// against the processor. They are the one place where bytes are mapped without being validated.
package realcpu
