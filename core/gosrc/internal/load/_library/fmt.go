package fmt

func Errorf(format string, a ...any) error
func Sprintf(format string, a ...any) string
func Sprint(a ...any) string

// The translation calls the rest for formats, in a program that uses the heap.

// wrapError has the name and layout of Go's own, which it is bound to.
type wrapError struct {
	msg string
	err error
}

func (e *wrapError) Error() string { return e.msg }
func (e *wrapError) Unwrap() error { return e.err }

func wrap(message string, err error) error { return &wrapError{message, err} }
