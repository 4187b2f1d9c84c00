// Package gosource checks Go source, through every stage and on both engines,
// against go build: random functions, functions of the standard library, the
// built-in packages, and faults that other compilers have shipped.
//
// The long run is
//
//	go test ./gates/gosource -run Random -functions 20000 -timeout 0
package gosource
