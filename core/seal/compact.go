package seal

import "encoding/binary"

// Reset starts another record in the encoder's memory, with room for size more bytes.
func (e *Encoder) Reset(domain string, size int) {
	if need := len(domain) + 1 + size; need > cap(e.buf) {
		e.buf = make([]byte, 0, need)
	}
	e.buf = append(append(e.buf[:0], domain...), 0)
}

// Naturals appends the bits of each number as an unsigned varint, which is shortest for one that is not negative.
func (e *Encoder) Naturals(numbers ...int32) {
	buf := e.buf
	for _, n := range numbers {
		if uint32(n) < 0x80 {
			buf = append(buf, byte(n))
		} else {
			buf = binary.AppendUvarint(buf, uint64(uint32(n)))
		}
	}
	e.buf = buf
}
