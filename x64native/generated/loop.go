package generated

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/internal/tier"
	"github.com/residua/residua/x64native/internal/trace"
)

// Loop is a keyed loop, whose variables are the fields of an S.
type Loop[S any] struct {
	Entry
	StepName string // of its function in the library
	KeyNames []string
	// Step carries out one iteration, and returns 0 unless that leaves the loop.
	Step func(*S) int
	// Keys reads the keys, and reports false if a nil pointer is in the way.
	Keys func(*S, *Key) bool
	// Captured says that Step may make a closure, which keeps the address of the state that it was given.
	Captured bool

	once    sync.Once
	ready   atomic.Bool
	tiers   *tier.Loop
	rooms   sync.Pool
	running running
}

// Ready reports whether the generated copy of the loop may run. It may not before its package is initialized.
func (l *Loop[S]) Ready() bool {
	return l.ready.Load() || l.becomeReady()
}

func (l *Loop[S]) becomeReady() bool {
	if l.Package == nil {
		return false
	}
	l.once.Do(l.prepare)
	return l.tiers != nil
}

func (l *Loop[S]) prepare() {
	if !l.usable() {
		return
	}
	// A *S is one pointer, so both functions can be called as if they took any other.
	step := *(*func(unsafe.Pointer) int)(unsafe.Pointer(&l.Step))
	if settings().Eager {
		step = l.nativeStep(step)
	}
	l.tiers = tier.NewLoop(tier.Config{
		Name: l.Name, Package: l.Package.opened(), Settings: settings().Settings,
		StepName: l.StepName, KeyNames: l.KeyNames,
		Step: step, Keys: *(*func(unsafe.Pointer, *Key) bool)(unsafe.Pointer(&l.Keys)),
	})
	register(l.tiers)
	l.ready.Store(true)
}

// nativeStep returns the step function compiled as a kernel is, for any guest position, or else the one in Go.
func (l *Loop[S]) nativeStep(inGo func(unsafe.Pointer) int) func(unsafe.Pointer) int {
	native, _ := l.Entry.prepare(l.StepName)
	if native == nil {
		return inGo
	}
	return func(state unsafe.Pointer) int {
		s := runner.State{Context: context.Background()}
		args, results := [1]uint64{uint64(uintptr(state))}, [runner.ResultWords]uint64{}
		err := native.Call(&s, args[:], results[:])
		s.Scope.Close()
		runtime.KeepAlive(state)
		if err != nil {
			raise(err)
		}
		return int(results[0])
	}
}

// A Visit is one run of a loop, which counts its iterations down.
type Visit = tier.Visit

// Begin returns the count to start with. Once that is below zero, Go calls Find if the visit IsDue, or if the loop MayEnter.
func (l *Loop[S]) Begin(v *Visit) int { return l.tiers.Begin(v) }

// Declines reports whether the original should carry out a run whose first key is code.
func (l *Loop[S]) Declines(v *Visit, code View) bool { return l.tiers.Declines(v, code) }

// MayEnter reports whether a region may begin at a position with these first keys.
func (l *Loop[S]) MayEnter(code View, pc int64) bool { return l.tiers.MayEnter(code, pc) }

// Find returns the count to go on with, or 0 if Go is to call Run.
func (l *Loop[S]) Find(v *Visit, key *Key, count int) int { return l.tiers.Find(v, key, count) }

// Run goes on with the loop for as long as that is worth while. It returns
// Step's result if the loop has been left, and otherwise 0 and a count.
func (l *Loop[S]) Run(v *Visit, state *S) (left, count int) {
	if left := v.RunLeaf(unsafe.Pointer(state)); left != 0 {
		return left, 0
	}
	return l.runOnHeap(v, state)
}

func (l *Loop[S]) runOnHeap(v *Visit, state *S) (left, count int) {
	if !l.running.enter() {
		return v.Skip()
	}
	// Native code needs the state at an address that does not move, which the caller's stack is not.
	r, ok := l.rooms.Get().(*room[S])
	if !ok {
		r = new(room[S])
	}
	r.state = *state
	defer l.leave(r, state)
	return l.tiers.Run(v, unsafe.Pointer(&r.state), &r.key)
}

// A room holds what a Run needs on the heap.
type room[S any] struct {
	state S
	key   Key
}

// leave copies the state back, even on a panic, and keeps the room for another Run.
func (l *Loop[S]) leave(r *room[S], state *S) {
	*state = r.state
	l.running.leave()
	if !l.Captured {
		*r = room[S]{}
		l.rooms.Put(r)
	}
}

// Key holds the values of a loop's keys: slices, strings and pointers in Code, and the rest in Integers.
type Key = trace.Key

// A View is the identity of a slice, string or pointer.
type View = trace.View

// The most keys of each sort.
const (
	MaxViews    = trace.MaxViews
	MaxIntegers = trace.MaxIntegers
)

// Slice returns the identity of a slice.
func Slice[S ~[]E, E any](s S) View {
	return View{Data: unsafe.Pointer(unsafe.SliceData(s)), Len: len(s)}
}

// String returns the identity of a string.
func String[S ~string](s S) View {
	return View{Data: unsafe.Pointer(unsafe.StringData(string(s))), Len: len(s)}
}

// Pointer returns the identity of a pointer.
func Pointer[T any](p *T) View { return View{Data: unsafe.Pointer(p)} }

// Integer returns an integer as a key.
func Integer[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](x T) int64 {
	return int64(x)
}

// Bool returns a bool as a key.
func Bool[T ~bool](b T) int64 {
	if b {
		return 1
	}
	return 0
}
