package statics_test

import (
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/statics"
)

func TestWritingCopiesWhatPointsThere(t *testing.T) {
	// Datum 0 is the program's, 1 points to 2, which points to 3, and 4 is a number behind a ref.
	data := []core.Data{{}, {Links: []core.Link{{Target: 2}}}, {Links: []core.Link{{Target: 3}}}, {}, {}}
	pc := &statics.Field{Type: core.Int, Value: &statics.Value{Data: 4}, Behind: true}
	vm := &statics.Field{Fields: []*statics.Field{nil, pc}}
	s := statics.NewSet(data, 1, map[int]*statics.Field{4: pc})
	if s.AssumedConstant(0) || !slices.Equal(s.AppendAssumed(nil, vm), []int{4}) || s.FixedField(vm, 1) != pc {
		t.Fatal("at first, just the static values should be assumed constant")
	}
	s.MarkWritten([]int{2, 4})
	for i, want := range []bool{false, true, true, false, false} {
		if s.IsCopied(i) != want {
			t.Errorf("datum %d is copied: %t", i, !want)
		}
	}
	if !s.Assigns(vm) || s.FixedField(vm, 1) != nil || s.AppendAssumed(nil, vm) != nil {
		t.Error("the written field is not stored on entry")
	}
}
