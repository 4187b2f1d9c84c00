//go:build amd64 || arm64

package jit_test

import (
	"errors"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

func TestGrantForAFunctionWithABodyIsRefused(t *testing.T) {
	prog := must(gosrc.Compile("a.go", []byte(`package p
type T struct{}
func (T) method() int { return 1 }
func called() int { return 1 }
func inlined() []int { return []int{1} }
func generic[E any]() int { return 1 }
func early() int { return 1 }
func unreached() int { return 1 }
func host() int
var n = early()
func F() int { return T{}.method() + called() + inlined()[0] + generic[int]() + n + host() }`), "F"))(t)
	for name, refused := range map[string]bool{
		"T.method": true, "called": true, "inlined": true, "generic": true, "early": true, "F": true,
		"unreached": false, "spare": false,
	} {
		two := func() int { return 2 }
		unit, err := jit.Compile(prog, "F", jit.Interpret(), jit.Grants{"host": two, name: two})
		unit.Close()
		if refusal, ok := errors.AsType[*jit.ArgumentError](err); ok != refused || ok && refusal.Func != name || !ok && err != nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
