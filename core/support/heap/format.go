package heap

import "fmt"

// FormatErrorName names the extern that needs no binding, and whose value is [FormatError].
const FormatErrorName = "fmt.formatError"

// FormatError is how a program has package fmt format an error.
func FormatError(format string, err error) string { return fmt.Sprintf(format, err) }
