// Package run holds programs that the tests compile twice: with go build, by
// importing them, and with gosrc. Each method of Case is one.
package run

// Case has the programs as its methods. They take two integers and return one.
type Case struct{}

func mix(values ...int) (h int) {
	for _, v := range values {
		h = h*1000003 + v
	}
	return h
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func hashText[T ~string | ~[]byte](s T) int {
	h := len(s)
	for i := 0; i < len(s); i++ {
		h = h*131 + int(s[i])
	}
	return h
}
