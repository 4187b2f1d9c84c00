package build

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/link"
)

// A Library is another program, whose functions this one may call.
type Library struct {
	b       *Builder
	name    string
	prog    *core.Program
	indexes map[string]int // of its functions
	linker  *link.Linker
}

// Link makes the functions of a program, such as one from package gosrc, available to [Library.Call]. Those that are called
// become part of this program, as name.function, and are inlined like its own. The builder keeps a copy of prog.
//
// Host functions, externs and errors keep their names. Records of one name and the same fields are
// one type, in all the builder's libraries and in what [Builder.TypeOf] returns.
func (b *Builder) Link(name string, prog *core.Program) *Library {
	l := &Library{b: b, name: name, prog: prog.Clone(), indexes: map[string]int{}}
	if !b.open() {
		return l
	}
	if _, err := core.CheckWithin(b.meter.Limits, l.prog); err != nil {
		b.err = err
		return l
	}
	for i, f := range slices.Backward(l.prog.Funcs) {
		l.indexes[f.Name] = i
	}
	l.linker = link.New(&b.prog, l.prog, &b.records, name+".")
	b.prog.Bodies = append(b.prog.Bodies, l.prog.Bodies...)
	for i, e := range b.prog.Errors {
		b.sentinels[e] = i + 1
	}
	return l
}

// function returns the index of one of the library's functions in the builder's program.
func (l *Library) function(at core.Position, name string) (index int, ok bool) {
	b := l.b
	index, ok = l.indexes[name]
	if !ok {
		b.fail(at, "the library %s has no function %s", l.name, name)
	}
	if !b.open() {
		return 0, false
	}
	funcs, data := len(b.prog.Funcs), len(b.prog.Data)
	index, b.err = l.linker.Func(index)
	added := core.Program{Funcs: b.prog.Funcs[funcs:], Data: b.prog.Data[data:]}
	for _, f := range added.Funcs {
		f.Name = b.spareName(f.Name)
		b.claim(at, f.Name)
	}
	return index, b.grow(at, added.Size())
}

// Call adds to f a call of one of the library's functions, and returns its results.
func (l *Library) Call(f *Func, name string, args ...Value) []Value {
	if l == nil || l.b != f.b {
		return []Value{f.Errorf("the library was not linked into this program")}
	}
	index, ok := l.function(f.at, name)
	if !ok {
		return make([]Value, l.numResults(name))
	}
	return f.call(op.Call, index, l.numResults(name), args)
}

// numResults is 1 for a function that is missing, so that a caller may index its results.
func (l *Library) numResults(name string) int {
	if i, ok := l.indexes[name]; ok {
		return len(l.prog.Funcs[i].Results)
	}
	return 1
}

// Params returns the types of the parameters of one of the library's functions. After an error there are none.
func (l *Library) Params(name string) (types []*core.Type) {
	if index, ok := l.function(core.Position{}, name); ok {
		f := l.b.prog.Funcs[index]
		for _, v := range f.Params() {
			types = append(types, f.Types[v])
		}
	}
	return types
}
