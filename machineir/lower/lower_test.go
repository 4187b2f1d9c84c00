package lower_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/goldentest"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/calls"
	"github.com/residua/residua/machineir/lower"
)

func lowered(name string, text []byte) *machineir.Program {
	p, err := core.Parse(name, text)
	if err == nil {
		_, err = core.Check(p)
	}
	if err != nil {
		log.Fatal(err)
	}
	return lower.Program(p, []int{0}, lower.Options{})
}

func ExampleProgram() {
	fmt.Print(lowered("next.core", []byte("core 1\nfunc next(x u8) -> u8 {\ny = add x, 1\nreturn y\n}")))
	// Output:
	// func "next"
	// b0(v1: i64):
	// 	v3: i32 = const #1
	// 	v2: i32 = narrow v1
	// 	v4: i32 = add v2, v3
	// 	v5: i32 = ext8u v4
	// 	v6: i64 = ext32u v5
	// 	ctxstore v6 #0
	// 	return
}

// What lowered programs compute is compared with the interpreter in gates/differential.
func TestListings(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.core")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		p := lowered(name, text)
		calls.Fit(p)
		if err := p.Check(); err != nil {
			t.Fatal(err)
		}
		goldentest.Check(t, strings.TrimSuffix(name, ".core")+".mir", p.String())
	}
}

func TestNothingFollowsASafePointThatAlwaysFails(t *testing.T) {
	p, err := core.Parse("exit.core", []byte(`core 1
func f(x i64) -> i64 {
	never = const false
	safepoint never, x
	jump rest
rest:
	y = mul x, x
	return y
}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, deoptimize := range []bool{false, true} {
		m := lower.Program(p, []int{0}, lower.Options{Deoptimize: deoptimize})
		if err := m.Check(); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(m.String(), "mul") == deoptimize || strings.Contains(m.String(), "exit") != deoptimize {
			t.Errorf("with Deoptimize %v:\n%v", deoptimize, m)
		}
	}
}
