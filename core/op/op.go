// Package op, for users who build or inspect Core, is the table of Core's operations and the one evaluator of
// those on scalars, which the interpreter, the specializer and constant folding share.
package op

// Op is an operation. Scalar ops take their width and signedness from the kind
// of their first operand.
type Op uint8

// The operations on scalars.
const (
	None Op = iota

	Add // integers wrap; floats are IEEE
	Sub
	Mul
	Div // integers truncate, trap on zero, and wrap on least / -1; floats are IEEE
	Rem // the sign of the dividend; integers trap on zero; floats as C's fmod
	Neg
	Abs // the least integer wraps to itself; floats clear the sign bit
	Min // floats: NaN if either is, and -0 is below +0
	Max
	MulHigh // the upper half of the double-width product

	AddChecked // traps where the true result does not fit
	SubChecked
	MulChecked
	DivChecked // also traps on least / -1; floats trap on either zero
	RemChecked // floats only: traps on either zero
	AddSat     // clamps to the type's range
	SubSat
	MulSat

	And
	Or
	Xor
	Not
	Shl   // the count, of any integer kind, is taken modulo the width
	Shr   // arithmetic on signed kinds
	ShlGo // a count of the width or more shifts every bit out; a negative one traps
	ShrGo
	RotL // the count is taken modulo the width
	RotR
	Clz // the width, for zero
	Ctz
	PopCount
	ByteSwap

	Sqrt
	Floor
	Ceil
	Trunc
	Nearest // ties to even
	CopySign
	Signum // 1 with the operand's sign, zeros included; NaN for NaN

	Eq // of the comparisons only Ne holds for a NaN
	Ne
	Lt
	Le
	Gt
	Ge
	Truth // whether any bit is set, so -0.0 is true

	Convert        // as Go on amd64; a bool becomes 0 or 1
	ConvertSat     // to an integer, clamping; NaN gives 0
	ConvertChecked // to an integer, trapping where the truncated value does not fit
	Bitcast        // between kinds of one width
)

// The structural operations. An index, bound or offset may be of any integer
// kind and counts by its true value, so a negative one is out of range.
const (
	Const   Op = Bitcast + 1 + iota // the scalar whose canonical bits are Imm
	Zero                            // the zero of any type: nil views, the first variant of a sum
	Select                          // cond, x, y: x if cond holds, else y; of any type
	Make                            // fields...: a tuple, record or array
	Extract                         // aggregate: its field or element number Imm
	Inject                          // payload: variant Imm of a sum
	Payload                         // sum: the payload of variant Imm, or its Zero if the sum is another

	Scratch // a writable ref to fresh zeroed memory, which lives until the function returns or this instruction runs again
	Data    // a ref to the program's constant Data[Imm]; or, by the result's type, a span, string or slice of all its elements
	Len     // span, string or slice: an i64
	Cap     // slice: an i64
	IsNil   // view, interface or opaque: whether it is nil
	Same    // two refs to one type, or two other views or opaque values of one type: whether they have one address
	Index   // view, index: a ref to that element; the view may be a ref to an array
	Field   // ref to a tuple or record: a ref to field Imm; traps on nil
	Reslice // view, low, high [, max]: Go's slicing, giving the operand's type; high is limited by a slice's capacity
	View    // view: the same memory as the result's type; see the Core reference for the pairs
	Load    // ref, or view, index (as Index): the element
	Store   // ref, value, or view, index, value
	LoadLE  // bytes, offset: the integer of the result's kind, little-endian
	LoadBE
	StoreLE // bytes, offset, value; writes nothing if it traps
	StoreBE
	Copy    // destination, source: Go's copy, giving the count as an i64
	Clear   // writable view: zeroes its elements; a nil ref traps
	Equal   // bytes, bytes: a bool
	Compare // bytes, bytes: -1, 0 or 1 as an i64

	Call      // arguments...: the results of Funcs[Imm]
	CallHost  // arguments...: the results of Hosts[Imm]
	CallMath  // f64 operands: Math(Imm) of them; pure, but never folded
	Fuel      // uses up Imm units of fuel, and traps if there were fewer
	SafePoint // cond, state...: does nothing; compiled code may assume cond, and leaves for the interpreter when it is false
	Apart     // view, view: whether no byte lies in both, counting a slice's whole capacity

	// The ops from here to AtomicCas use the Go heap.

	New    // a writable ref to fresh zeroed memory, which lives for as long as anything points to it
	Alloc  // length, capacity: a slice of fresh zeroed elements, as from Go's make
	Grow   // slice, count: the slice with so many more elements, moved as Go's append would move it if it lacks the capacity
	Concat // bytes...: a fresh string that holds the operands one after another
	Extern // the Go value that the embedder binds to Externs[Imm]

	Box      // value: an interface that holds it with the type Concretes[Imm]
	Is       // interface: whether it holds the type Concretes[Imm]
	Unbox    // interface: the value of type Concretes[Imm] that it holds; traps if it holds another
	Assert   // interface: the same value as the result's interface type, or nil if it does not implement that
	EqualAny // interface, interface: Go's ==; traps if they hold one type that cannot be compared

	AtomicLoad  // ref to an integer of 32 or 64 bits, or to a ref or an opaque: as in sync/atomic
	AtomicStore // ref to such an integer, value
	AtomicAdd   // ref to such an integer, value: the new value
	AtomicSwap  // ref to such an integer, value: the old value
	AtomicCas   // ref to such an integer, old, new: whether it held old, and so now holds new

	// These give a bool: whether the true result does not fit. For unsigned kinds that is the carry or borrow.
	AddOverflows
	SubOverflows
	MulOverflows

	// These take three u64s, and are the steps of arithmetic on numbers of several words.
	AddCarry  // x, y, c: x + y + c, where c counts as 1 unless it is 0
	Carry     // 1 if that sum does not fit, else 0
	SubBorrow // x, y, c: x - y - c, likewise
	Borrow    // 1 if that difference is below zero, else 0
	DivWide   // high, low, y: the quotient of the 128-bit number by y; traps on zero, and where it does not fit
	RemWide   // the remainder of that division, with the same traps

	Prefetch // view, index: a hint that the element will soon be read; it does nothing, whatever the index

	numOps
)

