package p

var (
	table   [4]int
	view    = table[:] // ERROR another variable's initializer
	later   [4]int
	hook    func()
	aliased [4]int
	alias   []int
)

func init() {
	table[0] = 1
	hook = func() { later[0] = 1 }
}

func elsewhere() {
	alias = aliased[:]
	alias[0] = 1
}

func Entry() {
	_ = table
	_ = view
	_ = later   // ERROR written at init.go:14
	_ = aliased // ERROR written at init.go:19
}
