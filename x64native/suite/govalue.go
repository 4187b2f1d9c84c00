package suite

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/internal/marshal"
)

// ValueOf returns the value of type t that a Go value stands for, by the rules of
// jit's Call. It takes a copy of whatever the Go value points to.
func ValueOf(t *core.Type, value any) (Value, error) {
	var realm marshal.Realm
	var scope marshal.Scope
	defer scope.Close()
	borrowed := Value{t, make([]uint64, t.NumWords()), value}
	if err := realm.Encode(&scope, value, t, borrowed.words); err != nil {
		return Value{}, failure.InputTypeMismatch.With("%w", err)
	}
	copies, err := Copy([]Value{borrowed})
	if err != nil {
		return Value{}, err
	}
	return copies[0], nil
}
