package suite

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/failure"
)

// Result returns the value that a run left in words, given its arguments and its
// loaded constant data, and replaces each address in words by what a record holds for it.
//
// Under the conformance scheme a view must be one whole argument, whose index replaces
// its address. Under the general scheme every view that the result leads to must lie in
// the arguments or the data. The value is then a copy, and an address becomes 1 for a
// slice or reference that is not nil, and otherwise 0.
func (s Scheme) Result(t *core.Type, words []uint64, args []Value, data []uint64) (Value, error) {
	if !t.HasViews() || len(words) != t.NumWords() {
		return Plain(t, words...), nil
	}
	if s.narrow {
		i := slices.IndexFunc(args, func(arg Value) bool { return arg.t != nil && arg.t.Equal(t) && slices.Equal(arg.words, words) })
		if i < 0 {
			return Value{}, failure.ForeignArrayResult.With("it is not one whole argument")
		}
		words[0] = uint64(i)
		return args[i], nil
	}
	c, result := copier{within: regionsOf(args, data)}, Value{t: t, words: slices.Clone(words)}
	c.value(t, result.words)
	runtime.KeepAlive(args)
	runtime.KeepAlive(data)
	result.owner = c.buffers
	if c.err != nil {
		return Value{}, c.err
	}
	EachPart(t, words, func(t *core.Type, view []uint64) {
		if k := t.Kind(); k == op.Ref || k == op.Slice {
			view[0] = min(view[0], 1)
		} else if k.IsView() {
			view[0] = 0
		}
	})
	return result, nil
}

// A region is a range of addresses that may be read.
type region struct{ start, end uint64 }

// regions are in order of start, and none ends before an earlier one does.
type regions []region

func regionsOf(args []Value, data []uint64) regions {
	base := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(data))))
	all := regions{{base, base + 8*uint64(len(data))}}
	var w walk
	var add func(t *core.Type, view []uint64)
	add = func(t *core.Type, view []uint64) {
		if !t.Kind().IsView() {
			return
		}
		all = append(all, region{view[0], view[0] + length(t, view)*uint64(t.Elem().Size())})
		w.inside(t, view, func(elements []byte) {
			eachStored(t.Elem(), elements, true, func(t *core.Type, part []byte) {
				inner := load(t, part)
				add(t, inner[:])
			})
		})
	}
	for _, arg := range args {
		if arg.t != nil {
			EachPart(arg.t, arg.words, add)
		}
	}
	slices.SortFunc(all, func(a, b region) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(all); i++ {
		all[i].end = max(all[i].end, all[i-1].end)
	}
	return all
}

// hold reports whether all that a view may reach, up to its capacity, is in one region.
func (all regions) hold(t *core.Type, view []uint64) bool {
	n := length(t, view)
	if t.Kind() == op.Slice {
		n = view[2]
		if n < view[1] {
			return false
		}
	}
	high, size := bits.Mul64(n, uint64(t.Elem().Size()))
	if high == 0 && size == 0 {
		return true
	}
	after, _ := slices.BinarySearchFunc(all, view[0], func(r region, address uint64) int {
		return cmp.Or(cmp.Compare(r.start, address), -1)
	})
	return high == 0 && after > 0 && view[0] <= all[after-1].end && size <= all[after-1].end-view[0]
}
