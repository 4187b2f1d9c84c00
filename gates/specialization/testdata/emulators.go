package machines

// These machines have code at 0x8000, and RAM below it.

// static: rom
// call: [[1, 2, 1, 3, 1, 0], 32770, 3]
// call: [[1, 2, 1, 3, 1, 0], 5, 3]
// report: versions: 7
// quiet: interpreter
func Mapped(rom []uint16, pc uint16, x int) int {
	for {
		op := rom[pc-0x8000]
		pc++
		switch op {
		case 1:
			x++
		case 2:
			x *= x
		case 3:
			if x < 1000 {
				pc = 0x8001
			}
		default:
			return x
		}
	}
}

type bus struct{ rom, ram []uint16 }

func (b bus) read(at uint16) uint16 {
	if at >= 0x8000 {
		return b.rom[at-0x8000]
	}
	return b.ram[at&15]
}

// The guest jumps into RAM, which jumps back. Each iteration starts by reading a flag from there.
// static: rom
// call: [[1, 3, 2, 0], [0, 0, 1, 2, 3, 32771, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 3]
// call: [[1, 3, 2, 2, 0], [0, 0, 1, 3, 32771, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 3]
// call: [[1, 3, 2, 0], [0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0], 3]
// report: partly an interpreter
// quiet: budget
func IntoRAM(rom, ram []uint16, x int) int {
	b, pc := bus{rom, ram}, uint16(0x8000)
	//residua:key pc
	for {
		if b.read(0) != 0 {
			return -1
		}
		op := b.read(pc)
		pc++
		switch op {
		case 1:
			x++
		case 2:
			x *= x
		case 3:
			pc = b.read(pc)
		default:
			return x
		}
	}
}
