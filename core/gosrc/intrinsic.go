package gosrc

import (
	"go/ast"
	"go/types"
	"slices"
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

	"strings.Compare": op.Compare, "strings.equal": op.Equal, "bytes.Compare": op.Compare, "bytes.Equal": op.Equal,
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
	case "strings.word", "utf8.word":
		return c.f.LoadLE(core.U64, args[0], args[1])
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

// specialCall translates the library calls that depend on the syntax of their arguments.
func (c *frame) specialCall(e *ast.CallExpr, callee *types.Func) ([]operand, bool) {
	if callee.Pkg() == c.user.Types {
		return nil, false
	}
	if message, ok := c.errorLiteral(e); ok {
		c.blurredErrors = true
		return []operand{value(errorType, c.f.Const(core.Error, c.sentinel(e, "", message)))}, true
	}
	_, name := c.libraryName(e)
	if search, ok := strings.CutPrefix(name, "bytes."); ok && !c.refs.In(callee.Signature().Results()) && c.convertsString(e.Args) {
		return c.searchAsStrings(e, search), true
	}
	switch name {
	case "errors.Is":
		c.hoistAll(e.Args)
		args := c.operands(e.Args)
		c.at(e.Lparen)
		c.noteComparison(e.Args[0], e.Args[len(e.Args)-1])
		return []operand{value(c.typeOf(e), c.errorsIs(args[0], args[1]))}, true
	case "unicode.table":
		return []operand{c.unicodeTable(e)}, true
	case "fmt.Errorf", "fmt.Sprintf", "fmt.Sprint":
		c.at(e.Pos())
		c.otherIntrinsic(name, nil)
	}
	return nil, false
}

func (c *frame) convertsString(args []ast.Expr) bool {
	return slices.ContainsFunc(args, func(e ast.Expr) bool {
		_, converts := c.withoutBytesConversion(e)
		return converts
	})
}

// searchAsStrings calls the twin in package strings of a function of package bytes, so that []byte(s) needs no copy.
func (c *frame) searchAsStrings(e *ast.CallExpr, name string) []operand {
	list := slices.Clone(e.Args)
	for i, arg := range list {
		if s, converts := c.withoutBytesConversion(arg); converts {
			list[i] = s
			c.pin(s, c.read(c.full(s)))
		} else {
			c.hoist(arg)
		}
	}
	args := c.operands(list)
	c.at(e.Lparen)
	for i, arg := range args {
		if isBytes(arg.typ) {
			args[i] = value(types.Typ[types.String], c.f.View(core.String, c.load(arg)))
		}
	}
	if name == "Equal" {
		name = "equal"
	}
	fn := c.libraryFunc("strings", name)
	for i := range args {
		args[i] = c.assignable(args[i], fn.paramType(i))
	}
	return c.invoke(closure{fn: fn}, nil, args)
}
