package reject

import (
	"errors"
	"fmt"

	"github.com/residua/residua/machineir/safety"
)

// Unproved returns a [*safety.Error] as an [*Error] with the reason [Unsafe], and any other error as it is.
func Unproved(err error) error {
	e, refused := errors.AsType[*safety.Error](err)
	if !refused {
		return err
	}
	return &Error{Reason: Unsafe, Func: e.Func, Block: e.Block, Offset: -1, Value: e.Value, Detail: fmt.Sprint(e.Rule, ": ", e.Detail)}
}

// IsUnproved reports whether an error says that a program was not proved safe. That may be the prover's failure, and not the compiler's.
func IsUnproved(err error) bool {
	e, rejected := errors.AsType[*Error](err)
	return rejected && e.Reason == Unsafe
}
