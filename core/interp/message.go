package interp

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Message formats the message of one of p's Raise transfers from the words of its
// operands, which have the given types. Every engine's traps are worded by it.
func Message(p *core.Program, format string, types []*core.Type, words []uint64) string {
	if len(types) == 0 {
		return format
	}
	operands := make([]any, len(types))
	for i, t := range types {
		operands[i], words = operand(p, t, words), words[t.NumWords():]
	}
	return fmt.Sprintf(format, operands...)
}

var goIntegers = map[*core.Type]reflect.Type{
	core.I8: reflect.TypeFor[int8](), core.I16: reflect.TypeFor[int16](), core.I32: reflect.TypeFor[int32](), core.I64: reflect.TypeFor[int64](),
	core.U8: reflect.TypeFor[uint8](), core.U16: reflect.TypeFor[uint16](), core.U32: reflect.TypeFor[uint32](), core.U64: reflect.TypeFor[uint64](),
	core.Int: reflect.TypeFor[int](), core.Uint: reflect.TypeFor[uint](), core.Uintptr: reflect.TypeFor[uintptr](),
}

// operand returns the Go value of a scalar or string.
func operand(p *core.Program, t *core.Type, words []uint64) any {
	switch bits, k := words[0], t.Kind(); {
	case k == op.String:
		return string(bytesAt(bits, words[1]))
	case k == op.Bool:
		return bits != 0
	case k == op.F32:
		return float32(k.Float(bits))
	case k == op.F64:
		return k.Float(bits)
	case t != core.Error:
		return reflect.ValueOf(bits).Convert(goIntegers[t]).Interface()
	case bits == 0:
		return nil
	case bits <= uint64(len(p.Errors)):
		return errors.New(p.Errors[bits-1].Message)
	}
	return errors.New("error from the host")
}
