package rogue

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
)

// Damaged yields every single-bit flip and every strict prefix of a message, and the message with a byte after it.
func Damaged(message []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for bit := range 8 * len(message) {
			flipped := slices.Clone(message)
			flipped[bit/8] ^= 1 << (bit % 8)
			if !yield(fmt.Sprint("bit ", bit), flipped) || bit%8 == 0 && !yield(fmt.Sprint("prefix ", bit/8), message[:bit/8]) {
				return
			}
		}
		yield("a trailing byte", append(slices.Clone(message), 0))
	}
}

// Mutate changes each field of a record in turn, calls try with its path, and
// puts it back. Lists are also shortened and lengthened, and where their first
// items differ those are swapped. Only a list's first and last items are entered.
func Mutate[T any](record *T, try func(path string)) { mutate(reflect.ValueOf(record).Elem(), "", try) }

func mutate(v reflect.Value, path string, try func(string)) {
	with := func(change string, changed any) {
		saved := reflect.ValueOf(v.Interface())
		v.Set(reflect.ValueOf(changed).Convert(v.Type()))
		try(path + change)
		v.Set(saved)
	}
	switch v.Kind() {
	case reflect.Struct:
		for f, field := range v.Fields() {
			mutate(field, path+"."+f.Name, try)
		}
	case reflect.Array:
		mutate(v.Index(v.Len()-1), path, try)
	case reflect.Slice:
		n := v.Len()
		with(" lengthened", reflect.Append(v.Slice3(0, n, n), reflect.Zero(v.Type().Elem())).Interface())
		if n > 0 {
			with(" shortened", v.Slice(0, n-1).Interface())
			mutate(v.Index(0), path+"[0]", try)
		}
		if n > 1 {
			mutate(v.Index(n-1), fmt.Sprintf("%s[%d]", path, n-1), try)
		}
		if n > 1 && !reflect.DeepEqual(v.Index(0).Interface(), v.Index(1).Interface()) {
			other := reflect.AppendSlice(reflect.Zero(v.Type()), v)
			reflect.Swapper(other.Interface())(0, 1)
			with(" reordered", other.Interface())
			other.Index(0).Set(v.Index(0))
			with(" with a duplicate", other.Interface())
		}
	case reflect.Bool:
		with("", !v.Bool())
	default:
		with("", v.Uint()+1)
	}
}
