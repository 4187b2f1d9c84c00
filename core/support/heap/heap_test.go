//go:build amd64 || arm64

package heap_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"
	"weak"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
)

func wordsOf[I any](x I) heap.Interface { return *(*heap.Interface)(unsafe.Pointer(&x)) }

func TestGrowChoosesTheCapacityOfAppend(t *testing.T) {
	growsLike[string](t, core.String)
	growsLike[[4]string](t, core.ArrayOf(4, core.String))
	growsLike[uint8](t, core.U8)
	growsLike[int16](t, core.I16)
	growsLike[[3]int8](t, core.ArrayOf(3, core.I8))
	growsLike[float32](t, core.F32)
}

func growsLike[T any](t *testing.T, elem *core.Type) {
	a := heap.NewAllocator(elem)
	var want []T
	var got heap.Slice
	for n := range 40 {
		want, got = append(want, make([]T, n)...), a.Grow(got, n)
		runtime.KeepAlive(fmt.Sprint(want)) // A slice that does not escape may start on the stack.
		if got.Len != len(want) || got.Cap != cap(want) {
			t.Fatalf("%v: got %d of %d, want %d of %d", elem, got.Len, got.Cap, len(want), cap(want))
		}
	}
}

func TestNewValuesAreZeroAndApart(t *testing.T) {
	for n := 1; n < 40; n++ {
		a := heap.NewAllocator(core.ArrayOf(n, core.RefTo(core.Int)))
		for range 3 {
			value := unsafe.Slice((**int)(a.New()), n)
			if !slices.Equal(value, make([]*int, n)) {
				t.Fatalf("a new value is %v", value)
			}
			value[0], value[n-1] = new(int), new(int)
		}
	}
}

func TestCollectorSeesPointersInAllocations(t *testing.T) {
	type element struct {
		n     int8
		boxed any
		refs  [2]*[4]int
	}
	a := heap.NewAllocator(core.TupleOf(core.I8, core.Any, core.ArrayOf(2, core.RefTo(core.Int))))
	one, many := (*element)(a.New()), unsafe.Slice((*element)(a.Make(3, 3).Data), 3)
	one.n, one.boxed, one.refs[1] = 1, new([4]int), new([4]int)
	first, second := weak.Make(one.boxed.(*[4]int)), weak.Make(one.refs[1])
	a.Copy(t.Context(), unsafe.Pointer(&many[2]), unsafe.Pointer(one), 1)
	a.Clear(t.Context(), unsafe.Pointer(one), 1)
	runtime.GC()
	if first.Value() == nil || second.Value() != many[2].refs[1] || *one != (element{}) {
		t.Errorf("got %v and %v", one, many)
	}
}

func TestSizesAndBudgets(t *testing.T) {
	a, unlimited, limited := heap.NewAllocator(core.Int), heap.Budget{}, heap.Limit(2*heap.MaxAllocation)
	for n, want := range map[int64]bool{0: true, 1 << 40: true, -1: false, 1 << 61: false} {
		if size, ok := a.Bytes(n); ok != want || ok && size != 8*n {
			t.Errorf("%d elements: got %d, %v", n, size, ok)
		}
	}
	got := []bool{
		unlimited.Spend(heap.MaxAllocation), unlimited.Spend(heap.MaxAllocation), unlimited.Spend(heap.MaxAllocation + 1),
		limited.Spend(2*heap.MaxAllocation - 1), limited.Spend(2), limited.Spend(1),
	}
	if !slices.Equal(got, []bool{true, true, false, true, false, true}) {
		t.Errorf("got %v", got)
	}
}

func TestInterfaces(t *testing.T) {
	anyType, stringer := reflect.TypeFor[any](), reflect.TypeFor[fmt.Stringer]()
	if got := wordsOf[any](time.Second).Assert(anyType, stringer); got.Any(stringer) != time.Second || got.Type != wordsOf[fmt.Stringer](time.Hour).Type {
		t.Errorf("got %v", got.Any(stringer))
	}
	for _, x := range []any{nil, 1} {
		if got := wordsOf(x).Assert(anyType, stringer); got != (heap.Interface{}) {
			t.Errorf("%v is a Stringer", x)
		}
	}
	for _, c := range []struct {
		x, y              any
		equal, comparable bool
	}{{nil, nil, true, true}, {"a", "a", true, true}, {1, int8(1), false, true}, {[]int{}, 1, false, true}, {[]int{}, []int{}, false, false}} {
		if equal, comparable := wordsOf(c.x).Equal(wordsOf(c.y), anyType); equal != c.equal || comparable != c.comparable {
			t.Errorf("%#v == %#v: got %v, %v", c.x, c.y, equal, comparable)
		}
	}
}

func TestFill(t *testing.T) {
	p := &core.Program{
		Externs:   []core.Extern{{Name: "eof", Type: core.GoError}},
		Concretes: []core.Concrete{{Name: "A", Type: core.Int, In: core.Any}, {Name: "B", Type: core.Int, In: core.Any}, {Name: "D", Type: core.Int, In: core.InterfaceNamed("S")}},
	}
	b := heap.Bindings{Types: map[string]reflect.Type{"S": reflect.TypeFor[fmt.Stringer]()}}
	segment := p.Segment()
	words := segment.Load()
	for _, bind := range []func(){
		func() { b.Externs = map[string]reflect.Value{"eof": reflect.ValueOf(&io.EOF).Elem()} },
		func() { b.Types["D"] = reflect.TypeFor[time.Duration]() },
	} {
		if err := b.Fill(p, segment, words); !errors.Is(err, heap.ErrUnbound) {
			t.Errorf("got the error %v", err)
		}
		bind()
	}
	if err := b.Fill(p, segment, words); err != nil {
		t.Fatal(err)
	}
	types := words[segment.TypeWords/8:]
	if heap.Pointer(words[1]) != wordsOf(io.EOF).Data || types[0] == types[1] || heap.Pointer(types[2]) != wordsOf[fmt.Stringer](time.Hour).Type {
		t.Errorf("got %x", words)
	}
	b.Types["A"], b.Types["B"] = reflect.TypeFor[int](), reflect.TypeFor[int]()
	if err := b.Fill(p, segment, words); err == nil {
		t.Error("two names were bound to one type")
	}
}

func TestRootsKeepWhatAWordPointsInto(t *testing.T) {
	var roots heap.Roots
	var objects []weak.Pointer[[8]int]
	var words []uint64
	for i := 0; !roots.Full(); i++ {
		object := new([8]int)
		address := uint64(uintptr(unsafe.Pointer(object)))
		roots.HoldValue(core.TupleOf(core.Int, core.SliceOf(core.Int)), []uint64{0, address, 1, 8})
		objects = append(objects, weak.Make(object))
		if i%3 == 0 {
			words = append(words, address+56)
		}
	}
	roots.Sweep(slices.Values([][]uint64{words}))
	runtime.GC()
	for i, object := range objects {
		if alive := object.Value() != nil; alive != (i%3 == 0) {
			t.Fatalf("object %d is alive: %v", i, alive)
		}
	}
	roots.Reset()
	runtime.GC()
	if objects[0].Value() != nil || roots.Full() {
		t.Error("an object has outlived the reset")
	}
}
