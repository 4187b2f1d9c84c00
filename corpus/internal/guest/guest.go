// Package guest holds what the guest languages share outside their
// interpreters.
package guest

import "fmt"

// Catch calls run. An interpreter reports its guest's faults by panicking;
// Catch returns such a panic as an error that wraps kind.
func Catch(kind error, run func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: %v", kind, r)
		}
	}()
	run()
	return nil
}
