package syntax

import (
	"go/types"
)

// ErrorType is the predeclared type error.
var ErrorType = types.Universe.Lookup("error").Type()

// IsError reports whether t is error, or is defined as it.
func IsError(t types.Type) bool { return types.Identical(t.Underlying(), ErrorType.Underlying()) }

// IsBasic reports whether t is a basic type with one of the given properties.
func IsBasic(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

// IsNil reports whether t is the type of an untyped nil.
func IsNil(t types.Type) bool { return t == types.Typ[types.UntypedNil] }

// IsBytes reports whether t is a slice of bytes.
func IsBytes(t types.Type) bool {
	return Is[*types.Slice](t) && types.Identical(Elem(t).Underlying(), types.Typ[types.Uint8])
}

// Elem returns the element type of an array, slice, pointer or string.
func Elem(t types.Type) types.Type {
	if u, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return u.Elem()
	}
	return types.Typ[types.Byte]
}

// Member returns the type of a struct's field or an array's element.
func Member(t types.Type, i int) types.Type {
	if s, ok := t.Underlying().(*types.Struct); ok {
		return s.Field(i).Type()
	}
	return Elem(t)
}

// Results returns the types of a signature's results.
func Results(sig *types.Signature) []types.Type { return Types(sig.Results()) }

// Types returns the types of a tuple's variables.
func Types(vars *types.Tuple) (list []types.Type) {
	for v := range vars.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// IsUnsafePointer reports whether t is unsafe.Pointer, or is defined as it.
func IsUnsafePointer(t types.Type) bool { return t.Underlying() == types.Typ[types.UnsafePointer] }

// Find returns a type that matches among t and what its fields, elements and pointers lead to, or nil.
func Find(t types.Type, matches func(types.Type) bool) types.Type {
	seen := map[types.Type]bool{}
	for work := []types.Type{t}; len(work) > 0; work = work[1:] {
		t := work[0]
		if seen[t] {
			continue
		}
		if matches(t) {
			return t
		}
		seen[t] = true
		switch u := t.Underlying().(type) {
		case *types.Pointer, *types.Slice, *types.Array:
			work = append(work, Elem(u))
		case *types.Struct:
			for f := range u.Fields() {
				work = append(work, f.Type())
			}
		}
	}
	return nil
}
