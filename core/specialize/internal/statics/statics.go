// Package statics holds the static values of a request.
//
// They join the program's constant data. One that the program turns out to write
// is instead copied into scratch on entry, and is known there until it changes; or,
// if it is a field without views behind a ref, it is stored there on entry.
package statics

import (
	"slices"

	"github.com/residua/residua/core"
)

// A Field is what is static of a value: all of it, or some fields of it or of what it points to.
type Field struct {
	ID     int
	Path   string
	Type   *core.Type
	Value  *Value
	Fields []*Field
	Behind bool // whether a ref leads to it
}

// A Value is a Value whose objects have joined the program's data.
type Value struct {
	Type    *core.Type
	Data    int // of a constant, or -1
	Parts   []*Value
	Variant int
}

// Error is a use of a static value that the specializer cannot honour.
type Error struct {
	Path string // of the value, if it is known
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }

// Set is the constant data of the program and of its static values, with
// what earlier attempts have found to be written.
type Set struct {
	Data     []core.Data
	Own      int            // how many of them are the program's
	Size     int32          // the origin after the last
	origins  []int32        // of each datum's first byte
	leaves   map[int]*Field // by the index of their data
	copied   map[int]bool
	assigned map[*Field]bool
}

// NewSet returns a set in which nothing is written. The first own data are the program's.
func NewSet(data []core.Data, own int, leaves map[int]*Field) *Set {
	s := &Set{Data: data, Own: own, Size: 1, leaves: leaves, copied: map[int]bool{}, assigned: map[*Field]bool{}}
	for _, d := range data {
		s.origins = append(s.origins, s.Size)
		s.Size += int32(len(d.Bytes))
	}
	return s
}

// OriginOf returns the origin of a byte of a datum: a positive number that no other byte has.
func (s *Set) OriginOf(data int, offset int64) int32 { return s.origins[data] + int32(offset) }

// IsCopied reports whether an entry works on a fresh copy of a datum.
func (s *Set) IsCopied(data int) bool { return s.copied[data] }

// IsAssigned reports whether an entry stores a static field into its caller's memory.
func (s *Set) IsAssigned(f *Field) bool { return s.assigned[f] }

// FixedField returns what is static of field i, given what is static of the whole.
func (s *Set) FixedField(whole *Field, i int) *Field {
	if whole == nil || s.assigned[whole.Fields[i]] {
		return nil
	}
	return whole.Fields[i]
}

// Assigns reports whether f or a field of it is stored on entry.
func (s *Set) Assigns(f *Field) bool {
	return f != nil && (s.assigned[f] || slices.ContainsFunc(f.Fields, s.Assigns))
}

// assignable returns the static field that a datum is, if that can be stored on entry.
func (s *Set) assignable(data int) *Field {
	if leaf := s.leaves[data]; leaf != nil && leaf.Behind && !leaf.Type.HasViews() {
		return leaf
	}
	return nil
}

// AssumedConstant reports whether a datum belongs to a static value, and is not yet known to be written.
func (s *Set) AssumedConstant(data int) bool {
	if leaf := s.assignable(data); leaf != nil {
		return !s.assigned[leaf]
	}
	return data >= s.Own && !s.copied[data]
}

// AppendAssumed appends the data within f, which may be nil, that are assumed to be constant.
func (s *Set) AppendAssumed(list []int, f *Field) []int {
	if f == nil {
		return list
	} else if f.Value != nil && s.AssumedConstant(f.Value.Data) {
		return append(list, f.Value.Data)
	}
	for _, sub := range f.Fields {
		list = s.AppendAssumed(list, sub)
	}
	return list
}

// MarkWritten has later attempts store the data on entry, or else copy them.
func (s *Set) MarkWritten(written []int) {
	holders := make([][]int, len(s.Data))
	for i, d := range s.Data {
		for _, link := range d.Links {
			holders[link.Target] = append(holders[link.Target], i)
		}
	}
	var work []int
	for _, data := range written {
		if leaf := s.assignable(data); leaf != nil {
			s.assigned[leaf] = true
		} else {
			work = append(work, data)
		}
	}
	// Whatever points to a copy must be one too.
	for ; len(work) > 0; work = work[1:] {
		if !s.copied[work[0]] {
			s.copied[work[0]], work = true, append(work, holders[work[0]]...)
		}
	}
}
