package trace

import (
	"maps"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/core/support/library"
)

// A Source is a library together with the Go types and values that its names
// stand for. It answers a dry run's questions about both. It is not safe for concurrent use.
type Source struct {
	*library.Library
	Bindings heap.Bindings
	Hosts    []any // the Go function of each granted host

	data      []uint64
	offsets   []int64
	layouts   map[string]*core.Type   // of the concrete types
	names     map[reflect.Type]string // of the concrete types
	concretes map[[2]string]*Concrete // by name and interface
	byWord    map[typeWord]*Concrete
	callees   map[unsafe.Pointer]*library.FuncValue // by the address of their code
	instances map[unsafe.Pointer]*library.FuncValue // of generic functions, by the function value itself
	slotTypes map[int]*core.Type                    // by host
	types     map[*core.Type]*typeInfo
	canonical map[string]*typeInfo
}

type typeWord struct {
	in   *core.Type
	word uint64
}

type typeInfo struct {
	canonical               *core.Type
	ref, readOnlyRef, slice *core.Type // each made once, as every Type that is seen stays in the table
	leaves                  []Leaf
	allocator               *heap.Allocator
}

// A Concrete is a type that the values of one interface may hold.
type Concrete struct {
	Name     string
	Type, In *core.Type
	Leaves   []Leaf
	Word     uint64 // the type word of such values

	allocator *heap.Allocator
}

// NewSource returns the source of a library whose names have been bound.
func NewSource(l *library.Library, b heap.Bindings, hosts []any) *Source {
	segment := l.Program.Segment()
	s := &Source{
		Library: l, Bindings: b, Hosts: hosts, data: segment.Load(), offsets: segment.Offsets,
		layouts: map[string]*core.Type{}, names: map[reflect.Type]string{}, concretes: map[[2]string]*Concrete{},
		byWord: map[typeWord]*Concrete{}, callees: map[unsafe.Pointer]*library.FuncValue{}, instances: map[unsafe.Pointer]*library.FuncValue{},
		slotTypes: map[int]*core.Type{}, types: map[*core.Type]*typeInfo{}, canonical: map[string]*typeInfo{},
	}
	for _, c := range l.Program.Concretes {
		s.layouts[c.Name], s.names[b.Types[c.Name]] = c.Type, c.Name
	}
	for i, v := range l.Values {
		if v.Instance != "" {
			s.instances[*(*unsafe.Pointer)(b.Externs[v.Instance].Addr().UnsafePointer())] = &l.Values[i]
		}
	}
	for name := range l.Methods { // The program may call the methods of a type that it neither makes nor tests for.
		s.names[b.Types[name]] = name
	}
	return s
}

func (s *Source) info(t *core.Type) *typeInfo {
	if info := s.types[t]; info != nil {
		return info
	}
	same := t
	if t.Kind().IsScalar() {
		same = core.Scalar(t.Kind())
	}
	info := s.canonical[same.String()]
	if info == nil || !info.canonical.Equal(same) {
		info = &typeInfo{canonical: same, leaves: appendLeaves(nil, same, 0, nil)}
		s.canonical[same.String()], s.types[same] = info, info
		for i := range info.leaves {
			info.leaves[i].Type = s.Canonical(info.leaves[i].Type)
		}
	}
	s.types[t] = info
	return info
}

// Canonical returns the one Type that traces use for all that are equal to t.
func (s *Source) Canonical(t *core.Type) *core.Type { return s.info(t).canonical }

// Leaves returns the leaves of a type. The list is incomplete if a trace cannot hold such a value.
func (s *Source) Leaves(t *core.Type) []Leaf { return s.info(t).leaves }

// RefTo returns the canonical type of a writable ref to t.
func (s *Source) RefTo(t *core.Type) *core.Type {
	info := s.info(t)
	if info.ref == nil {
		info.ref = s.Canonical(core.RefTo(t))
	}
	return info.ref
}

func (s *Source) readOnlyRefTo(t *core.Type) *core.Type {
	info := s.info(t)
	if info.readOnlyRef == nil {
		info.readOnlyRef = s.Canonical(core.ViewOf(op.Ref, t, false))
	}
	return info.readOnlyRef
}

func (s *Source) sliceOf(t *core.Type) *core.Type {
	info := s.info(t)
	if info.slice == nil {
		info.slice = s.Canonical(core.SliceOf(t))
	}
	return info.slice
}

func (s *Source) allocator(t *core.Type) *heap.Allocator {
	info := s.info(t)
	if info.allocator == nil {
		info.allocator = heap.NewAllocator(t)
	}
	return info.allocator
}

// concrete returns the named type as it is held in an interface, or nil if it cannot be.
func (s *Source) concrete(name string, in *core.Type) *Concrete {
	c, known := s.concretes[[2]string{name, in.Name()}]
	if known {
		return c
	}
	t, goType, iface := s.layout(name), s.Bindings.Types[name], s.interfaceType(in)
	if t != nil && goType != nil && iface != nil && goType.Implements(iface) && len(s.Leaves(t)) <= maxLeaves {
		c = &Concrete{Name: name, Type: s.Canonical(t), In: s.Canonical(in), Leaves: s.Leaves(t), allocator: s.allocator(t)}
		c.Word = uint64(uintptr(heap.TypeWord(goType, iface)))
	}
	s.concretes[[2]string{name, in.Name()}] = c
	return c
}

// layout returns the Core type of a concrete type, or nil.
func (s *Source) layout(name string) *core.Type {
	if methods := s.Methods[name]; s.layouts[name] == nil && len(methods) > 0 {
		s.layouts[name] = s.receiver(slices.Min(slices.Collect(maps.Values(methods))))
	}
	return s.layouts[name]
}

