package abi_test

import (
	"fmt"

	"github.com/residua/residua/machineir/abi"
)

func ExampleResult() {
	fmt.Println(abi.Result(0), abi.Result(1), abi.Result(2) == abi.Word(0))
	// Output: 0 8 true
}
