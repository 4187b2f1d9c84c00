package eval_test

import (
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
)

// program returns an entry of one lane, v1, with the given code.
func program(code string) *machineir.Program {
	return parse("trap bounds\nservice host 0\nfunc \"f\"\nb0(v1: i64):\n" + code)
}

func parse(text string) *machineir.Program {
	p, err := machineir.Parse([]byte(text))
	if err == nil {
		err = p.Check()
	}
	if err != nil {
		log.Fatal(err)
	}
	return p
}

func ExampleRun() {
	p := program(`
		v2: i64 = const #1
		jump -> b1(v1)
	b1(v3: i64):
		v4: i64 = shru v3, v2
		branch.ugt v4, v2 -> b1(v4), b2
	b2:
		ctxstore v4 #0
		return`)
	env, results := eval.Env{Profile: eval.NewProfile(p)}, make([]uint64, 1)
	err := eval.Run(p, &env, []uint64{1024}, results)
	fmt.Println(results, err, env.Profile.Counts())
	// Output: [1] <nil> [1 9 1]
}

func TestRunsThatFail(t *testing.T) {
	for code, want := range map[string]error{
		"check.ult v1, v1 #0\nreturn":                       op.Bounds,
		"v2: i64 = divu v1, v1\nreturn":                     eval.ErrUndefined,
		"v2: i64 = not v1\ntable v2 -> b1\nb1:\nreturn":     eval.ErrUndefined,
		"exit #0\nreturn":                                   eval.ErrUndefined,
		"jump -> b1\nb1:\njump -> b1":                       eval.ErrStepLimit,
		"call #1\nreturn\nfunc \"g\"\nb0:\ncall #1\nreturn": op.StackOverflow,
		"call #1\nreturn\nfunc \"g\"\nb0:\ntailcall #1":     eval.ErrStepLimit,
	} {
		if err := eval.Run(program(code), &eval.Env{MaxSteps: 2 * eval.MaxDepth}, []uint64{0}, nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v, from\n%s", err, want, code)
		}
	}
}
