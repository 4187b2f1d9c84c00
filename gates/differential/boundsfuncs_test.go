package differential

import "encoding/binary"

// TestBoundsErrors both compiles these functions and runs them as Go.

func index(s []byte, i, j, k int) int    { return int(s[i]) }
func unsigned(s []byte, i, j, k int) int { return int(s[uint(i)]) + int(s[uint8(j)]) + int(s[int8(k)]) }
func two(s []byte, i, j, k int) int      { return len(s[i:j]) + len(s[k:]) }
func three(s []byte, i, j, k int) int    { return len(s[i:j:k]) }
func text(s []byte, i, j, k int) int     { return len("abcde"[uint(i):j]) }
func convert(s []byte, i, j, k int) int  { return int((*[4]byte)(s[i:])[0]) }
func word(s []byte, i, j, k int) int     { return int(binary.LittleEndian.Uint32(s[i:])) }

func array(s []byte, i, j, k int) int {
	var a [5]byte
	return len(a[:i]) + len(a[0:j:k])
}

func sum(s []byte, i, j, k int) (n int) {
	for x := i; x < j; x++ {
		n += int(s[x]) + int(s[x+k])
	}
	return n
}

func either(s []byte, i, j, k int) int {
	for x := range j {
		if s[x] > 3 {
			s[x+i] = 1
		} else {
			s[x+i] = 2
		}
	}
	return 0
}
