package core_test

import (
	"fmt"

	"github.com/residua/residua/core"
)

func Example() {
	p, err := core.Parse("leak.core", []byte(`func leak() -> *int {
	counter: *int = scratch
	return counter
}`))
	if err == nil {
		_, err = core.Check(p)
	}
	fmt.Println(err)
	// Output: leak.core:3:2: a pointer into the local variable counter is returned; allocate it on the heap, return a copy, or have the caller pass the memory in
}
