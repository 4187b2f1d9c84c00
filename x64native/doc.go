// Package x64native is the root of the module that runs validated code. Package
// [github.com/residua/residua/x64native/jit] compiles and calls programs, and package
// [github.com/residua/residua/x64native/evidence] seals records of their runs.
package x64native

// With this import, `go get` of the module fetches all that building jit needs.
import _ "github.com/residua/residua/x64native/jit"
