package codegen_test

import (
	"fmt"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/codegen"
)

func Example() {
	p, _ := machineir.Parse([]byte(`func "sum"
b0(v1: i64, v2: i64):
	v3: i64 = add v1, v2
	ctxstore v3 #0
	return
`))
	set, err := codegen.Compile(p, codegen.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(codegen.Listing(p, set))
	// Output:
	// func "sum" frame 0
	// b0:
	// 	add rdi, rsi                                // v3
	// 	mov qword ptr [r15], rdi                    // v4
	// 	jmp return
}
