//go:build !linux

package contain

import "context"

func run(context.Context, Command) ([]byte, *Error) {
	return nil, &Error{Kind: ErrUnsupported}
}
