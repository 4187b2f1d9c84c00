package snappy

import "encoding/binary"

func Run(out, in []byte) int {
	_, header := binary.Uvarint(in)
	return decode(out, in[header:])
}
