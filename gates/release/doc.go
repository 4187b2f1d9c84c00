// Package release, for contributors, tests the project as an outsider gets it: it releases a clone
// of the current commit, installs the libraries and the command outside that clone, and runs them.
//
// The test needs git and the full history, and runs only when asked:
//
//	go test ./gates/release -install
package release
