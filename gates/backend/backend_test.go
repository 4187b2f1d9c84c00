package backend

import (
	"bytes"
	"errors"
	"flag"
	"math/rand/v2"
	"runtime"
	"testing"
	"unsafe"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/codegen"
	"github.com/residua/residua/x64target/legalize"
)

var programs = flag.Uint64("programs", 250, "how many programs to generate")

// memory is on the heap, where its address stays the same.
var memory = make([]byte, memoryBytes)

// evaluate returns the memory that a generated program leaves, and whether it trapped.
func evaluate(t *testing.T, p *mir.Program) ([]byte, bool) {
	rand.NewChaCha8([32]byte{}).Read(memory)
	words := []uint64{uint64(uintptr(unsafe.Pointer(&memory[0]))), 0x9e3779b97f4a7c15, 3, 100, 1<<64 - 1}
	err := eval.Run(p, new(eval.Env), words, nil)
	runtime.KeepAlive(memory)
	if _, trapped := errors.AsType[*eval.Raised](err); err != nil && !trapped {
		t.Fatal(err)
	}
	return bytes.Clone(memory), err != nil
}

func build(final *mir.Program, o codegen.Options) (*capsule.Set, *capsule.Image, error) {
	set, err := codegen.Compile(final, o)
	if err != nil {
		return nil, nil, err
	}
	image, err := compose.Executable(set)
	return set, image, err
}

func validate(final *mir.Program, o codegen.Options) (*capsule.Set, error) {
	set, image, err := build(final, o)
	if err == nil {
		_, err = x64image.Verify(final, set, image)
	}
	return set, err
}

func TestGeneratedPrograms(t *testing.T) {
	for seed := range *programs {
		p := generate(seed)
		want, trapped := evaluate(t, p)
		for _, target := range x64target.Targets() {
			final, o := p.Clone(), codegen.Options{Target: target}
			legalize.Program(final, target)
			set, err := validate(final, o)
			if err != nil {
				t.Fatalf("program %d for %v: %v", seed, target, err)
			}
			if got, traps := evaluate(t, final); !bytes.Equal(got, want) || traps != trapped {
				t.Fatalf("program %d changes when it is legalized for %v", seed, target)
			}
			if again, _ := codegen.Compile(final, o); again.Body.Seal != set.Body.Seal || again.PlanHash() != set.PlanHash() {
				t.Fatalf("program %d for %v gives other code the second time", seed, target)
			}
		}
	}
}
