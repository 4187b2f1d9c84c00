// Package library, only for Residua's own generator and its run-time support, is the stored form of the Core that
// residua generate makes of Go packages.
//
// A library is a series of gzip members. The first has a line of JSON, and then the program's declarations as
// Core text. Each of the others has a few functions, so that a run unpacks and parses only what it comes to.
package library

// An Index says what the Go source knows and Core does not. It gives functions, hosts
// and externs by their numbers in the program, and types by their names, which are unique.
type Index struct {
	// Entries gives the functions that the generated Go asks for by name.
	Entries map[string]int
	// Methods gives, for a concrete type and a method's name, the function that
	// implements it. That takes a value of the concrete type first.
	Methods map[string]map[string]int
	// Values lists the functions that a Go function value may stand for. They capture one pointer at most.
	Values []FuncValue
	// Bodies gives, for a granted host, a function that does the same unless it traps. Like those in
	// Methods and Values, it may be partial: a statement that has no Core raises a message that begins with Omitted.
	Bodies map[int]int
	// Loops gives, for the step function of each keyed loop, the function that reads its keys.
	Loops map[int]int
	// Roles says what is known of granted hosts. Any other may do anything.
	Roles map[int]Role
	// ConstFields lists, for a record, its fields that are promised not to change.
	ConstFields map[string][]int
	// ConstExterns lists the externs that point to a variable with that promise.
	ConstExterns []int
}

// Omitted begins the message of a trap that stands for a statement.
const Omitted = "it comes to a statement that is not compiled"

// ResultPrefix begins the names of the variables of a keyed loop that are set only as it returns from its entry.
const ResultPrefix = "residuaResult"

// A FuncValue ties a function to the code that Go's compiler made of the same source.
type FuncValue struct {
	Func int
	// Symbol is what runtime.FuncForPC calls a declared function. It is empty for a literal and for an instance.
	Symbol string `json:",omitempty"`
	// Instance names the extern that holds an instance of a generic function, since all its instances have one symbol.
	Instance string `json:",omitempty"`
	// Bound says that it has captured a pointer, as a receiver or a variable, which the function takes first. Go keeps that after the address of the code.
	Bound bool `json:",omitempty"`
	// Package, File, Outer and Line place a literal: the import path, the file's base name, the function or method that it
	// is written in ("init" for a variable's), and the line of its func keyword. No other literal has the same last three.
	Package, File, Outer string `json:",omitempty"`
	Line                 int    `json:",omitempty"`
}

// A Role is what a host function does.
type Role string

// The roles. The key of a map operation is of a type that cannot make it panic, or else an interface.
const (
	// Pure changes nothing that the program can see, does not panic, and reads no memory that may change.
	Pure Role = "pure"
	// Format is pure if its last argument, a base or a size in bits, is one that it accepts.
	Format Role = "format"
	// TypeOf is pure, and depends only on the type that its argument holds.
	TypeOf Role = "type of"
	// Address takes an unsafe.Pointer and gives it as a uintptr. Tagged does the reverse, for an address outside Go's heap.
	Address Role = "address"
	Tagged  Role = "tagged pointer"
	// Join is strings.Join.
	Join Role = "join"
	// MakeMap takes a size, and gives a new map.
	MakeMap Role = "make map"
	// MapLen takes a map, and gives its length.
	MapLen Role = "map length"
	// MapLookup takes a map and a key, and gives the element and whether it was there.
	MapLookup Role = "map lookup"
	// MapStore takes a map, a key and an element. It panics if the map is nil.
	MapStore Role = "map store"
	// MapDelete takes a map and a key.
	MapDelete Role = "map delete"
)
