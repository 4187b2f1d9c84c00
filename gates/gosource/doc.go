// Package gosource, for contributors, checks Go source, through every stage and on both engines,
// against go build: random functions, functions of the standard library, the built-in packages, the
// programs that test Go's own compiler, and faults that other compilers have shipped.
//
// The long runs are
//
//	go test ./gates/gosource -run Random -functions 20000 -timeout 0
//	go test ./gates/gosource -run GoTestPrograms -programs 0 -v
package gosource
