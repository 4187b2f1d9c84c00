// Package guest holds what the guest languages share outside their
// interpreters.
package guest

import (
	"fmt"
	"strings"
)

// Normalize drops a text's byte-order mark and ends all its lines with "\n".
func Normalize(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
}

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
