package failure_test

import (
	"errors"
	"fmt"

	"github.com/residua/residua/x64native/failure"
)

func ExampleKind_With() {
	err := failure.LimitExceeded.With("%d words", 6)
	fmt.Println(err, errors.Is(err, failure.LimitExceeded), errors.Is(err, failure.CodeLimit))
	// Output: limit exceeded: 6 words true false
}
