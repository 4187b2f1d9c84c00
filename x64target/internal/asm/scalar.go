package asm

// The directives, then the scalar instructions and those that move any value.
// An op that ends in To or To8 changes memory.
const (
	Copy     Op = iota // Dst = A, which needs no code if they can share a register
	Receive            // a parameter, a result or an instruction's second result arrives in the register that Dst is set to
	Pass               // A goes in the register that it is set to, for the call or return that follows
	CallFunc           // calls function Ref
	CallExit           // leaves for Go to serve exit Ref
	TailCall           // frees the frame and jumps to function Ref
	Return             // frees the frame and returns
	Raise              // calls the trap terminal
	TrapIf             // goes to the site's trap exit
	YieldIf            // goes to the site's yield stub
	BranchIf           // takes the block's first edge, or else its second

	Mov
	MovImm
	MovSigned
	Zero
	Store
	Store8
	StoreImm
	StoreImm8
	MovZX8
	MovZX16
	MovSX8
	MovSX16
	MovSX32
	Lea
	Xchg

	Add
	AddImm
	AddTo
	AddImmTo
	AddTo8
	AddImmTo8
	Or
	OrImm
	OrTo
	OrImmTo
	OrTo8
	OrImmTo8
	And
	AndImm
	AndTo
	AndImmTo
	AndTo8
	AndImmTo8
	Sub
	SubImm
	SubTo
	SubImmTo
	SubTo8
	SubImmTo8
	Xor
	XorImm
	XorTo
	XorImmTo
	XorTo8
	XorImmTo8
	AddForFlags // an Add that may not become a Lea
	Adc
	AdcImm
	Sbb
	SbbImm
	Cmp
	CmpImm
	Test
	TestImm
	Not
	Neg
	MulWide
	IMulWide
	Div
	IDiv
	SignToRDX
	IMul
	IMulImm
	RolImm
	RolCL
	RorImm
	RorCL
	ShlImm
	ShlCL
	ShrImm
	ShrCL
	SarImm
	SarCL
	Bswap
	SetIf
	MovIf
	Prefetch
	JumpTo
	CallAt
	Ret

	Popcnt
	Tzcnt
	Lzcnt
	Shlx // shifts B by A
	Shrx
	Sarx
	Rorx
	Andn  // ^A & B
	Bextr // the bits of B that start where the low byte of A says, as many as its next byte says
	Mulx  // Dst and the register set in A get the upper and lower half of RDX * B

	LoadFloat
	StoreFloat
	LoadVector
	StoreVector
	MovAps
	ZeroVector
	MovToVector
	MovFromVector
	FSqrt
	FAdd
	FMul
	FSub
	FMin
	FDiv
	FMax
	AndPs
	AndnPs
	OrPs
	XorPs
	UComi32
	UComi64
	FCmp
	IntToF32
	IntToF64
	F32ToInt
	F64ToInt
	FConvert // from the float of Size bytes to the other
	Round32
	Round64
	Blend32 // B where C is set, else A
	Blend64
	FMulAdd // C*B + A

	firstVectorOp
)

