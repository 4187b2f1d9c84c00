package pipeline_test

import (
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/safety"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

func countdown() *core.Checked {
	p, err := core.Parse("countdown.core", []byte(`core 1
func countdown(n u64) -> u64 {
	jump loop(n, 0)
loop(i u64, steps u64):
	next = shr i, 1
	more = add steps, 1
	done = eq next, n
	branch done, out, loop(next, more)
out:
	return more
}`))
	if err != nil {
		log.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		log.Fatal(err)
	}
	return checked
}

func Example() {
	var stages pipeline.Stages
	_, image, err := pipeline.Compile(countdown(), []int{0}, pipeline.Options{Target: x64target.AVX2, Stages: &stages})
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range stages.Times {
		fmt.Print(t.Stage, ", ")
	}
	fmt.Println("for", image.Target())
	// Output: lower, optimize, legalize, prove, encode, compose, validate, for avx2
}

func TestOptions(t *testing.T) {
	for _, evidence := range []bool{false, true} {
		var stages pipeline.Stages
		var transformed *machineir.Program
		o := pipeline.Options{Evidence: evidence, Stages: &stages, Transform: func(p *machineir.Program) { transformed = p }}
		a, image, err := pipeline.Compile(countdown(), []int{0}, o)
		if err != nil {
			t.Fatal(err)
		}
		if image.Evidence() != evidence || image.Yields() == evidence {
			t.Errorf("with Evidence %t, the image's Evidence is %t and its Yields %t", evidence, image.Evidence(), image.Yields())
		}
		if transformed != a.Final || stages.Optimized == a.Final || stages.Lowered.Hash() == stages.Optimized.Hash() || stages.Verified != image {
			t.Errorf("the stages are not kept apart: %+v", stages)
		}
		if _, again, _ := pipeline.Compile(countdown(), []int{0}, pipeline.Options{Evidence: evidence}); again.CodeHash() != image.CodeHash() {
			t.Error("recording the stages changed the code")
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		entries []int
		options pipeline.Options
		want    error
	}{
		{nil, pipeline.Options{}, pipeline.ErrEntries},
		{[]int{1}, pipeline.Options{}, pipeline.ErrEntries},
		{[]int{0}, pipeline.Options{Target: 9}, pipeline.ErrTarget},
		{[]int{0}, pipeline.Options{Target: x64target.AVX2, Evidence: true}, pipeline.ErrTarget},
	} {
		if _, _, err := pipeline.Compile(countdown(), c.entries, c.options); !errors.Is(err, c.want) {
			t.Errorf("%v with %+v: got %v, want %v", c.entries, c.options, err, c.want)
		}
	}
}

func TestUnsealedCodeIsTheSameAndIsStillChecked(t *testing.T) {
	_, sealed, err := pipeline.Compile(countdown(), []int{0}, pipeline.Options{Stages: new(pipeline.Stages)}) // one stage at a time
	if err != nil {
		t.Fatal(err)
	}
	a, image, err := pipeline.Compile(countdown(), []int{0}, pipeline.Options{Unsealed: true})
	if err != nil {
		t.Fatal(err)
	}
	if a.Set.Sealed() || image.Seal() == sealed.Seal() || image.CodeHash() != sealed.CodeHash() {
		t.Errorf("the seal is %v, and the code's hash %v instead of %v", image.Seal(), image.CodeHash(), sealed.CodeHash())
	}
	for name, b := range map[string]*byte{"code": &a.Image.Code[a.Image.Entry], "code's hash": &a.Image.CodeHash[0], "image's seal": &a.Image.Seal[0]} {
		*b ^= 1
		if _, err := a.Verify(nil); err == nil {
			t.Errorf("a change to the %s passes", name)
		}
		*b ^= 1
	}
}

func TestAnImageIsSafeOnlyWithTheProofOfItsOwnProgram(t *testing.T) {
	var artifacts [2]pipeline.Artifact
	for i := range artifacts {
		a, image, err := pipeline.Compile(countdown(), []int{0}, pipeline.Options{})
		if err != nil || !image.Safe() {
			t.Fatalf("the image is not safe: %v", err)
		}
		artifacts[i] = a
	}
	a := artifacts[0]
	pending, err := x64image.VerifyAhead(core.Limits{}, a.Final, a.Set, a.Image)
	if err != nil {
		t.Fatal(err)
	}
	for name, proof := range map[string]safety.Proof{"no proof": {}, "another program's proof": artifacts[1].Proof} {
		if image, err := pending.Proved(proof); err == nil || image.Safe() {
			t.Errorf("%s was accepted", name)
		}
	}
	if image, err := new(x64image.Pending).Proved(safety.Proof{}); err == nil || image.Safe() {
		t.Error("the zero Pending was accepted")
	}
	if image, err := pending.Proved(a.Proof); err != nil || !image.Safe() {
		t.Errorf("its own proof was refused: %v", err)
	}
	a.Image.Code[len(a.Image.Code)/2] ^= 1
	if _, err := a.Verify(nil); err == nil {
		t.Error("an image that changed after Compile was verified again")
	}
}
