// Entries: Run VM.Step Threaded
package p

type VM struct {
	code   []byte
	pc, sp int
}

//residua:host
func emit(b byte) { println(b) }

func Run(code []byte) {
	//residua:key pc
	for pc := 0; pc < len(code); pc++ {
		emit(code[pc])
	}
}

func (vm *VM) Step() {
	depth := 0
	push := func() { depth++ }
next:
	//residua:key vm.pc, vm.sp
	//residua:key depth
	for {
		if push(); vm.pc == 0 {
			break next
		}
	}
}

func Threaded(code []int, pc int) {
	//residua:key pc
dispatch:
	if pc = code[pc]; pc > 0 {
		goto dispatch
	}
}
