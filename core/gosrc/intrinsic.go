package gosrc

import (
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// intrinsicOps holds the library functions that are one op. A name stands for its forms of every width.
var intrinsicOps = map[string]op.Op{
	"math.Sqrt": op.Sqrt, "math.Abs": op.Abs, "math.Floor": op.Floor, "math.Ceil": op.Ceil, "math.Trunc": op.Trunc,
	"math.RoundToEven": op.Nearest, "math.Copysign": op.CopySign,
	"math.Float64bits": op.Bitcast, "math.Float64frombits": op.Bitcast,
	"math.Float32bits": op.Bitcast, "math.Float32frombits": op.Bitcast,

	"bits.LeadingZeros": op.Clz, "bits.TrailingZeros": op.Ctz, "bits.OnesCount": op.PopCount,
	"bits.RotateLeft": op.RotL, "bits.ReverseBytes": op.ByteSwap, "bits.mulHigh": op.MulHigh,

	"binary.littleEndian.Uint": op.LoadLE, "binary.littleEndian.PutUint": op.StoreLE,
	"binary.bigEndian.Uint": op.LoadBE, "binary.bigEndian.PutUint": op.StoreBE,

	"strings.Compare": op.Compare, "bytes.Compare": op.Compare, "bytes.Equal": op.Equal,
}

// intrinsic translates a call of a library function that has no body.
func (c *frame) intrinsic(fn *function, operands []operand) []build.Value {
	var result *core.Type
	if fn.sig.Results().Len() > 0 {
		result = c.coreType(fn.resultType(0))
	}
	f, args := c.f, c.loadAll(operands)
	o, ok := intrinsicOps[fn.name]
	if !ok {
		o = intrinsicOps[strings.TrimRight(fn.name, "123468")]
	}
	switch o {
	case op.None:
		name, _, _ := strings.Cut(fn.name, "[")
		return []build.Value{c.otherIntrinsic(name, args)}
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

func (c *frame) otherIntrinsic(name string, args []build.Value) build.Value {
	if function, ok := strings.CutPrefix(name, "math."); ok {
		return c.f.Math(strings.ToUpper(function[:1])+function[1:], args...)
	}
	switch name {
	case "bits.overflowIf":
		c.trapIf(args[0], op.Overflow)
		return args[0]
	case "slices.All", "slices.Backward", "slices.Values":
		c.refuse(c.pos, name+" outside a range clause", "range over it directly")
	case "fmt.Errorf", "errors.New":
		c.refuse(c.pos, name+" with a message that is not constant", "use a package-level errors.New, and return details as other results")
	}
	c.refuse(c.pos, name+" outside a call of panic", hintString)
	return build.Value{}
}
