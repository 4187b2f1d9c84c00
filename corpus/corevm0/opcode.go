package corevm0

import "fmt"

type operandKind uint8

const (
	none     operandKind = iota
	constant             // 64 bits
	index                // of an argument, a local or an instruction
)

// opInfo describes an opcode. The types that loads push and stores pop come
// from the program's declarations instead.
type opInfo struct {
	short     string
	operand   operandKind
	pop, push []Type
}

var opcodes = [...]opInfo{
	ConstI64:    {"K", constant, nil, []Type{I64}},
	ConstF64:    {"F", constant, nil, []Type{F64}},
	LoadArg:     {"A", index, nil, nil},
	LoadLocal:   {"L", index, nil, nil},
	StoreLocal:  {"S", index, nil, nil},
	AddI64:      {"add", none, []Type{I64, I64}, []Type{I64}},
	SubI64:      {"sub", none, []Type{I64, I64}, []Type{I64}},
	AddF64:      {"fadd", none, []Type{F64, F64}, []Type{F64}},
	SubF64:      {"fsub", none, []Type{F64, F64}, []Type{F64}},
	CmpLtI64:    {"lt", none, []Type{I64, I64}, []Type{Bool}},
	CmpGeI64:    {"ge", none, []Type{I64, I64}, []Type{Bool}},
	ArrayLenF64: {"len", none, []Type{ArrayF64}, []Type{I64}},
	ArrayGetF64: {"get", none, []Type{ArrayF64, I64}, []Type{F64}},
	Jump:        {"J", index, nil, nil},
	JumpIfFalse: {"Z", index, []Type{Bool}, nil},
	ReturnF64:   {"ret", none, []Type{F64}, nil},
}

func (op Opcode) info() opInfo {
	if op > ReturnF64 {
		return opInfo{short: fmt.Sprintf("Opcode(%d)", uint8(op))}
	}
	return opcodes[op]
}

// String returns the opcode's short name.
func (op Opcode) String() string { return op.info().short }
