package strconv

const IntSize = 64

func Itoa(i int) string
func Quote(s string) string
