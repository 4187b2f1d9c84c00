// Package intrinsic translates calls of the built-in packages' functions that have no body.
package intrinsic

import (
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/op"
)

// ops holds the library functions that are one op. A name stands for its forms of every width.
var ops = map[string]op.Op{
	"math.Sqrt": op.Sqrt, "math.Abs": op.Abs, "math.Floor": op.Floor, "math.Ceil": op.Ceil, "math.Trunc": op.Trunc,
	"math.RoundToEven": op.Nearest, "math.Copysign": op.CopySign,
	"math.Float64bits": op.Bitcast, "math.Float64frombits": op.Bitcast,
	"math.Float32bits": op.Bitcast, "math.Float32frombits": op.Bitcast,

	"bits.LeadingZeros": op.Clz, "bits.TrailingZeros": op.Ctz, "bits.OnesCount": op.PopCount,
	"bits.RotateLeft": op.RotL, "bits.ReverseBytes": op.ByteSwap, "bits.mulHigh": op.MulHigh,

	"binary.littleEndian.Uint": op.LoadLE, "binary.littleEndian.PutUint": op.StoreLE,
	"binary.bigEndian.Uint": op.LoadBE, "binary.bigEndian.PutUint": op.StoreBE,

	"strings.Compare": op.Compare, "strings.equal": op.Equal, "bytes.Compare": op.Compare, "bytes.Equal": op.Equal,
}

// pairs holds the library functions whose two results are an op each.
var pairs = map[string][2]op.Op{
	"bits.Add64": {op.AddCarry, op.Carry}, "bits.Sub64": {op.SubBorrow, op.Borrow}, "bits.Div64": {op.DivWide, op.RemWide},
}

// Call translates a call of a library function that has no body.
func Call(em *operand.Emitter, fn *function.Func, operands []operand.Operand) []build.Value {
	if results, ok := Atomic(em, fn, operands); ok {
		return results
	}
	var result *core.Type
	if fn.Sig.Results().Len() > 0 {
		result = em.Scope.CoreType(fn.ResultTypes()[0])
	}
	f, args := em.Func, em.LoadAll(operands)
	if pair, ok := pairs[fn.Name]; ok {
		return []build.Value{f.Op(pair[0], args...), f.Op(pair[1], args...)}
	}
	o, ok := ops[fn.Name]
	if !ok {
		o = ops[strings.TrimRight(fn.Name, "123468")]
	}
	switch o {
	case op.None:
		name, _, _ := strings.Cut(fn.Name, "[")
		return []build.Value{other(em, name, args)}
	case op.Clz, op.Ctz, op.PopCount:
		return []build.Value{f.Convert(result, f.Op(o, args...))}
	case op.LoadLE, op.LoadBE:
		return []build.Value{f.Emit(o, 0, result, args[1], f.Int(0))}
	case op.StoreLE, op.StoreBE:
		f.Op(o, args[1], f.Int(0), args[2])
		return nil
	}
	return []build.Value{f.Emit(o, 0, result, args...)}
}

func other(em *operand.Emitter, name string, args []build.Value) build.Value {
	if member, ok := strings.CutPrefix(name, "math."); ok {
		return em.Func.Math(strings.ToUpper(member[:1])+member[1:], args...)
	}
	switch name {
	case "strings.word", "utf8.word":
		return em.Func.LoadLE(core.U64, args[0], args[1])
	case "bits.overflowIf":
		em.TrapIf(args[0], op.Overflow)
		return args[0]
	}
	Refuse(em.Scope, name)
	return build.Value{}
}

// Refuse rejects a call of a function that only certain syntax may use.
func Refuse(sc *typed.Scope, name string) {
	switch name {
	case "slices.All", "slices.Backward", "slices.Values":
		sc.Refuse(sc.Pos, name+" outside a range clause", "range over it directly")
	case "fmt.Errorf", "fmt.Sprintf":
		sc.Refuse(sc.Pos, name+" as a value", "call it")
	}
	sc.Refuse(sc.Pos, name+" outside a call of panic", refusal.HintString)
}
