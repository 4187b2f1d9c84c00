package blocks

import (
	"encoding/binary"
	"math/bits"
)

func Stream(state []uint32, src, dst []byte) {
	key := (*[2]uint32)(state)
	for len(src) >= 16 && len(dst) >= 16 { // 8 | 16 | 32
		x := [4]uint32{key[0], key[1], 1, 2}
		for range 40 { // 8 | 16 | 32
			x[0], x[1], x[2], x[3] = x[1], x[2]+x[0], x[3], bits.RotateLeft32(x[3]^x[0], 7)
		}
		for i, word := range x {
			word ^= uint32(src[4*i+3])<<24 | uint32(src[4*i]) | uint32(src[4*i+1])<<8 | uint32(src[4*i+2])<<16
			dst[4*i], dst[4*i+1], dst[4*i+2], dst[4*i+3] = byte(word), byte(word>>8), byte(word>>16), byte(word>>24)
		}
		key[0]++
		src, dst = src[16:], dst[16:]
	}
}

func InPlace(key []uint32, data []byte, counter uint32) {
	for ; len(data) >= 16; data = data[16:] { // 4 | 8 | 16
		for i := range 4 {
			word := counter*key[0] + uint32(i)
			data[4*i] ^= byte(word >> 24)
			data[4*i+1] ^= byte(word >> 16)
			data[4*i+2] ^= byte(word >> 8)
			data[4*i+3] ^= byte(word)
		}
		counter++
	}
}

func Feistel(key []uint32, src, dst []byte, rounds uint8) {
	for i := 0; i < len(src); i += 8 { // 16 | 32
		x, y := binary.BigEndian.Uint32(src[i:]), binary.BigEndian.Uint32(src[i+4:])
		for range rounds { // 16 | 32
			x, y = y, x+(y<<4^y>>5^key[0])
		}
		binary.BigEndian.PutUint32(dst[i:], x)
		binary.BigEndian.PutUint32(dst[i+4:], y)
	}
}

func Chained(src, dst []byte, last uint32) {
	for i := 0; i < len(src); i += 4 { // an iteration needs a value from the one before
		last = bits.RotateLeft32(last^binary.LittleEndian.Uint32(src[i:]), 5)
		binary.LittleEndian.PutUint32(dst[i:], last)
	}
}

func Numbered(next []int64, out []int64) {
	p := &next[0]
	for i := range out { // 2 | 4 | 8
		out[i] += *p
		*p -= 3
	}
}

func CountedTwice(next []int64, out []int64) {
	p := &next[0]
	for i := range out { // it does not access consecutive elements
		*p++
		out[i] += *p
		*p++
	}
}

func Flagged(records []byte) (count int) {
	for i := range len(records) / 16 { // 4 | 8 | 16
		count += int(records[16*i+5] & records[16*i+4] & 1)
	}
	return count
}

func PartOfWord(records []byte) {
	for i := range len(records) / 16 { // a store to only some elements needs a mask that the target lacks | it does not access consecutive elements
		records[16*i], records[16*i+1] = 1, 2
	}
}
