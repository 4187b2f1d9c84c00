package machineir

import (
	"slices"

	"github.com/residua/residua/core"
)

// Heap is what a program needs in order to use Go's heap. docs/heap.md gives the rules.
type Heap struct {
	// Managed says that the collector must hear of the program's pointers. The
	// optimizer's last passes then log its pointer stores and root its pointers.
	Managed bool
	// Types is what Alloc, a Slot and a HeapExit refer to.
	Types []*core.Type

	// Those passes fill in the rest.
	Batches   []Batch
	RootSlack int // the words that the root stack must have beyond its limit; 0 if it is not used
}

// A Batch is a supply of objects of one type. Its word of the context points to the next one in a list that ends in nil.
type Batch struct {
	Type int
	// Single says that the word points to one object instead, which stands for a slot and serves every activation.
	Single bool
}

// An Omission is a part of the duty to the collector that a test has left out.
type Omission uint8

// The omissions.
const (
	OmitNothing Omission = iota
	OmitLog
	OmitRoots
)

// Service is what a HeapExit does. T is the type that its Index names.
type Service uint8

// The services, with their operands and results.
const (
	MakeService   Service = iota // count → pointer to so many zeroed T
	GrowService                  // pointer, length, capacity, count → the pointer and capacity after append has moved a slice of T
	CopyService                  // to, from, count of T
	ClearService                 // pointer, count of T
	AssertService                // a value of the interface T → one of the interface Types[Other]
	EqualService                 // two values of the interface T → 1 if they are equal, else 0
	HoldService                  // a pointer, which is to stay alive after the run
	StoreService                 // The rest are the operations of sync/atomic that change an integer T.
	AddService
	SwapService
	CasService
)

// AddExit returns the index of an exit, which it adds if it is new.
func (p *Program) AddExit(call ExitCall) int64 {
	if i := slices.Index(p.Exits, call); i >= 0 {
		return int64(i)
	}
	p.Exits = append(p.Exits, call)
	return int64(len(p.Exits) - 1)
}
