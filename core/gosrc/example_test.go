package gosrc_test

import (
	"fmt"

	"github.com/residua/residua/core/gosrc"
)

func ExampleCompile() {
	prog, err := gosrc.Compile("square.go", []byte(`package p

func Square[T int | float64](x T) T { return x * x }
`), "Square[float64]")
	if err != nil {
		fmt.Println(err)
		return
	}
	square := prog.Funcs[prog.Func("Square[float64]")]
	fmt.Println(square.ParamNames, square.Results)
	// Output: [x] [f64]
}

func ExampleCheck() {
	for _, refusal := range gosrc.Check([]gosrc.File{{Name: "words.go", Source: []byte(`package p

func Count(words []string) int {
	seen := map[string]bool{}
	defer clear(seen)
	return len(words)
}
`)}}) {
		fmt.Println(refusal)
	}
	// Output:
	// words.go:4:10: a map is not supported: use an array, a sorted slice or a switch, or residua generate
	// words.go:5:2: defer is not supported: make the call before each return; a panic reaches the caller as a trap
}
