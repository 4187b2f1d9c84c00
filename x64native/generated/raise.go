package generated

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"runtime"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// raise panics with the value that Go gives the fault behind a trap. Where it can, it commits that fault.
func raise(err error) {
	trap, ok := errors.AsType[*core.Trap](err)
	if !ok {
		panic(err)
	}
	var (
		null     *int
		zero     int
		negative = -1
	)
	switch {
	case trap.Bounds != nil:
		panic(boundsError(trap.Bounds))
	case trap.Code == op.NilRef:
		runtime.KeepAlive(load(null))
	case trap.Code == op.DivideByZero:
		runtime.KeepAlive(1 / zero)
	case trap.Code == op.NegativeShift:
		runtime.KeepAlive(1 << negative)
	case trap.Code == op.BadSize: // Go itself has been asked about each make.
		longest := make([]struct{}, math.MaxInt)
		runtime.KeepAlive(append(longest, longest...))
	}
	panic(runtimeError{trap})
}

//go:noinline
func load(p *int) int { return *p }

// A runtimeError is a trap for which Go's own value cannot be made.
type runtimeError struct{ *core.Trap }

func (runtimeError) RuntimeError() {}

func (e runtimeError) Error() string {
	return "runtime error: " + cmp.Or(e.Message, e.Code.Error())
}

// boundsError returns the value of Go's own type for a failed check. No Go can commit the faults of
// arrays for a length that it is given, so this takes the value of another fault and sets its fields.
func boundsError(e *core.BoundsError) (value any) {
	x, y := e.X, e.Y
	if e.Form == core.BoundsConvert {
		x, y = y, x
	}
	defer func() {
		own := reflect.New(reflect.TypeOf(recover())).Elem()
		for name, v := range map[string]any{"x": x, "y": y, "signed": e.Signed, "code": e.Form - core.BoundsIndex} {
			field := own.FieldByName(name)
			reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(v).Convert(field.Type()))
		}
		value = own.Interface()
	}()
	return make([]int, 0)[x]
}
