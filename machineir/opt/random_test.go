package opt_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/opt"
)

var (
	programs  = flag.Int("programs", 1500, "how many random programs to try")
	pollEvery = flag.Int("polls", 100, "check the polls of one random program in so many, which is slow")
	firstSeed = flag.Int("seed", 0, "the seed of the first random program")
)

// optimized returns an optimized copy of a program, which it checks after every pass.
func optimized(t testing.TB, p *mir.Program, features mir.Features) (*mir.Program, opt.Report) {
	t.Helper()
	q := p.Clone()
	report, err := opt.Run(q, opt.Options{Features: features, AfterPass: func(pass string) {
		if err := q.Check(); err != nil {
			t.Fatalf("after %s: %v\n%v", pass, err, q)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	return q, report
}

// heap keeps the arrays that programs get off the stack, which may move.
var heap []int64

// wordsOf returns the address of a copy of an array, its length and further arguments.
func wordsOf(array, args []int64) []uint64 {
	heap = append(slices.Clone(array), 0)
	words := []uint64{uint64(uintptr(unsafe.Pointer(&heap[0]))), uint64(len(array))}
	for _, arg := range args {
		words = append(words, uint64(arg))
	}
	return words
}

// outcome runs a program and describes all that can be seen of the run.
func outcome(p *mir.Program, array []int64, args []int64, maxSteps int64) (string, error) {
	var result [1]uint64
	err := eval.Run(p, &eval.Env{MaxSteps: maxSteps}, wordsOf(array, args), result[:])
	if raised, ok := errors.AsType[*eval.Raised](err); ok {
		var lines []int
		for _, pos := range raised.Stack {
			for _, at := range p.Positions.AppendChain(nil, pos) {
				lines = append(lines, at.Line)
			}
		}
		return fmt.Sprint("trap ", raised.Trap.Fault.String(), " ", lines[:min(len(lines), 16)], " ", heap[:len(array)]), nil
	}
	return fmt.Sprint(int64(result[0]), " ", heap[:len(array)]), err
}

func TestRandomPrograms(t *testing.T) {
	compared := 0
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		p := generate(r)
		if err := p.Check(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			features := mir.Features{VectorBytes: pick(r, 0, 0, 16, 64)}
			q, _ := optimized(t, p, features)
			if again := p.Clone(); seed%4 == 0 {
				opt.Run(again, opt.Options{Features: features})
				if again.Hash() != q.Hash() {
					t.Fatalf("a second run gives\n%v\nafter\n%v", again, q)
				}
			}
			for range 6 {
				array, args := make([]int64, pick(r, 0, 3, 12, 12, 20)), []int64{number(r), number(r), number(r)}
				for i := range array {
					array[i] = number(r)
				}
				want, err := outcome(p, array, args, 1500)
				if errors.Is(err, eval.ErrStepLimit) {
					if seed%*pollEvery == 0 {
						expectPolls(t, q, array, args)
					}
					continue
				}
				got, err := outcome(q, array, args, 20000)
				compared++
				if got != want || err != nil {
					t.Fatalf("on %v %v:\n got %s (%v)\nwant %s\n%v\n%v", array, args, got, err, want, p, q)
				}
			}
		})
		if t.Failed() {
			return
		}
	}
	if compared < 4**programs && *programs > 100 {
		t.Errorf("only %d runs ended", compared)
	}
}
