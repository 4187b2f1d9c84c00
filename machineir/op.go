package machineir

import "github.com/residua/residua/core/op"

// Op is an operation. Arithmetic takes its width from the instruction's type.
type Op uint8

// The operations.
const (
	Nop      Op = iota // a deleted instruction, in no block
	Param              // a block's parameter
	Const              // Imm, as Type.Wrap gives it; in every lane of a vector; the only constant pointer is nil
	SlotAddr           // the address of Func.Slots[Imm]
	DataAddr           // the address of the program's constant data
	ArgPtr             // an I64 parameter of an entry that serves several functions, where the one selected takes a pointer there
	PtrAdd             // pointer, I64: the pointer that many bytes on, in the same region
	Address            // pointer: its address, as an I64

	Add // integers wrap; floats are IEEE
	Sub
	Mul
	Neg // integers only, as are the ops down to ByteSwap that are not bitwise
	MulHighS
	MulHighU
	DivS // the divisor must not be zero, nor -1 with the least dividend
	DivU
	RemS
	RemU
	And // the bitwise ops also take floats
	Or
	Xor
	AndNot // x &^ y
	Not
	Shl // the count has the type of the value, and is taken modulo the width
	ShrU
	ShrS
	RotL
	RotR
	Clz // the width, for zero
	Ctz
	PopCount
	ByteSwap

	// These take three I64s x, y and c, of which c counts as 1 unless it is 0.

	AddCarry  // x + y + c
	Carry     // 1 if that sum, as unsigned, does not fit; else 0
	SubBorrow // x - y - c
	Borrow    // 1 if that difference, as unsigned, is below zero; else 0

	// These take three I64s high, low and y, and high must be below y as unsigned.
	DivWide // the unsigned quotient of the 128-bit number by y
	RemWide

	FDiv
	FMin // x if x < y, else y
	FMax // x if x > y, else y
	Sqrt
	Floor
	Ceil
	Trunc
	Nearest
	MulAdd // x, y, z, all F64: x*y + z, rounded once

	// Between vectors, a conversion other than Bitcast takes as many low lanes as both have, and clears any others.

	Ext8S // the low bits of an I32 or I64, extended to the instruction's type
	Ext8U
	Ext16S
	Ext16U
	Ext32S // to I64
	Ext32U
	Narrow     // I64 to I32
	IntToFloat // signed
	FloatToInt // signed, truncating; the least integer where the value does not fit
	FloatToFloat
	Bitcast // between an integer and a float of one size, or two vectors of one size

	Cmp    // x, y: I32 1 if Cond holds, else 0
	Mask   // x, y: all bits of their type set if Cond holds, else none; vectors of floats may give integer lanes
	Select // x, y, a, b: a if Cond holds of x and y, else b

	Load // pointer: from Imm bytes past it, at any alignment
	Load8S
	Load8U
	Load16S
	Load16U
	Load32S // to I64
	Load32U
	LoadAtomic // pointer: as Load, but no later access may be done, or answered, before it
	Store      // pointer, value
	Store8
	Store16
	Store32  // of an I64
	MemZero  // pointer, byte count
	MemMove  // destination, source, byte count; they may overlap; its View is the destination's
	CtxLoad  // the context's word at offset Imm, as any scalar type
	CtxStore // value: only its own bytes of that word

	Alloc // a pointer to a new zeroed value of Types[Imm]

	Prefetch   // an I64: a hint that the memory at that address, if there is any, will soon be read
	Check      // x, y: goes on if Cond holds, else raises Traps[Imm]
	Call       // arguments...: calls Funcs[Imm]
	Result     // result Imm of the Call before it, from which only other Results separate it
	Exit       // leaves for Go to serve Exits[Imm], with operands and results in the transfer area; any Args are pointers to keep alive meanwhile
	Poll       // cost: takes that I64 from the poll counter, and yields to Go if it is then negative
	StackCheck // raises Traps[Imm] if the stack is used up

	// The remaining ops are for vectors alone. A mask is an integer vector of the
	// shape of the data, and each of its lanes must have all bits set or none.

	MinS
	MinU
	MaxS
	MaxU
	MulLowS     // on I64 lanes: the product of the low halves
	MulLowU     //
	Iota        // lane i holds i times Imm
	Pattern     // the bytes of Program.Patterns[Imm]
	Splat       // x: the scalar in every lane; an I32 is cut to narrower lanes
	First       // x: lane 0 as a scalar; a narrow lane is zero-extended to I32
	Half        // x: its lower half if Imm is 0, its upper half if Imm is 1
	Shuffle     // x, y: in every 16 bytes, two 32-bit lanes of x and then two of y, each chosen by two bits of Imm
	Lookup      // x, indices, on I8 lanes: in every 16 bytes, the byte of x that an index names modulo 16; zero if it is negative
	Permute     // x, indices, on I32 lanes, of 32 or 64 bytes: the lane of x that an index names modulo their number
	Zip         // x, y, of 16 bytes: the lanes of their lower halves in turn
	PackS       // x, y, of 16 bytes: their signed lanes one after another, saturated to half the width
	PackU       // the same, saturated to unsigned bytes
	SumDiffs    // x, y: each I64 lane sums the distances between eight unsigned bytes of each
	Signs       // x: an I64 whose bit i is the top bit of lane i
	Spread      // an I64: the mask whose lane i is set if bit i is
	Blend       // mask, a, b: a where the mask is set, else b
	LoadMasked  // pointer, mask: reads only the lanes where the mask is set; the others are zero
	StoreMasked // pointer, value, mask: writes only the lanes where the mask is set

	numOps
)