// receiver returns the type of a function's first parameter, or nil if the function cannot be read.
func (s *Source) receiver(fn int) *core.Type {
	f, err := s.Func(fn)
	if err != nil {
		return nil
	}
	return f.Types[f.Params()[0]]
}

// interfaceType returns the Go type of an interface, or nil if the generated code could not name it.
func (s *Source) interfaceType(t *core.Type) reflect.Type {
	if s.Bindings.Types[t.Name()] == nil && !t.Equal(core.Any) && !t.Equal(core.GoError) {
		return nil
	}
	return s.Bindings.GoType(t)
}

// TypeOf returns the type that a value of the canonical interface type in holds. It is nil if the value is, or if the library does not know the type.
func (s *Source) TypeOf(in *core.Type, x Words) *Concrete {
	c, known := s.byWord[typeWord{in, x.Bits}]
	if known || x.Bits == 0 {
		return c
	}
	if name, ok := s.names[reflect.TypeOf(s.goValue(in, x))]; ok {
		c = s.concrete(name, in)
	}
	s.byWord[typeWord{in, x.Bits}] = c
	return c
}

// goValue returns what a value of the interface type in holds, or nil if the generated code could not name that type.
func (s *Source) goValue(in *core.Type, x Words) any {
	iface := s.interfaceType(in)
	if iface == nil {
		return nil
	}
	return heap.Interface{Type: *(*unsafe.Pointer)(unsafe.Pointer(&x.Bits)), Data: x.Pointer}.Any(iface)
}

// Box returns the interface value that holds the given leaves.
func (c *Concrete) Box(leaves []Words) Words {
	if c.Type.IsPointerShaped() {
		return Words{Pointer: leaves[0].Pointer, Bits: c.Word}
	}
	box := c.allocator.New()
	for i, leaf := range c.Leaves {
		leaves[i].Write(leaf.Type, unsafe.Add(box, leaf.Offset))
	}
	return Words{Pointer: box, Bits: c.Word}
}

// Unbox returns leaf i of what an interface value holds.
func (c *Concrete) Unbox(x Words, i int) Words {
	if c.Type.IsPointerShaped() {
		return Words{Pointer: x.Pointer}
	}
	return Read(c.Leaves[i].Type, unsafe.Add(x.Pointer, c.Leaves[i].Offset))
}

// callee returns the function of the library that a Go function value stands for, or nil.
func (s *Source) callee(value unsafe.Pointer) *library.FuncValue {
	if value == nil {
		return nil
	}
	if fn := s.instances[value]; fn != nil {
		return fn
	}
	code := *(*unsafe.Pointer)(value)
	fn, known := s.callees[code]
	if known {
		return fn
	}
	name, file, line := declaration(uintptr(code))
	i := slices.IndexFunc(s.Values, func(v library.FuncValue) bool {
		if v.Symbol != "" {
			return v.Symbol == name
		}
		return v.Instance == "" && v.Line == line && v.File == path.Base(file) && isLiteralIn(name, v.Package, v.Outer)
	})
	if i >= 0 {
		fn = &s.Values[i]
	}
	s.callees[code] = fn
	return fn
}

// describeCallee names a Go function value that the library does not have.
func describeCallee(value unsafe.Pointer) string {
	if value != nil {
		if symbol, _, _ := declaration(*(*uintptr)(value)); symbol != "" {
			return "the function value " + symbol[strings.LastIndexByte(symbol, '/')+1:]
		}
	}
	return "a function value"
}

// declaration returns the symbol of the Go function whose code starts at an address, and the place of its func keyword.
func declaration(entry uintptr) (symbol, file string, line int) {
	// The first instruction may be of a call that was inlined. Given a second address, Next goes on to the function that holds it.
	frames := runtime.CallersFrames([]uintptr{entry + 1, 0})
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		// A function without a prologue has no instruction on its first line, and only this field has that.
		if start := reflect.ValueOf(frame).FieldByName("startLine"); frame.Func != nil && frame.Entry == entry && start.CanInt() {
			return frame.Function, frame.File, int(start.Int())
		}
	}
	return "", "", 0
}

// isLiteralIn reports whether a symbol is that of a literal which is written in the function outer, and compiled in a package.
// For F in p, those are such as p.F.func1, p.(*T).F.func1.2 and, where Go has inlined F, p.G.F.func1.
// A place alone is not enough: the generated copies of a loop have the original's lines, but their literals capture other variables.
func isLiteralIn(symbol, pkg, outer string) bool {
	rest, ok := strings.CutPrefix(strings.ReplaceAll(symbol, "%2e", "."), pkg+".")
	isLiteral := false
	for _, part := range slices.Backward(strings.Split(rest, ".")) {
		switch strings.TrimRight(part, "0123456789") {
		case "func":
			isLiteral = true
		case "":
		default:
			return ok && isLiteral && part == outer && !strings.Contains(rest, "-")
		}
	}
	return false
}

// constant returns the view of type t on an object of constant data.
func (s *Source) constant(index uint64, t *core.Type) Words {
	w := Words{Pointer: unsafe.Add(unsafe.Pointer(&s.data[0]), s.offsets[index])}
	if t.Kind() != op.Ref {
		w.Bits = uint64(s.Program.Data[index].Type.NumFields())
	}
	if t.Kind() == op.Slice {
		w.Cap = w.Bits
	}
	return w
}

// Position returns the place in the user's source that a position of the library names.
func (s *Source) Position(pos core.Pos) core.Position {
	at := s.Program.Positions.At(pos)
	at.Caller = 0
	return at
}
