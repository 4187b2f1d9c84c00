package corevm0

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/residua/residua/corpus/internal/guest"
)

// Assemble reads code in the short notation and returns it as a verified
// program. Instructions are separated by white space:
//
//	K17 F F1.5 F#7ff8000000000001   an integer; +0.0; a float; a float by its bits
//	A0 L1 S1                        load an argument; load and store a local
//	J6 Z11                          jump; jump if false
//	add sub fadd fsub lt ge len get ret
//
// The error is an [*Error].
func Assemble(args, locals []Type, text string) (*Program, error) {
	p := &Program{Args: args, Locals: locals}
	for word := range strings.FieldsSeq(guest.Normalize(text)) {
		in, ok := parseInstr(word)
		if !ok {
			return nil, errorAt(len(p.Code), ErrSyntax, "%.40q", word)
		}
		p.Code = append(p.Code, in)
		if len(p.Code) > MaxInstrs {
			return nil, errorAt(MaxInstrs, ErrLimit, "more than %d instructions", MaxInstrs)
		}
	}
	var err error
	p.MaxStack, err = p.analyze()
	if err != nil {
		return nil, err
	}
	return p, nil
}

func parseInstr(word string) (Instr, bool) {
	for tag, info := range opcodes {
		rest, ok := strings.CutPrefix(word, info.short)
		if !ok || info.operand == none && rest != "" {
			continue
		}
		in := Instr{Op: Opcode(tag)}
		var err error
		switch {
		case info.operand == none:
			return in, true
		case in.Op == ConstF64:
			in.Arg, err = parseFloatBits(rest)
		default:
			in.Arg, err = strconv.ParseInt(rest, 10, 64)
		}
		return in, err == nil
	}
	return Instr{}, false
}

func parseFloatBits(s string) (int64, error) {
	if s == "" {
		return 0, nil
	}
	if digits, ok := strings.CutPrefix(s, "#"); ok {
		bits, err := strconv.ParseUint(digits, 16, 64)
		return int64(bits), err
	}
	f, err := strconv.ParseFloat(s, 64)
	return fromFloat(f), err
}

// String returns the instruction in the short notation.
func (in Instr) String() string {
	switch f := toFloat(in.Arg); {
	case in.Op.info().operand == none, in == Instr{Op: ConstF64}:
		return in.Op.String()
	case in.Op != ConstF64:
		return fmt.Sprintf("%v%d", in.Op, in.Arg)
	case math.IsNaN(f):
		return fmt.Sprintf("F#%x", uint64(in.Arg))
	default:
		return fmt.Sprintf("F%v", f)
	}
}

// String returns the program's code in the short notation.
func (p *Program) String() string { return strings.Trim(fmt.Sprint(p.Code), "[]") }