// Form is an op's typing rule. T is the instruction's type.
type Form uint8

// The forms.
const (
	Special Form = iota // the checker has a rule for the op itself
	Unary               // T → T
	Binary              // T, T → T
	Convert             // another type → T
	Loads               // Ptr → T
	Stores              // Ptr, a value → nothing
)

// Traits says what an op takes and how it may be moved.
type Traits uint16

// The traits.
const (
	OnInts Traits = 1 << iota
	OnFloats
	OnPointers
	Commutes
	HasImm
	HasCond
	// Pure marks an op whose value depends on its operands alone and that is safe to run anywhere.
	Pure
	// Acts marks an op that must stay, and stay in order, even if its value is unused.
	// One that is neither Pure nor Acts may be dropped, but relies on the checks before it.
	Acts
	Signed // a narrow load or extension copies the sign bit; arithmetic reads its operands as signed
	Packed // the op is for vectors alone
	// Addresses marks an op that touches memory through the pointer in its first operand, and has a View.
	Addresses
)

// Info is an op's row in the table.
type Info struct {
	Name   string
	Form   Form
	Traits Traits
	Width  uint8 // the bytes that a narrow load, store or extension takes

	core op.Op // computes it on constants
}

const (
	ints    = Pure | OnInts
	floats  = Pure | OnFloats
	numbers = ints | floats
)

