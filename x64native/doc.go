// Package x64native, for all users, is the root of the module that runs validated code, of which most users need only
// [github.com/residua/residua/x64native/jit].
//
// Packages suite, failure, evidence and candidate are for programs that seal records of runs, as
// docs/evidence.md describes. Package pipeline is for tools that look at the stages of the compiler.
package x64native

// With this import, `go get` of the module fetches all that building jit needs.
import _ "github.com/residua/residua/x64native/jit"