var scalarForms = [firstVectorOp]Form{
	Copy:     {Name: "copy"},
	Receive:  {Name: "receive"},
	Pass:     {Name: "pass"},
	CallFunc: {Name: "call", Traits: Calls},
	CallExit: {Name: "exit", Traits: Calls},
	TailCall: {Name: "tailcall"},
	Return:   {Name: "return"},
	Raise:    {Name: "raise"},
	TrapIf:   {Name: "trapif", Traits: HasCond},
	YieldIf:  {Name: "yieldif", Traits: HasCond},
	BranchIf: {Name: "branchif", Traits: HasCond},

	Mov:       {Name: "mov", Layout: DstB, Opcode: 0x8b, Traits: Sized},
	MovImm:    {Name: "mov", Layout: InOpcode, Opcode: 0xb8, Imm: ImmOfSize, Traits: Sized},
	MovSigned: {Name: "mov", Layout: OnlyDst, Opcode: 0xc7, Imm: ImmFull, Traits: Sized},
	Zero:      {Name: "xor", Layout: Self, Opcode: 0x33},
	Store:     {Name: "mov", Layout: AB, Opcode: 0x89, Traits: Sized},
	Store8:    {Name: "mov", Layout: AB, Opcode: 0x88, Traits: ByteReg},
	StoreImm:  {Name: "mov", Layout: OnlyB, Opcode: 0xc7, Imm: ImmFull, Traits: Sized},
	StoreImm8: {Name: "mov", Layout: OnlyB, Opcode: 0xc6, Imm: Imm8},
	MovZX8:    {Name: "movzx", Layout: DstB, Map: Map0F, Opcode: 0xb6, Traits: ByteRM | RegisterB},
	MovZX16:   {Name: "movzx", Layout: DstB, Map: Map0F, Opcode: 0xb7, Traits: RegisterB},
	MovSX8:    {Name: "movsx", Layout: DstB, Map: Map0F, Opcode: 0xbe, Traits: Sized | ByteRM | RegisterB},
	MovSX16:   {Name: "movsx", Layout: DstB, Map: Map0F, Opcode: 0xbf, Traits: Sized | RegisterB},
	MovSX32:   {Name: "movsxd", Layout: DstB, Opcode: 0x63, Traits: W1 | RegisterB},
	Lea:       {Name: "lea", Layout: DstB, Opcode: 0x8d, Traits: Sized},
	Xchg:      {Name: "xchg", Layout: AB, Opcode: 0x87, Traits: W1},

	Add:         {Name: "add", Layout: DstAB, Opcode: 0x03, Traits: Sized | Commutes},
	AddImm:      {Name: "add", Layout: DstA, Opcode: 0x81, Imm: ImmShort, Traits: Sized},
	AddTo:       {Name: "add", Layout: AB, Opcode: 0x01, Traits: Sized},
	AddImmTo:    {Name: "add", Layout: OnlyB, Opcode: 0x81, Imm: ImmShort, Traits: Sized},
	AddTo8:      {Name: "add", Layout: AB, Opcode: 0x00, Traits: ByteReg | ByteRM},
	AddImmTo8:   {Name: "add", Layout: OnlyB, Opcode: 0x80, Imm: Imm8, Traits: ByteRM},
	Or:          {Name: "or", Layout: DstAB, Opcode: 0x0b, Traits: Sized | Commutes},
	OrImm:       {Name: "or", Layout: DstA, Opcode: 0x81, Ext: 1, Imm: ImmShort, Traits: Sized},
	OrTo:        {Name: "or", Layout: AB, Opcode: 0x09, Traits: Sized},
	OrImmTo:     {Name: "or", Layout: OnlyB, Opcode: 0x81, Ext: 1, Imm: ImmShort, Traits: Sized},
	OrTo8:       {Name: "or", Layout: AB, Opcode: 0x08, Traits: ByteReg | ByteRM},
	OrImmTo8:    {Name: "or", Layout: OnlyB, Opcode: 0x80, Ext: 1, Imm: Imm8, Traits: ByteRM},
	And:         {Name: "and", Layout: DstAB, Opcode: 0x23, Traits: Sized | Commutes},
	AndImm:      {Name: "and", Layout: DstA, Opcode: 0x81, Ext: 4, Imm: ImmShort, Traits: Sized},
	AndTo:       {Name: "and", Layout: AB, Opcode: 0x21, Traits: Sized},
	AndImmTo:    {Name: "and", Layout: OnlyB, Opcode: 0x81, Ext: 4, Imm: ImmShort, Traits: Sized},
	AndTo8:      {Name: "and", Layout: AB, Opcode: 0x20, Traits: ByteReg | ByteRM},
	AndImmTo8:   {Name: "and", Layout: OnlyB, Opcode: 0x80, Ext: 4, Imm: Imm8, Traits: ByteRM},
	Sub:         {Name: "sub", Layout: DstAB, Opcode: 0x2b, Traits: Sized},
	SubImm:      {Name: "sub", Layout: DstA, Opcode: 0x81, Ext: 5, Imm: ImmShort, Traits: Sized},
	SubTo:       {Name: "sub", Layout: AB, Opcode: 0x29, Traits: Sized},
	SubImmTo:    {Name: "sub", Layout: OnlyB, Opcode: 0x81, Ext: 5, Imm: ImmShort, Traits: Sized},
	SubTo8:      {Name: "sub", Layout: AB, Opcode: 0x28, Traits: ByteReg | ByteRM},
	SubImmTo8:   {Name: "sub", Layout: OnlyB, Opcode: 0x80, Ext: 5, Imm: Imm8, Traits: ByteRM},
	Xor:         {Name: "xor", Layout: DstAB, Opcode: 0x33, Traits: Sized | Commutes},
	XorImm:      {Name: "xor", Layout: DstA, Opcode: 0x81, Ext: 6, Imm: ImmShort, Traits: Sized},
	XorTo:       {Name: "xor", Layout: AB, Opcode: 0x31, Traits: Sized},
	XorImmTo:    {Name: "xor", Layout: OnlyB, Opcode: 0x81, Ext: 6, Imm: ImmShort, Traits: Sized},
	XorTo8:      {Name: "xor", Layout: AB, Opcode: 0x30, Traits: ByteReg | ByteRM},
	XorImmTo8:   {Name: "xor", Layout: OnlyB, Opcode: 0x80, Ext: 6, Imm: Imm8, Traits: ByteRM},
	AddForFlags: {Name: "add", Layout: DstAB, Opcode: 0x03, Traits: Sized | Commutes},
	Adc:         {Name: "adc", Layout: DstAB, Opcode: 0x13, Traits: Sized | Commutes | ReadsCarry},
	Sbb:         {Name: "sbb", Layout: DstAB, Opcode: 0x1b, Traits: Sized | ReadsCarry},
	AdcImm:      {Name: "adc", Layout: DstA, Opcode: 0x81, Ext: 2, Imm: ImmShort, Traits: Sized | ReadsCarry},
	SbbImm:      {Name: "sbb", Layout: DstA, Opcode: 0x81, Ext: 3, Imm: ImmShort, Traits: Sized | ReadsCarry},
	Cmp:         {Name: "cmp", Layout: AB, Opcode: 0x3b, Traits: Sized | Compares},
	CmpImm:      {Name: "cmp", Layout: OnlyB, Opcode: 0x81, Ext: 7, Imm: ImmShort, Traits: Sized | Compares},
	Test:        {Name: "test", Layout: AB, Opcode: 0x85, Traits: Sized | RegisterB | Compares},
	TestImm:     {Name: "test", Layout: OnlyB, Opcode: 0xf7, Imm: ImmFull, Traits: Sized | RegisterB | Compares},
	Not:         {Name: "not", Layout: DstA, Opcode: 0xf7, Ext: 2, Traits: Sized},
	Neg:         {Name: "neg", Layout: DstA, Opcode: 0xf7, Ext: 3, Traits: Sized},
	MulWide:     {Name: "mul", Layout: OnlyB, Opcode: 0xf7, Ext: 4, Traits: Sized | Accumulates | RegisterB},
	IMulWide:    {Name: "imul", Layout: OnlyB, Opcode: 0xf7, Ext: 5, Traits: Sized | Accumulates | RegisterB},
	Div:         {Name: "div", Layout: OnlyB, Opcode: 0xf7, Ext: 6, Traits: Sized | Accumulates | RegisterB},
	IDiv:        {Name: "idiv", Layout: OnlyB, Opcode: 0xf7, Ext: 7, Traits: Sized | Accumulates | RegisterB},
	SignToRDX:   {Name: "cdq", Layout: Bare, Opcode: 0x99, Traits: Sized},
	IMul:        {Name: "imul", Layout: DstAB, Map: Map0F, Opcode: 0xaf, Traits: Sized | Commutes},
	IMulImm:     {Name: "imul", Layout: DstB, Opcode: 0x69, Imm: ImmShort, Traits: Sized},
	RolImm:      {Name: "rol", Layout: DstA, Opcode: 0xc1, Imm: Imm8, Traits: Sized},
	RolCL:       {Name: "rol", Layout: DstA, Opcode: 0xd3, Traits: Sized | CountInCL},
	RorImm:      {Name: "ror", Layout: DstA, Opcode: 0xc1, Ext: 1, Imm: Imm8, Traits: Sized},
	RorCL:       {Name: "ror", Layout: DstA, Opcode: 0xd3, Ext: 1, Traits: Sized | CountInCL},
	ShlImm:      {Name: "shl", Layout: DstA, Opcode: 0xc1, Ext: 4, Imm: Imm8, Traits: Sized},
	ShlCL:       {Name: "shl", Layout: DstA, Opcode: 0xd3, Ext: 4, Traits: Sized | CountInCL},
	ShrImm:      {Name: "shr", Layout: DstA, Opcode: 0xc1, Ext: 5, Imm: Imm8, Traits: Sized},
	ShrCL:       {Name: "shr", Layout: DstA, Opcode: 0xd3, Ext: 5, Traits: Sized | CountInCL},
	SarImm:      {Name: "sar", Layout: DstA, Opcode: 0xc1, Ext: 7, Imm: Imm8, Traits: Sized},
	SarCL:       {Name: "sar", Layout: DstA, Opcode: 0xd3, Ext: 7, Traits: Sized | CountInCL},
	Bswap:       {Name: "bswap", Layout: InOpcode, Map: Map0F, Opcode: 0xc8, Traits: Sized | Overwrites},
	SetIf:       {Name: "set", Layout: OnlyDst, Map: Map0F, Opcode: 0x90, Traits: HasCond | ByteRM},
	MovIf:       {Name: "cmov", Layout: DstAB, Map: Map0F, Opcode: 0x40, Traits: Sized | HasCond | Commutes},
	Prefetch:    {Name: "prefetcht0", Layout: OnlyB, Map: Map0F, Opcode: 0x18, Ext: 1},
	JumpTo:      {Name: "jmp", Layout: OnlyB, Opcode: 0xff, Ext: 4, Traits: RegisterB},
	CallAt:      {Name: "call", Layout: OnlyB, Opcode: 0xff, Ext: 2},
	Ret:         {Name: "ret", Layout: Bare, Opcode: 0xc3},

	Popcnt: {Name: "popcnt", Layout: DstB, Prefix: 0xf3, Map: Map0F, Opcode: 0xb8, Traits: Sized},
	Tzcnt:  {Name: "tzcnt", Layout: DstB, Prefix: 0xf3, Map: Map0F, Opcode: 0xbc, Traits: Sized},
	Lzcnt:  {Name: "lzcnt", Layout: DstB, Prefix: 0xf3, Map: Map0F, Opcode: 0xbd, Traits: Sized},
	Shlx:   {Name: "shlx", Layout: DstAB, Prefix: 0x66, Map: Map0F38, Opcode: 0xf7, Traits: Sized | VEX},
	Shrx:   {Name: "shrx", Layout: DstAB, Prefix: 0xf2, Map: Map0F38, Opcode: 0xf7, Traits: Sized | VEX},
	Sarx:   {Name: "sarx", Layout: DstAB, Prefix: 0xf3, Map: Map0F38, Opcode: 0xf7, Traits: Sized | VEX},
	Rorx:   {Name: "rorx", Layout: DstB, Prefix: 0xf2, Map: Map0F3A, Opcode: 0xf0, Imm: Imm8, Traits: Sized | VEX},
	Andn:   {Name: "andn", Layout: DstAB, Map: Map0F38, Opcode: 0xf2, Traits: Sized | VEX},
	Bextr:  {Name: "bextr", Layout: DstAB, Map: Map0F38, Opcode: 0xf7, Traits: Sized | VEX},
	Mulx:   {Name: "mulx", Layout: DstAB, Prefix: 0xf2, Map: Map0F38, Opcode: 0xf6, Traits: Sized | VEX | Commutes},

	LoadFloat:     {Name: "movs", Layout: DstB, Map: Map0F, Opcode: 0x10, Traits: SSE | Scalar},
	StoreFloat:    {Name: "movs", Layout: AB, Map: Map0F, Opcode: 0x11, Traits: SSE | Scalar},
	LoadVector:    {Name: "movups", Layout: DstB, Map: Map0F, Opcode: 0x10, Traits: SSE | Packed},
	StoreVector:   {Name: "movups", Layout: AB, Map: Map0F, Opcode: 0x11, Traits: SSE | Packed},
	MovAps:        {Name: "movaps", Layout: DstB, Map: Map0F, Opcode: 0x28, Traits: SSE | Packed | RegisterB},
	ZeroVector:    {Name: "xorps", Layout: Self, Map: Map0F, Opcode: 0x57, Traits: SSE},
	MovToVector:   {Name: "movd", Layout: DstB, Prefix: 0x66, Map: Map0F, Opcode: 0x6e, Traits: SSE | Sized | RegisterB},
	MovFromVector: {Name: "movd", Layout: DstFromA, Prefix: 0x66, Map: Map0F, Opcode: 0x7e, Traits: SSE | Sized},
	FSqrt:         {Name: "sqrts", Layout: DstAB, Map: Map0F, Opcode: 0x51, Traits: SSE | Scalar},
	FAdd:          {Name: "adds", Layout: DstAB, Map: Map0F, Opcode: 0x58, Traits: SSE | Scalar | Commutes},
	FMul:          {Name: "muls", Layout: DstAB, Map: Map0F, Opcode: 0x59, Traits: SSE | Scalar | Commutes},
	FSub:          {Name: "subs", Layout: DstAB, Map: Map0F, Opcode: 0x5c, Traits: SSE | Scalar},
	FMin:          {Name: "mins", Layout: DstAB, Map: Map0F, Opcode: 0x5d, Traits: SSE | Scalar},
	FDiv:          {Name: "divs", Layout: DstAB, Map: Map0F, Opcode: 0x5e, Traits: SSE | Scalar},
	FMax:          {Name: "maxs", Layout: DstAB, Map: Map0F, Opcode: 0x5f, Traits: SSE | Scalar},
	AndPs:         {Name: "andps", Layout: DstAB, Map: Map0F, Opcode: 0x54, Traits: SSE | Packed | RegisterB | Commutes},
	AndnPs:        {Name: "andnps", Layout: DstAB, Map: Map0F, Opcode: 0x55, Traits: SSE | Packed | RegisterB},
	OrPs:          {Name: "orps", Layout: DstAB, Map: Map0F, Opcode: 0x56, Traits: SSE | Packed | RegisterB | Commutes},
	XorPs:         {Name: "xorps", Layout: DstAB, Map: Map0F, Opcode: 0x57, Traits: SSE | Packed | RegisterB | Commutes},
	UComi32:       {Name: "ucomiss", Layout: AB, Map: Map0F, Opcode: 0x2e, Traits: SSE | Compares},
	UComi64:       {Name: "ucomisd", Layout: AB, Prefix: 0x66, Map: Map0F, Opcode: 0x2e, Traits: SSE | Compares},
	FCmp:          {Name: "cmps", Layout: DstAB, Map: Map0F, Opcode: 0xc2, Imm: Imm8, Traits: SSE | Scalar},
	IntToF32:      {Name: "cvtsi2ss", Layout: DstAB, Prefix: 0xf3, Map: Map0F, Opcode: 0x2a, Traits: SSE | Sized},
	IntToF64:      {Name: "cvtsi2sd", Layout: DstAB, Prefix: 0xf2, Map: Map0F, Opcode: 0x2a, Traits: SSE | Sized},
	F32ToInt:      {Name: "cvttss2si", Layout: DstB, Prefix: 0xf3, Map: Map0F, Opcode: 0x2c, Traits: SSE | Sized | RegisterB},
	F64ToInt:      {Name: "cvttsd2si", Layout: DstB, Prefix: 0xf2, Map: Map0F, Opcode: 0x2c, Traits: SSE | Sized | RegisterB},
	FConvert:      {Name: "cvts", Layout: DstAB, Map: Map0F, Opcode: 0x5a, Traits: SSE | Scalar},
	Round32:       {Name: "roundss", Layout: DstAB, Prefix: 0x66, Map: Map0F3A, Opcode: 0x0a, Imm: Imm8, Traits: VEX | RegisterB},
	Round64:       {Name: "roundsd", Layout: DstAB, Prefix: 0x66, Map: Map0F3A, Opcode: 0x0b, Imm: Imm8, Traits: VEX | RegisterB},
	Blend32:       {Name: "blendvps", Layout: DstAB, Prefix: 0x66, Map: Map0F3A, Opcode: 0x4a, Imm: ImmReg, Traits: VEX | Packed | RegisterB},
	Blend64:       {Name: "blendvpd", Layout: DstAB, Prefix: 0x66, Map: Map0F3A, Opcode: 0x4b, Imm: ImmReg, Traits: VEX | Packed | RegisterB},
	FMulAdd:       {Name: "fmadd231sd", Layout: ACB, Prefix: 0x66, Map: Map0F38, Opcode: 0xb9, Traits: VEX | W1 | Overwrites},
}
