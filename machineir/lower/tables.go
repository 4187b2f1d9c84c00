package lower

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// tables adds to the lists of a program that its instructions index, each entry once.
type tables struct {
	src   *core.Program
	p     *mir.Program
	index []int64 // of each Core function in p.Funcs; 0 until something calls it
	queue []int   // the Core functions that have an index, in its order

	compareBytes int64 // the index of that helper, or 0
	types        map[*core.Type]int
	hints        map[*core.Type]mir.ShapeID
	exits        map[mir.ExitCall]int64
	boundsTraps  map[core.BoundsCheck]int64
	faults       [32]int64 // 1 + the index of each fault's trap without a message
}

// intern returns the entry of a map for a key, for which it calls add if there is none. It makes the map if that is nil.
func intern[K comparable, V any](m *map[K]V, key K, add func() V) V {
	v, known := (*m)[key]
	if !known {
		if *m == nil {
			*m = map[K]V{}
		}
		v = add()
		(*m)[key] = v
	}
	return v
}

// typeIndex returns the index of a type.
func (t *tables) typeIndex(typ *core.Type) int {
	return intern(&t.types, typ, func() int {
		i := slices.IndexFunc(t.p.Types, typ.Equal)
		if i < 0 {
			i, t.p.Types = len(t.p.Types), append(t.p.Types, typ)
		}
		return i
	})
}

func (t *tables) hint(of *core.Type) mir.ShapeID {
	return intern(&t.hints, of, func() mir.ShapeID { return t.p.AddHint(of) })
}

func (t *tables) exit(call mir.ExitCall) int64 {
	return intern(&t.exits, call, func() int64 {
		t.p.Exits = append(t.p.Exits, call)
		return int64(len(t.p.Exits) - 1)
	})
}

// boundsTrap returns the index of a trap that reports the numbers of a check.
func (t *tables) boundsTrap(check core.BoundsCheck) int64 {
	return intern(&t.boundsTraps, check, func() int64 {
		t.reserve(abi.Word(1))
		t.p.Traps = append(t.p.Traps, mir.Trap{Fault: op.Bounds, Bounds: check})
		return int64(len(t.p.Traps) - 1)
	})
}

// reserve makes the transfer area reach the word at offset.
func (t *tables) reserve(offset int64) {
	t.p.Transfer = max(t.p.Transfer, int(offset-abi.Transfer)/8+1)
}

// comparer returns the index of the function that compareBytes builds.
func (t *tables) comparer() int64 {
	if t.compareBytes == 0 {
		t.compareBytes, t.p.Funcs = int64(len(t.p.Funcs)), append(t.p.Funcs, compareBytes())
	}
	return t.compareBytes
}

// callee returns the index that a Core function has, or will have, in the program.
func (t *tables) callee(fn int) int64 {
	if t.index[fn] == 0 {
		t.index[fn] = int64(len(t.p.Funcs))
		t.p.Funcs, t.queue = append(t.p.Funcs, nil), append(t.queue, fn)
	}
	return t.index[fn]
}

// shape returns the shape of a word that comes from Go: NoShape, unless it is the address in a view.
func (t *tables) shape(word core.Word) mir.ShapeID {
	if word.Of == nil || !word.Of.Kind().IsView() {
		return mir.NoShape
	}
	return t.p.AddShape(mir.Shape{Elem: word.Of.Elem().Size(), Count: word.Of.NumWords() - 1})
}

func (t *tables) trap(trap mir.Trap) int64 {
	plain := trap.Format == "" && len(trap.Args) == 0
	if plain && t.faults[trap.Fault] != 0 {
		return t.faults[trap.Fault] - 1
	}
	t.p.Traps = append(t.p.Traps, trap)
	if plain {
		t.faults[trap.Fault] = int64(len(t.p.Traps))
	}
	return int64(len(t.p.Traps) - 1)
}
