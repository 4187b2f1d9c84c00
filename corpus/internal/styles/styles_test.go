package styles_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/residua/residua/corpus/internal/guest"
	"github.com/residua/residua/corpus/internal/styles"
)

func Example() {
	fib := styles.Samples()[2].Funcs
	vm := styles.CompileRegisters(fib)
	vm.Regs[0] = 10
	fmt.Println(styles.Walk(fib, 10), styles.RunRegisters(vm), styles.RunFrames(styles.CompileFrames(fib), make([]int64, 64), 10))
	// Output: 55 55 55
}

func TestInterpretersAgree(t *testing.T) {
	r, fault := rand.New(rand.NewPCG(1, 1)), errors.New("fault")
	for i := range 500 {
		funcs, n := styles.Random(r), r.Int64N(40)-5
		vm := styles.CompileRegisters(funcs)
		vm.Regs[0] = n
		var outcomes [3]string
		for j, run := range []func() int64{
			func() int64 { return styles.Walk(funcs, n) },
			func() int64 { return styles.RunRegisters(vm) },
			func() int64 { return styles.RunFrames(styles.CompileFrames(funcs), make([]int64, 1024), n) },
		} {
			if err := guest.Catch(fault, func() { outcomes[j] = fmt.Sprint(run()) }); err != nil {
				outcomes[j] = err.Error()
			}
		}
		if outcomes[0] != outcomes[1] || outcomes[0] != outcomes[2] {
			t.Fatalf("program %d: %q", i, outcomes)
		}
	}
}

func TestMatcherAgreesWithRegexp(t *testing.T) {
	const text = "abcaabbccabacbcaacb"
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		expression := styles.RandomPattern(r)
		pattern, err := styles.CompilePattern(expression)
		if err != nil {
			t.Fatal(err)
		}
		want, re := 0, regexp.MustCompile("^(?:"+expression+")")
		for i := range text {
			if re.MatchString(text[i:]) {
				want++
			}
		}
		if got := styles.CountMatches(pattern, text); got != want {
			t.Fatalf("%s matches %d times, want %d", expression, got, want)
		}
	}
}