// Count is the number of ops, None included.
const Count = int(numOps)

// Form is the typing rule of a scalar op.
type Form uint8

// The forms.
const (
	Structural Form = iota // the checker has a rule for the op itself
	Unary                  // T → T
	Binary                 // T, T → T
	Shift                  // T, any integer → T
	Comparison             // T, T → bool
	Predicate              // T → bool
	Cast                   // T → one of Info.To
	Wide                   // u64, u64, u64 → u64
)

// Info is an op's row in the table.
type Info struct {
	Name     string
	Form     Form
	Kinds    Kinds // what the first operand of a scalar op may be
	To       Kinds // what a cast may give
	Commutes bool
	HasImm   bool
	// Ordered marks an op that allocates, reads or writes memory, or acts in some
	// other way besides trapping: equal operands do not make two of them equal.
	Ordered bool

	intFaults, floatFaults Effects
}

const (
	bounds   = Effects(1) << Bounds
	nilRef   = Effects(1) << NilRef
	divide   = Effects(1) << DivideByZero
	overflow = Effects(1) << Overflow
	unfit    = Effects(1) << Conversion
	negative = Effects(1) << NegativeShift
	fdivide  = Effects(1) << FloatDivideByZero
	badType  = Effects(1) << WrongType
	badSize  = Effects(1) << BadSize
)

