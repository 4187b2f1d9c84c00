//go:build amd64 || arm64

package specialization

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/jit"
)

const fieldFrame = `package p
func host(x int) int
type VM struct { Code []int; N int; Parent *VM }
type holder struct { vm *VM }
func deep(vm *VM, n int) int { if n > 0 { return deep(vm, n-1) * deep(vm, 0) / 7 }; return vm.Code[1] }
func held(h *holder, n int) int { if n > 0 { return held(h, n-1) * held(h, 0) / 7 }; return h.vm.Code[1] }
func copied(vm VM, n int) int { if n > 0 { return copied(vm, n-1) * copied(vm, 0) / 7 }; return vm.Code[1] }
func pick(p, q *VM, n int) *VM { if n > 0 { return pick(q, p, n-1) }; return p }
func Run(vm, other *VM, n int) int {
	BODY
}`

type fieldVM struct {
	Code   []int
	N      int
	Parent *fieldVM
}

// Each body gives 7 if it sees the static code. The caller's field holds the same code, or none.
func TestStaticFieldHidesTheCallers(t *testing.T) {
	for body, refused := range map[string]bool{
		"return vm.Code[n-1]":                                     false,
		"return len(vm.Code) + 5":                                 false,
		"return deep(vm, n)":                                      false,
		"vm.N = host(n); return vm.Code[1]":                       false,
		"local := *vm; return deep(&local, n)":                    false,
		"return copied(*vm, n)":                                   false,
		"h := holder{vm}; return h.vm.Code[1]":                    false,
		"other.N++; vm.Parent.N++; return vm.Code[1]":             false,
		"child := VM{Code: []int{n, 7}}; return deep(&child, n)":  false,
		"return other.Code[1]":                                    true,
		"return vm.Parent.Code[1]":                                true,
		"local := *other; return local.Code[1]":                   true,
		"return copied(*other, n)":                                true,
		"return held(&holder{vm}, n)":                             true,
		"return pick(vm, &VM{}, n).Code[1]":                       true,
		"p := &VM{}; if n > 0 { p = vm }; return p.Code[1]":       true,
		"all := [4]*VM{2: vm}; return all[n].Code[1]":             true,
		"var all [4]VM; all[n] = *other; return all[n&2].Code[1]": true,
	} {
		p, err := gosrc.Compile("vm.go", []byte(strings.Replace(fieldFrame, "BODY", body, 1)), "Run")
		if err != nil {
			t.Fatal(err)
		}
		for _, options := range [][]jit.Option{nil, {jit.Interpret()}} {
			if len(p.Hosts) > 0 {
				options = append(options, jit.Grant("host", func(x int) int { return x }))
			}
			unit, err := jit.Compile(p, "Run", append(options, jit.Static("vm.Code", []int{3, 7}))...)
			if _, typed := errors.AsType[*specialize.RequestError](err); refused && typed && strings.Contains(err.Error(), "vm.go:") {
				continue
			} else if refused || err != nil {
				t.Errorf("%s: error %v, want a refusal: %v", body, err, refused)
				continue
			}
			for _, code := range [][]int{nil, {3, 7}} {
				vm := &fieldVM{Code: code}
				vm.Parent = vm
				if got, err := unit.Call(context.Background(), vm, vm, 2); err != nil || got[0] != 7 {
					t.Errorf("%s: with the field %v: %v, %v", body, code, got, err)
				}
			}
			unit.Close()
		}
	}
}
