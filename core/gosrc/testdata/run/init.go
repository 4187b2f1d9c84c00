package run

import "encoding/binary"

var (
	crcTable [256]uint32
	encoded  = make([]byte, 8)
	window   []uint32
	ready    bool
	version  = scale + 1
	steps    [3]func(int) int
)

func crcOf(n uint32) uint32 {
	for range 8 {
		n = n>>1 ^ 0xedb88320*(n&1)
	}
	return n
}

func fillCRC(table []uint32) {
	for i := range table {
		table[i] = crcOf(uint32(i))
	}
	version *= 10
}

func down(n int) int {
	if n <= 0 {
		return 0
	}
	return n + steps[n%3](n-1)
}

func init() {
	fillCRC(crcTable[:])
	window = crcTable[2:5]
	steps = [3]func(int) int{down, down, func(n int) int { return 2 * down(n) }}
}

func init() {
	binary.BigEndian.PutUint32(encoded[2:], crcTable[1])
	version, ready = version+fib(5), true
}

func (Case) InitFunctions(x, y int) int {
	return mix(int(crcTable[uint8(x)]), hashText(encoded), bit(ready), version, down(y&7), int(window[y]))
}

var (
	base, derived int
	registry      map[string]int
	started       bool
)

func init() { base = version + 1 }

func init() { registry, started = map[string]int{"unrelated": 1}, true }

func init() { derived = base * 2 }

func init() { base = 7 }

func (Case) InitOrder(x, y int) int { return mix(derived, base) }

var (
	enabled bool
	chosen  [2]int
)

func init() {
	if !enabled {
		chosen[0], enabled = 3, true
	}
	if enabled {
		chosen[1] = 5
	}
}

func (Case) InitTestsItsOwnFlag(x, y int) int { return chosen[x&1] }
