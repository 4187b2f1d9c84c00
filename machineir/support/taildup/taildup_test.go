package taildup_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/support/taildup"
)

// The loop adds the odd numbers below its argument and subtracts the even ones. Its arms meet in b4.
const alternate = `func "alternate"
b0(v1: i64):
	v2: i64 = const #0
	v3: i64 = const #1
	jump -> b1(v2, v2)
b1(v4: i64, v5: i64):
	v6: i64 = and v4, v3
	branch.ne v6, v2 -> b2, b3
b2:
	v7: i64 = add v5, v4
	jump -> b4(v7)
b3:
	v8: i64 = sub v5, v4
	jump -> b4(v8)
b4(v9: i64):
	v10: i64 = add v4, v3
	branch.lt v10, v1 -> b1(v10, v9), b5
b5:
	ctxstore v9 #0
	return
`

func Example() {
	p, err := machineir.Parse([]byte(alternate))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("copies without a profile:", taildup.Run(p))

	profile, before, after := eval.NewProfile(p), make([]uint64, 1), make([]uint64, 1)
	if err := eval.Run(p, &eval.Env{Profile: profile}, []uint64{1000}, before); err != nil {
		log.Fatal(err)
	}
	profile.Apply(p)
	fmt.Println("copies with one:", taildup.Run(p), p.Check())
	fmt.Println(eval.Run(p, &eval.Env{}, []uint64{1000}, after), before, after)
	// Output:
	// copies without a profile: 0
	// copies with one: 1 <nil>
	// <nil> [500] [500]
}