var table = [numOps]Info{
	Nop:      {Name: "nop"},
	Param:    {Name: "param"},
	Const:    {Name: "const", Traits: numbers | HasImm},
	SlotAddr: {Name: "slot", Traits: Pure | HasImm},
	DataAddr: {Name: "data", Traits: Pure},
	ArgPtr:   {Name: "argptr"},
	PtrAdd:   {Name: "ptradd", Traits: Pure},
	Address:  {Name: "address", Traits: Pure},

	Add:      {"add", Binary, numbers | Commutes, 0, op.Add},
	Sub:      {"sub", Binary, numbers, 0, op.Sub},
	Mul:      {"mul", Binary, numbers | Commutes, 0, op.Mul},
	Neg:      {"neg", Unary, ints, 0, op.Neg},
	MulHighS: {"mulhighs", Binary, ints | Commutes | Signed, 0, op.MulHigh},
	MulHighU: {"mulhighu", Binary, ints | Commutes, 0, op.MulHigh},
	DivS:     {"divs", Binary, OnInts | Signed, 0, op.DivChecked},
	DivU:     {"divu", Binary, OnInts, 0, op.Div},
	RemS:     {"rems", Binary, OnInts | Signed, 0, op.Rem},
	RemU:     {"remu", Binary, OnInts, 0, op.Rem},
	And:      {"and", Binary, numbers | Commutes, 0, op.None},
	Or:       {"or", Binary, numbers | Commutes, 0, op.None},
	Xor:      {"xor", Binary, numbers | Commutes, 0, op.None},
	AndNot:   {"andnot", Binary, numbers, 0, op.None},
	Not:      {"not", Unary, ints, 0, op.Not},
	Shl:      {"shl", Binary, ints, 0, op.Shl},
	ShrU:     {"shru", Binary, ints, 0, op.Shr},
	ShrS:     {"shrs", Binary, ints | Signed, 0, op.Shr},
	RotL:     {"rotl", Binary, ints, 0, op.RotL},
	RotR:     {"rotr", Binary, ints, 0, op.RotR},
	Clz:      {"clz", Unary, ints, 0, op.Clz},
	Ctz:      {"ctz", Unary, ints, 0, op.Ctz},
	PopCount: {"popcount", Unary, ints, 0, op.PopCount},
	ByteSwap: {"byteswap", Unary, ints, 0, op.ByteSwap},

	AddCarry:  {Name: "addcarry", Traits: ints},
	Carry:     {Name: "carry", Traits: ints},
	SubBorrow: {Name: "subborrow", Traits: ints},
	Borrow:    {Name: "borrow", Traits: ints},
	DivWide:   {Name: "divwide", Traits: OnInts},
	RemWide:   {Name: "remwide", Traits: OnInts},

	FDiv:    {"fdiv", Binary, floats, 0, op.Div},
	FMin:    {"fmin", Binary, floats, 0, op.None},
	FMax:    {"fmax", Binary, floats, 0, op.None},
	Sqrt:    {"sqrt", Unary, floats, 0, op.Sqrt},
	Floor:   {"floor", Unary, floats, 0, op.Floor},
	Ceil:    {"ceil", Unary, floats, 0, op.Ceil},
	Trunc:   {"trunc", Unary, floats, 0, op.Trunc},
	Nearest: {"nearest", Unary, floats, 0, op.Nearest},
	MulAdd:  {Name: "muladd", Traits: floats},

	Ext8S:        {"ext8s", Convert, ints | Signed, 1, op.None},
	Ext8U:        {"ext8u", Convert, ints, 1, op.None},
	Ext16S:       {"ext16s", Convert, ints | Signed, 2, op.None},
	Ext16U:       {"ext16u", Convert, ints, 2, op.None},
	Ext32S:       {"ext32s", Convert, ints | Signed, 4, op.None},
	Ext32U:       {"ext32u", Convert, ints, 4, op.None},
	Narrow:       {"narrow", Convert, ints, 0, op.Convert},
	IntToFloat:   {"inttofloat", Convert, floats | Signed, 0, op.Convert},
	FloatToInt:   {"floattoint", Convert, ints | Signed, 0, op.Convert},
	FloatToFloat: {"floattofloat", Convert, floats, 0, op.Convert},
	Bitcast:      {"bitcast", Convert, numbers, 0, op.Bitcast},

	Cmp:    {Name: "cmp", Traits: ints | HasCond},
	Mask:   {Name: "mask", Traits: numbers | HasCond},
	Select: {Name: "select", Traits: numbers | HasCond},

	Load:       {"load", Loads, Addresses | OnInts | OnFloats | OnPointers | HasImm, 0, op.None},
	Load8S:     {"load8s", Loads, Addresses | OnInts | HasImm | Signed, 1, op.None},
	Load8U:     {"load8u", Loads, Addresses | OnInts | HasImm, 1, op.None},
	Load16S:    {"load16s", Loads, Addresses | OnInts | HasImm | Signed, 2, op.None},
	Load16U:    {"load16u", Loads, Addresses | OnInts | HasImm, 2, op.None},
	Load32S:    {"load32s", Loads, Addresses | OnInts | HasImm | Signed, 4, op.None},
	Load32U:    {"load32u", Loads, Addresses | OnInts | HasImm, 4, op.None},
	Store:      {"store", Stores, Addresses | Acts | OnInts | OnFloats | OnPointers | HasImm, 0, op.None},
	Store8:     {"store8", Stores, Addresses | Acts | OnInts | HasImm, 1, op.None},
	Store16:    {"store16", Stores, Addresses | Acts | OnInts | HasImm, 2, op.None},
	Store32:    {"store32", Stores, Addresses | Acts | OnInts | HasImm, 4, op.None},
	LoadAtomic: {Name: "loadatomic", Traits: Addresses | Acts | OnInts | OnPointers},
	MemZero:    {Name: "memzero", Traits: Addresses | Acts},
	MemMove:    {Name: "memmove", Traits: Addresses | Acts},
	CtxLoad:    {Name: "ctxload", Traits: OnInts | OnFloats | HasImm},
	CtxStore:   {Name: "ctxstore", Traits: Acts | HasImm},

	Alloc: {Name: "alloc", Traits: Acts | HasImm},

	Prefetch:   {Name: "prefetch", Traits: Acts},
	Check:      {Name: "check", Traits: Acts | HasImm | HasCond},
	Call:       {Name: "call", Traits: Acts | HasImm},
	Result:     {Name: "result", Traits: OnInts | OnFloats | HasImm},
	Exit:       {Name: "exit", Traits: Acts | HasImm},
	Poll:       {Name: "poll", Traits: Acts},
	StackCheck: {Name: "stackcheck", Traits: Acts | HasImm},

	MinS:        {"mins", Binary, ints | Packed | Commutes | Signed, 0, op.Min},
	MinU:        {"minu", Binary, ints | Packed | Commutes, 0, op.Min},
	MaxS:        {"maxs", Binary, ints | Packed | Commutes | Signed, 0, op.Max},
	MaxU:        {"maxu", Binary, ints | Packed | Commutes, 0, op.Max},
	MulLowS:     {Name: "mullows", Traits: ints | Packed | Commutes | Signed},
	MulLowU:     {Name: "mullowu", Traits: ints | Packed | Commutes},
	Iota:        {Name: "iota", Traits: ints | Packed | HasImm},
	Pattern:     {Name: "pattern", Traits: ints | Packed | HasImm},
	Splat:       {Name: "splat", Traits: numbers | Packed},
	First:       {Name: "first", Traits: numbers | Packed},
	Half:        {Name: "half", Traits: numbers | Packed | HasImm},
	Shuffle:     {Name: "shuffle", Traits: numbers | Packed | HasImm},
	Lookup:      {Name: "lookup", Traits: ints | Packed},
	Permute:     {Name: "permute", Traits: ints | Packed},
	Zip:         {Name: "zip", Traits: numbers | Packed},
	PackS:       {Name: "packs", Traits: ints | Packed},
	PackU:       {Name: "packu", Traits: ints | Packed},
	SumDiffs:    {Name: "sumdiffs", Traits: ints | Packed | Commutes},
	Signs:       {Name: "signs", Traits: ints | Packed},
	Spread:      {Name: "spread", Traits: ints | Packed},
	Blend:       {Name: "blend", Traits: numbers | Packed},
	LoadMasked:  {Name: "loadmasked", Traits: Addresses | OnInts | OnFloats | Packed | HasImm},
	StoreMasked: {Name: "storemasked", Traits: Addresses | Acts | Packed | HasImm},
}

