package reject_test

import (
	"errors"
	"fmt"

	"github.com/residua/residua/x64image/reject"
)

func ExampleError() {
	var err error = &reject.Error{
		Reason: reject.Value, Func: "sum", Block: 1, Offset: 0x53, Value: 15,
		Detail: "on the edge to b1, rbx should hold add.i64(v14, v8), and holds v9",
	}
	fmt.Println(err)
	fmt.Println(errors.Is(err, reject.Value), errors.Is(err, reject.Seal))
	// Output:
	// image rejected: sum: b1: offset 0x53: v15: value differs: on the edge to b1, rbx should hold add.i64(v14, v8), and holds v9
	// true false
}
