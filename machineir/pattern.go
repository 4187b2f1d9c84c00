package machineir

import (
	"encoding/binary"
	"slices"
)

// recentPatterns is how many patterns are searched for one to share, which keeps the time for a program linear.
const recentPatterns = 64

// Pattern appends the constant integer vector of type t whose lane i holds the low bits of lane(i).
func (c *Cursor) Pattern(p *Program, t Type, lane func(i int) int64) Value {
	var buffer [64 + 8]byte // each lane is written as a word, over which the next is then written
	for i := range t.Lanes() {
		binary.LittleEndian.PutUint64(buffer[i*t.Lane().Size():], uint64(lane(i)))
	}
	bytes, from := buffer[:t.Size()], max(len(p.Patterns)-recentPatterns, 0)
	i := slices.IndexFunc(p.Patterns[from:], func(known string) bool { return known == string(bytes) })
	if i < 0 {
		i, p.Patterns = len(p.Patterns)-from, append(p.Patterns, string(bytes))
	}
	return c.Emit(Instr{Op: Pattern, Type: t, Imm: int64(from + i)})
}
