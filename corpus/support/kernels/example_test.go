package kernels_test

import (
	"fmt"

	"github.com/residua/residua/corpus/support/kernels"
)

func Example() {
	k, _ := kernels.Lookup("fib")
	args := k.Args(kernels.Small)
	fmt.Println(k.File, k.Entry, args, k.Call(args))
	// Output: fib.go Fib [16] [987]
}