var table = [numOps]Info{
	None:    {Name: "none"},
	Add:     {Name: "add", Form: Binary, Kinds: Numbers, Commutes: true},
	Sub:     {Name: "sub", Form: Binary, Kinds: Numbers},
	Mul:     {Name: "mul", Form: Binary, Kinds: Numbers, Commutes: true},
	Div:     {Name: "div", Form: Binary, Kinds: Numbers, intFaults: divide},
	Rem:     {Name: "rem", Form: Binary, Kinds: Numbers, intFaults: divide},
	Neg:     {Name: "neg", Form: Unary, Kinds: Numbers},
	Abs:     {Name: "abs", Form: Unary, Kinds: signed | Floats},
	Min:     {Name: "min", Form: Binary, Kinds: Numbers, Commutes: true},
	Max:     {Name: "max", Form: Binary, Kinds: Numbers, Commutes: true},
	MulHigh: {Name: "mul.high", Form: Binary, Kinds: Ints, Commutes: true},

	AddChecked: {Name: "add.checked", Form: Binary, Kinds: Ints, Commutes: true, intFaults: overflow},
	SubChecked: {Name: "sub.checked", Form: Binary, Kinds: Ints, intFaults: overflow},
	MulChecked: {Name: "mul.checked", Form: Binary, Kinds: Ints, Commutes: true, intFaults: overflow},
	DivChecked: {Name: "div.checked", Form: Binary, Kinds: Numbers, intFaults: divide | overflow, floatFaults: fdivide},
	RemChecked: {Name: "rem.checked", Form: Binary, Kinds: Floats, floatFaults: fdivide},
	AddSat:     {Name: "add.sat", Form: Binary, Kinds: Ints, Commutes: true},
	SubSat:     {Name: "sub.sat", Form: Binary, Kinds: Ints},
	MulSat:     {Name: "mul.sat", Form: Binary, Kinds: Ints, Commutes: true},

	And:      {Name: "and", Form: Binary, Kinds: logical, Commutes: true},
	Or:       {Name: "or", Form: Binary, Kinds: logical, Commutes: true},
	Xor:      {Name: "xor", Form: Binary, Kinds: logical, Commutes: true},
	Not:      {Name: "not", Form: Unary, Kinds: logical},
	Shl:      {Name: "shl", Form: Shift, Kinds: Ints},
	Shr:      {Name: "shr", Form: Shift, Kinds: Ints},
	ShlGo:    {Name: "shl.go", Form: Shift, Kinds: Ints, intFaults: negative},
	ShrGo:    {Name: "shr.go", Form: Shift, Kinds: Ints, intFaults: negative},
	RotL:     {Name: "rotl", Form: Shift, Kinds: Ints},
	RotR:     {Name: "rotr", Form: Shift, Kinds: Ints},
	Clz:      {Name: "clz", Form: Unary, Kinds: Ints},
	Ctz:      {Name: "ctz", Form: Unary, Kinds: Ints},
	PopCount: {Name: "popcount", Form: Unary, Kinds: Ints},
	ByteSwap: {Name: "byteswap", Form: Unary, Kinds: Ints},

	Sqrt:     {Name: "sqrt", Form: Unary, Kinds: Floats},
	Floor:    {Name: "floor", Form: Unary, Kinds: Floats},
	Ceil:     {Name: "ceil", Form: Unary, Kinds: Floats},
	Trunc:    {Name: "trunc", Form: Unary, Kinds: Floats},
	Nearest:  {Name: "nearest", Form: Unary, Kinds: Floats},
	CopySign: {Name: "copysign", Form: Binary, Kinds: Floats},
	Signum:   {Name: "signum", Form: Unary, Kinds: Floats},

	Eq:    {Name: "eq", Form: Comparison, Kinds: Scalars, Commutes: true},
	Ne:    {Name: "ne", Form: Comparison, Kinds: Scalars, Commutes: true},
	Lt:    {Name: "lt", Form: Comparison, Kinds: Numbers},
	Le:    {Name: "le", Form: Comparison, Kinds: Numbers},
	Gt:    {Name: "gt", Form: Comparison, Kinds: Numbers},
	Ge:    {Name: "ge", Form: Comparison, Kinds: Numbers},
	Truth: {Name: "truth", Form: Predicate, Kinds: Scalars},

	Convert:        {Name: "convert", Form: Cast, Kinds: Scalars, To: Numbers},
	ConvertSat:     {Name: "convert.sat", Form: Cast, Kinds: Numbers, To: Ints},
	ConvertChecked: {Name: "convert.checked", Form: Cast, Kinds: Numbers, To: Ints, intFaults: unfit, floatFaults: unfit},
	Bitcast:        {Name: "bitcast", Form: Cast, Kinds: Numbers, To: Numbers},

	Const:   {Name: "const", HasImm: true},
	Zero:    {Name: "zero"},
	Select:  {Name: "select"},
	Make:    {Name: "make"},
	Extract: {Name: "extract", HasImm: true},
	Inject:  {Name: "inject", HasImm: true},
	Payload: {Name: "payload", HasImm: true},

	Scratch: {Name: "scratch", Ordered: true},
	Data:    {Name: "data", HasImm: true},
	Len:     {Name: "len"},
	Cap:     {Name: "cap"},
	IsNil:   {Name: "isnil"},
	Same:    {Name: "same", Commutes: true},
	Index:   {Name: "index", intFaults: bounds | nilRef},
	Field:   {Name: "field", HasImm: true, intFaults: nilRef},
	Reslice: {Name: "reslice", intFaults: bounds},
	View:    {Name: "view", intFaults: bounds | nilRef},
	Load:    {Name: "load", Ordered: true, intFaults: bounds | nilRef},
	Store:   {Name: "store", Ordered: true, intFaults: bounds | nilRef},
	LoadLE:  {Name: "load.le", Ordered: true, intFaults: bounds},
	LoadBE:  {Name: "load.be", Ordered: true, intFaults: bounds},
	StoreLE: {Name: "store.le", Ordered: true, intFaults: bounds},
	StoreBE: {Name: "store.be", Ordered: true, intFaults: bounds},
	Copy:    {Name: "copy", Ordered: true},
	Clear:   {Name: "clear", Ordered: true, intFaults: nilRef},
	Equal:   {Name: "equal", Ordered: true},
	Compare: {Name: "compare", Ordered: true},

	Call:      {Name: "call", HasImm: true, Ordered: true},
	CallHost:  {Name: "host", HasImm: true, Ordered: true},
	CallMath:  {Name: "math", HasImm: true},
	Fuel:      {Name: "fuel", HasImm: true, Ordered: true, intFaults: Effects(1) << OutOfFuel},
	SafePoint: {Name: "safepoint", Ordered: true},
	Apart:     {Name: "apart", Commutes: true},

	New:    {Name: "new", Ordered: true, intFaults: badSize},
	Alloc:  {Name: "alloc", Ordered: true, intFaults: badSize},
	Grow:   {Name: "grow", Ordered: true, intFaults: badSize},
	Concat: {Name: "concat", Ordered: true, intFaults: badSize},
	Extern: {Name: "extern", HasImm: true},

	Box:      {Name: "box", HasImm: true, intFaults: badSize},
	Is:       {Name: "is", HasImm: true},
	Unbox:    {Name: "unbox", HasImm: true, intFaults: badType},
	Assert:   {Name: "assert"},
	EqualAny: {Name: "equal.any", intFaults: badType},

	AtomicLoad:  {Name: "atomic.load", Ordered: true, intFaults: nilRef},
	AtomicStore: {Name: "atomic.store", Ordered: true, intFaults: nilRef},
	AtomicAdd:   {Name: "atomic.add", Ordered: true, intFaults: nilRef},
	AtomicSwap:  {Name: "atomic.swap", Ordered: true, intFaults: nilRef},
	AtomicCas:   {Name: "atomic.cas", Ordered: true, intFaults: nilRef},

	AddOverflows: {Name: "add.overflows", Form: Comparison, Kinds: Ints, Commutes: true},
	SubOverflows: {Name: "sub.overflows", Form: Comparison, Kinds: Ints},
	MulOverflows: {Name: "mul.overflows", Form: Comparison, Kinds: Ints, Commutes: true},

	AddCarry:  {Name: "add.carry", Form: Wide},
	Carry:     {Name: "carry", Form: Wide},
	SubBorrow: {Name: "sub.borrow", Form: Wide},
	Borrow:    {Name: "borrow", Form: Wide},
	DivWide:   {Name: "div.wide", Form: Wide, intFaults: divide | overflow},
	RemWide:   {Name: "rem.wide", Form: Wide, intFaults: divide | overflow},

	Prefetch: {Name: "prefetch", Ordered: true},
}

