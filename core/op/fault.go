package op

// Fault is the cause of a trap. Its numbers are stable: evidence records hold them.
type Fault uint8

// The faults.
const (
	NoFault Fault = 0

	Bounds        Fault = 1 // an index or slice bound out of range
	NilRef        Fault = 2 // a use of an empty ref
	DivideByZero  Fault = 3 // integer division or remainder by zero
	Overflow      Fault = 4 // checked arithmetic left its type's range
	Conversion    Fault = 5 // a checked conversion had no result
	NegativeShift Fault = 6 // a Go-style shift by a negative count
	User          Fault = 7 // the program's own trap, such as a Go panic
	OutOfFuel     Fault = 8 // the fuel limit was reached
	StackOverflow Fault = 9 // calls nested too deeply; in no effect row, as engines differ on it

	FloatDivideByZero Fault = 18 // checked float division or remainder by either zero
	WrongType         Fault = 19 // an interface value held another type, or one that cannot be compared
	BadSize           Fault = 20 // an allocation had a negative size, or was past the limit
)

var faults = [...]struct{ name, text string }{
	Bounds:            {"bounds", "index or slice bounds out of range"},
	NilRef:            {"nil", "nil pointer dereference"},
	DivideByZero:      {"divide", "integer divide by zero"},
	Overflow:          {"overflow", "integer overflow"},
	Conversion:        {"conversion", "value does not fit the type"},
	NegativeShift:     {"shift", "negative shift amount"},
	User:              {"user", "panic"},
	OutOfFuel:         {"fuel", "out of fuel"},
	StackOverflow:     {"stack", "stack overflow"},
	FloatDivideByZero: {"fdivide", "float divide by zero"},
	WrongType:         {"type", "interface value has the wrong type"},
	BadSize:           {"size", "allocation size out of range"},
}

// Valid reports whether f is one of the faults.
func (f Fault) Valid() bool { return int(f) < len(faults) && faults[f].name != "" }

// String is the fault's name in Core text.
func (f Fault) String() string {
	if !f.Valid() {
		return "none"
	}
	return faults[f].name
}

// Error describes the fault, so that errors.Is can match a trap against it.
func (f Fault) Error() string {
	if !f.Valid() {
		return "no fault"
	}
	return faults[f].text
}

// FaultNamed returns the fault with the given name, or NoFault.
func FaultNamed(name string) Fault {
	for f := range Fault(len(faults)) {
		if f.Valid() && faults[f].name == name {
			return f
		}
	}
	return NoFault
}

// Effects is an effect row: the faults that code may raise, and whether it
// uses the Go heap, writes memory that is not its own scratch, or calls the host.
type Effects uint32

// The effects that are not faults.
const (
	UsesHeap  Effects = 1 << 29
	Writes    Effects = 1 << 30
	CallsHost Effects = 1 << 31
)

// Effect is the row that holds only f; that of NoFault is empty.
func (f Fault) Effect() Effects { return Effects(1) << f &^ 1 }
