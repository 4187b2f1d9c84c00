package errors

func New(text string) error
func Is(err, target error) bool

var ErrUnsupported = New("unsupported operation")

func Unwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

// The rest is what New and Is are in a program that uses the heap.

// errorString has the name and layout of Go's own, which it is bound to.
type errorString struct{ s string }

func (e *errorString) Error() string { return e.s }

func heapNew(text string) error { return &errorString{text} }

func heapIs(err, target error) bool {
	for ; err != nil; err = Unwrap(err) {
		if err == target {
			return true
		}
		if tester, ok := err.(interface{ Is(error) bool }); ok && target != nil && tester.Is(target) {
			return true
		}
		if several, ok := err.(interface{ Unwrap() []error }); ok && target != nil {
			for _, each := range several.Unwrap() {
				if heapIs(each, target) {
					return true
				}
			}
			return false
		}
		if target == nil {
			return false
		}
	}
	return target == nil
}
