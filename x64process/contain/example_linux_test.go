package contain_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/residua/residua/x64process/contain"
)

func ExampleRun() {
	ctx := context.Background()
	output, err := contain.Run(ctx, contain.Command{Path: "cat", Stdin: []byte("one message")})
	fmt.Println(string(output), err)

	_, err = contain.Run(ctx, contain.Command{Path: "sleep", Args: []string{"60"}, Timeout: 10 * time.Millisecond})
	fmt.Println(errors.Is(err, contain.ErrTimeout), err)
	// Output:
	// one message <nil>
	// true child timed out: the limit is 10ms
}
