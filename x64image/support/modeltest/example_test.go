package modeltest_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/residua/residua/x64image/support/modeltest"
	"github.com/residua/residua/x64target"
)

// A processor that does nothing is soon found out.
func ExampleTrials() {
	var trials, failed int
	modeltest.Trials(rand.New(rand.NewPCG(1, 1)), x64target.Baseline, 1, func(t *modeltest.Trial) {
		trials++
		if t.Check(&t.Before) != nil {
			failed++
		}
	})
	fmt.Println(failed > trials*9/10)
	// Output: true
}