// Info returns the op's row, which callers must not change.
func (o Op) Info() *Info { return &table[o] }

// Is reports whether the op has any of the traits.
func (o Op) Is(t Traits) bool { return table[o].Traits&t != 0 }

func (o Op) String() string { return table[o].Name }

// IsExtension reports whether the op is one of Ext8S to Ext32U.
func (o Op) IsExtension() bool { return Ext8S <= o && o <= Ext32U }

// IsAccess reports whether the op has the form of a load or a store.
func (o Op) IsAccess() bool { return table[o].Form == Loads || table[o].Form == Stores }

// IsAdd reports whether the op is Add or PtrAdd.
func (o Op) IsAdd() bool { return o == Add || o == PtrAdd }

// IsDivision reports whether the op divides integers, and so relies on a check of its divisor.
func (o Op) IsDivision() bool { return DivS <= o && o <= RemU }

// Order returns the relation under which MinS, MinU, MaxS or MaxU gives its first operand.
func (o Op) Order() Cond { return [...]Cond{Lt, ULt, Gt, UGt}[o-MinS] }

// Fold computes a Unary, Binary or Convert op of type t on one lane of
// constants; from is the type of x. It reports false for a division that is not defined.
func Fold(o Op, t, from Type, x, y int64) (int64, bool) {
	info := &table[o]
	switch o {
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	case AndNot:
		return x &^ y, true
	case FMin, FMax:
		if o == FMin && FLt.Holds(t, x, y) || o == FMax && FGt.Holds(t, x, y) {
			return x, true
		}
		return y, true
	case RemS:
		if _, ok := Fold(DivS, t, from, x, y); !ok {
			return 0, false
		}
	}
	if info.Width != 0 {
		return t.Wrap(o.Extend(x)), true
	}
	k, to := from.kind(o.Is(Signed)), t.kind(o.Is(Signed))
	r, fault := op.Eval(info.core, k, to, k.Wrap(uint64(x)), k.Wrap(uint64(y)))
	return t.Wrap(int64(r)), fault == op.NoFault
}

// Extend widens the low bytes of x as a narrow load or an extension does.
func (o Op) Extend(x int64) int64 {
	spare := (64 - 8*uint(table[o].Width)) & 63
	if o.Is(Signed) {
		return x << spare >> spare
	}
	return int64(uint64(x) << spare >> spare)
}
