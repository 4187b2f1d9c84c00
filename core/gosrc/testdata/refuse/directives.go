package p

func Misplaced(n int) {
	//residua:key n // ERROR above a loop
	n++
}

func Unknown(n int) {
	//residua:keys n // ERROR unknown directive
	for range n {
	}
}

func Names(vm struct{ pc int }) {
	//residua:key pc // ERROR pc is not a local variable
	//residua:key vm.sp // ERROR has no field sp
	//residua:key vm[0] // ERROR neither a variable nor a field
	for {
	}
}

func each(f func()) // ERROR a func() in a parameter or result of a host function

func Hosts() {
	each(Hosts)
}

func wrap(f func()) { wrap(func() { f() }) } // ERROR recursion that wraps

func Endless() { wrap(Hosts) }

func Empty(p, q *struct{}) bool { return p == q } // ERROR pointers to values of size zero
