package errors

func New(text string) error
func Is(err, target error) bool

var ErrUnsupported = New("unsupported operation")
