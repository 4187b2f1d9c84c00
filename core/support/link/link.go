// Package link, only for Residua's own modules, copies functions of one Core program into another.
//
// A function comes with all that it reaches, and each index in it is renumbered. Functions and constant data stay
// apart from those of the other program. Whatever the embedder binds by name is shared with a namesake that is declared alike.
package link

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Linker copies from one program to another.
type Linker struct {
	// Locate, if set, turns each position, with those of the calls that it was inlined into, into those to copy.
	Locate func([]core.Position) []core.Position

	to, from *core.Program
	records  *Records
	prefix   string

	// These give the index in to of what has been copied from each index.
	funcs, hosts, data, externs, concretes map[int]int
	positions                              map[core.Pos]core.Pos
	errors                                 []uint64 // by number, from 0
	movesErrors                            bool     // whether any has another number than before

	work []func()
	err  error
}

// New returns a linker that takes over from, which must be valid, and puts a prefix before the names of its functions.
func New(to, from *core.Program, records *Records, prefix string) *Linker {
	l := &Linker{
		to: to, from: from, records: records, prefix: prefix, errors: []uint64{0}, positions: map[core.Pos]core.Pos{0: 0},
		funcs: map[int]int{}, hosts: map[int]int{}, data: map[int]int{}, externs: map[int]int{}, concretes: map[int]int{},
	}
	numbers := map[core.Sentinel]int{}
	for i, e := range to.Errors {
		numbers[e] = i + 1
	}
	for i, e := range from.Errors {
		if numbers[e] == 0 {
			to.Errors = append(to.Errors, e)
			numbers[e] = len(to.Errors)
		}
		l.errors, l.movesErrors = append(l.errors, uint64(numbers[e])), l.movesErrors || numbers[e] != i+1
		delete(numbers, e) // A program may tell two of its own apart that are declared alike.
	}
	return l
}

// Func copies a function, unless that has been done, and returns its new index.
func (l *Linker) Func(index int) (int, error) {
	index = l.function(index)
	for ; len(l.work) > 0; l.work = l.work[1:] {
		l.work[0]()
	}
	return index, l.err
}

// once returns the new index of an item, which add gives the first time.
func once(indexes map[int]int, old int, add func() int) int {
	if _, ok := indexes[old]; !ok {
		indexes[old] = add()
	}
	return indexes[old]
}

// push appends an item, and returns its index.
func push[T any](list *[]T, item T) int {
	*list = append(*list, item)
	return len(*list) - 1
}

func (l *Linker) function(index int) int {
	return once(l.funcs, index, func() int {
		f := l.from.Funcs[index]
		l.work = append(l.work, func() { l.body(f) })
		return push(&l.to.Funcs, f)
	})
}

func (l *Linker) body(f *core.Func) {
	f.Name, f.Pos = l.prefix+f.Name, l.position(f.Pos)
	l.types(f.Types)
	l.types(f.Results)
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			l.instr(f, &f.Blocks[b].Instrs[i])
		}
		end := &f.Blocks[b].End
		end.Pos = l.position(end.Pos)
		if end.Kind == core.TailCall {
			end.Callee = l.function(end.Callee)
		}
		for i := 0; i < len(end.Cases) && f.Types[end.Args[0]] == core.Error; i++ {
			end.Cases[i] = l.errorNumber(end.Cases[i])
		}
	}
}

func (l *Linker) types(list []*core.Type) {
	for i, t := range list {
		list[i] = l.records.Adopt(t)
	}
}

func (l *Linker) instr(f *core.Func, in *core.Instr) {
	in.Pos = l.position(in.Pos)
	switch index := int(in.Imm); in.Op {
	case op.Call:
		in.Imm = uint64(l.function(index))
	case op.CallHost:
		in.Imm = uint64(l.host(index))
	case op.Data:
		in.Imm = uint64(l.object(index))
	case op.Extern:
		in.Imm = uint64(l.extern(index))
	case op.Box, op.Is, op.Unbox:
		in.Imm = uint64(l.concrete(index))
	case op.Const:
		if f.Types[in.Results[0]] == core.Error {
			in.Imm = l.errorNumber(in.Imm)
		}
	case op.Eq, op.Ne, op.Truth, op.Ge: // The last tells an error from Go, whose number is greater than any declared one.
	default:
		isError := func(v core.Value) bool { return f.Types[v] == core.Error }
		if l.movesErrors && l.err == nil && in.Op.IsScalar() && slices.ContainsFunc(in.Args, isError) {
			l.err = &core.CompileError{Pos: l.to.Positions.At(in.Pos), Msg: fmt.Sprintf("%s applies %v to the number of an error, which linking changes", f.Name, in.Op)}
		}
	}
}

func (l *Linker) errorNumber(n uint64) uint64 {
	if n < uint64(len(l.errors)) {
		return l.errors[n]
	}
	return n
}

func (l *Linker) position(pos core.Pos) core.Pos {
	if _, ok := l.positions[pos]; !ok {
		chain := l.from.Positions.AppendChain(nil, pos)
		if l.Locate != nil {
			chain = l.Locate(chain)
		}
		var made core.Pos
		for _, p := range slices.Backward(chain) {
			p.Caller = made
			made = l.to.Positions.Add(p)
		}
		l.positions[pos] = made
	}
	return l.positions[pos]
}

func (l *Linker) host(index int) int {
	return once(l.hosts, index, func() int {
		h := l.from.Hosts[index]
		l.types(h.Params)
		l.types(h.Results)
		return push(&l.to.Hosts, h)
	})
}

func (l *Linker) extern(index int) int {
	return once(l.externs, index, func() int {
		e := l.from.Externs[index]
		return push(&l.to.Externs, core.Extern{Name: e.Name, Type: l.records.Adopt(e.Type)})
	})
}

// concrete gives a type the prefix if its name is taken by another, as the names of closures are.
func (l *Linker) concrete(index int) int {
	return once(l.concretes, index, func() int {
		c := l.from.Concretes[index]
		c.Type = l.records.Adopt(c.Type)
		if slices.ContainsFunc(l.to.Concretes, func(other core.Concrete) bool { return other.Name == c.Name && !other.Type.Equal(c.Type) }) {
			c.Name = l.prefix + c.Name
		}
		return push(&l.to.Concretes, c)
	})
}

func (l *Linker) object(index int) int {
	return once(l.data, index, func() int {
		d := l.from.Data[index]
		if l.movesErrors {
			l.errorsIn(d.Type, d.Bytes)
		}
		d.Type = l.records.Adopt(d.Type)
		l.work = append(l.work, func() {
			for i := range d.Links {
				d.Links[i].Target = l.object(d.Links[i].Target)
			}
		})
		return push(&l.to.Data, d)
	})
}

// errorsIn renumbers the errors in the bytes of a constant.
func (l *Linker) errorsIn(t *core.Type, bytes []byte) {
	if t == core.Error {
		binary.LittleEndian.PutUint32(bytes, uint32(l.errorNumber(uint64(binary.LittleEndian.Uint32(bytes)))))
	}
	for i := 0; i < t.NumFields() && t.Size() > 0; i++ {
		l.errorsIn(t.Field(i).Type, bytes[t.Offset(i):])
	}
}
