// Package coracle, for contributors, has a C compiler check the back end: it builds Machine IR,
// written as C, and runs it as one more engine of the differential gate.
//
// That code is not validated byte by byte, so the oracle exists only in this
// package's tests, which no library or command can import. It admits only checked
// programs that never call the host, and the tests skip without cgo or a C compiler.
package coracle
