// Package goroot, only for the project's tests, finds the programs with which Go tests its own compiler.
package goroot

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A Program is a main package of one file that is marked to be run without arguments.
type Program struct {
	Name   string // its path below GOROOT/test
	Dir    string // GOROOT/test, where it expects to run
	Source []byte
	Output []byte // what it must print
}

// Programs returns the programs in some directories of root/test, or none if Go is installed without them.
func Programs(root string, dirs ...string) (programs []Program, err error) {
	test := filepath.Join(root, "test")
	for _, dir := range dirs {
		paths, _ := filepath.Glob(filepath.Join(test, dir, "*.go")) // The pattern is valid.
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if first, _, _ := bytes.Cut(source, []byte("\n")); string(bytes.TrimSpace(first)) == "// run" {
				output, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out") // Without the file it prints nothing.
				programs = append(programs, Program{filepath.ToSlash(filepath.Join(dir, filepath.Base(path))), test, source, output})
			}
		}
	}
	return programs, nil
}

// Sample reorders programs by a seed and returns the first n. If there are no more than n, it returns them as they are.
func Sample(programs []Program, n int, seed uint64) []Program {
	if n >= len(programs) {
		return programs
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(programs), func(i, j int) { programs[i], programs[j] = programs[j], programs[i] })
	return programs[:n]
}
