package bpf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/corpus/internal/guest"
)

// A form is an opcode and its spelling. In the operand, k stands for a number.
type form struct {
	op            uint16
	name, operand string
}

var forms = []form{
	{LD | IMM, "ld", "#k"}, {LD | MEM, "ld", "M[k]"}, {LD | LEN, "ld", "len"},
	{LD | W | ABS, "ld", "[k]"}, {LD | W | IND, "ld", "[x+k]"},
	{LD | H | ABS, "ldh", "[k]"}, {LD | H | IND, "ldh", "[x+k]"},
	{LD | B | ABS, "ldb", "[k]"}, {LD | B | IND, "ldb", "[x+k]"},
	{LDX | IMM, "ldx", "#k"}, {LDX | MEM, "ldx", "M[k]"}, {LDX | LEN, "ldx", "len"},
	{LDX | B | MSH, "ldxb", "4*([k]&0xf)"},
	{ST, "st", "M[k]"}, {STX, "stx", "M[k]"},
	{ALU | ADD | K, "add", "#k"}, {ALU | ADD | X, "add", "x"},
	{ALU | SUB | K, "sub", "#k"}, {ALU | SUB | X, "sub", "x"},
	{ALU | MUL | K, "mul", "#k"}, {ALU | MUL | X, "mul", "x"},
	{ALU | DIV | K, "div", "#k"}, {ALU | DIV | X, "div", "x"},
	{ALU | MOD | K, "mod", "#k"}, {ALU | MOD | X, "mod", "x"},
	{ALU | OR | K, "or", "#k"}, {ALU | OR | X, "or", "x"},
	{ALU | AND | K, "and", "#k"}, {ALU | AND | X, "and", "x"},
	{ALU | XOR | K, "xor", "#k"}, {ALU | XOR | X, "xor", "x"},
	{ALU | LSH | K, "lsh", "#k"}, {ALU | LSH | X, "lsh", "x"},
	{ALU | RSH | K, "rsh", "#k"}, {ALU | RSH | X, "rsh", "x"},
	{ALU | NEG, "neg", ""},
	{JMP | JA, "ja", ""},
	{JMP | JEQ | K, "jeq", "#k"}, {JMP | JEQ | X, "jeq", "x"},
	{JMP | JGT | K, "jgt", "#k"}, {JMP | JGT | X, "jgt", "x"},
	{JMP | JGE | K, "jge", "#k"}, {JMP | JGE | X, "jge", "x"},
	{JMP | JSET | K, "jset", "#k"}, {JMP | JSET | X, "jset", "x"},
	{RET | K, "ret", "#k"}, {RET | A, "ret", "a"},
	{MISC | TAX, "tax", ""}, {MISC | TXA, "txa", ""},
}

func (f form) match(operand string) (k uint32, ok bool) {
	prefix, suffix, hasNumber := strings.Cut(f.operand, "k")
	if !hasNumber {
		return 0, operand == f.operand
	}
	operand, hasPrefix := strings.CutPrefix(operand, prefix)
	operand, hasSuffix := strings.CutSuffix(operand, suffix)
	n, err := strconv.ParseUint(operand, 0, 32)
	return uint32(n), hasPrefix && hasSuffix && err == nil
}

// assemble reads a filter and verifies it. A line has an optional label, an
// instruction and a comment. A conditional jump names one label for true and
// one for false; a label left empty or out means the next instruction.
//
//	      ldh [12]           ; the EtherType
//	      jeq #0x806, , drop
//	      ret #1500
//	drop: ret #0
//
// The error is an [*filterError].
func assemble(text string) ([]Instr, error) {
	var code []Instr
	var lines []int
	var targets [][]string
	labels := map[string]int{}
	number := 0
	for line := range strings.Lines(guest.Normalize(text)) {
		number++
		line, _, _ = strings.Cut(line, ";")
		if label, rest, ok := strings.Cut(line, ":"); ok {
			label, line = strings.TrimSpace(label), rest
			if _, twice := labels[label]; twice {
				return nil, &filterError{len(code), number, errLabel}
			}
			labels[label] = len(code)
		}
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		in, names, ok := parseInstr(words[0], strings.Join(words[1:], ""))
		if !ok {
			return nil, &filterError{len(code), number, errSyntax}
		}
		if len(code) == maxInstrs {
			return nil, &filterError{len(code), number, errLimit}
		}
		code, lines, targets = append(code, in), append(lines, number), append(targets, names)
	}
	for pc := range code {
		if cause := link(&code[pc], pc, targets[pc], labels); cause != nil {
			return nil, &filterError{pc, lines[pc], cause}
		}
	}
	if err := findFault(code); err != nil {
		err.Line = append(lines, number)[err.PC]
		return nil, err
	}
	return code, nil
}

func parseInstr(name, operands string) (in Instr, targets []string, ok bool) {
	fields := strings.Split(operands, ",")
	if name == "ja" {
		return Instr{Op: JMP | JA}, fields, len(fields) == 1 && operands != ""
	}
	for _, f := range forms {
		if f.name != name {
			continue
		}
		if k, ok := f.match(fields[0]); ok {
			targets = fields[1:]
			return Instr{Op: f.op, K: k}, targets, isBranch(f.op) == (len(targets) > 0) && len(targets) <= 2
		}
	}
	return Instr{}, nil, false
}

// link fills in the distances of a jump.
func link(in *Instr, pc int, targets []string, labels map[string]int) error {
	var skips [2]int
	for i, name := range targets {
		if name == "" {
			continue
		}
		target, ok := labels[name]
		if !ok {
			return errLabel
		}
		skips[i] = target - pc - 1
	}
	switch {
	case slices.Min(skips[:]) < 0, isBranch(in.Op) && slices.Max(skips[:]) > math.MaxUint8:
		return errJump
	case in.Op == JMP|JA:
		in.K = uint32(skips[0])
	default:
		in.Jt, in.Jf = uint8(skips[0]), uint8(skips[1])
	}
	return nil
}