// Valid reports whether o is an operation.
func (o Op) Valid() bool { return None < o && o < numOps }

// Info returns the op's row, which callers must not change.
func (o Op) Info() *Info {
	if o >= numOps {
		o = None
	}
	return &table[o]
}

func (o Op) String() string { return o.Info().Name }

// IsScalar reports whether Eval computes o.
func (o Op) IsScalar() bool { return None < o && o <= Bitcast || o.TestsOverflow() }

// TestsOverflow reports whether o is AddOverflows, SubOverflows or MulOverflows.
func (o Op) TestsOverflow() bool { return AddOverflows <= o && o <= MulOverflows }

// IsWide reports whether EvalWide computes o.
func (o Op) IsWide() bool { return AddCarry <= o && o <= RemWide }

// ScalarOps yields the ops that Eval computes.
func ScalarOps(yield func(Op) bool) {
	for o := range numOps {
		if o.IsScalar() && !yield(o) {
			return
		}
	}
}

// IsHeap reports whether o uses the Go heap.
func (o Op) IsHeap() bool { return New <= o && o <= AtomicCas }

// Faults returns what o may raise when its first operand has kind k. For a
// structural op it is an upper bound, which the operands' types may narrow.
func (o Op) Faults(k Kind) Effects {
	if k.IsFloat() {
		return o.Info().floatFaults
	}
	return o.Info().intFaults
}

// Named returns the op with the given name, or None.
func Named(name string) Op {
	for o := range numOps {
		if table[o].Name == name {
			return o
		}
	}
	return None
}
