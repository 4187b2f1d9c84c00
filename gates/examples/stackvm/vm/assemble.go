package vm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// operators has the words that stand for an operation without an argument.
var operators = map[string]Op{"+": Add, "*": Mul, "/": Div, "%": Mod, "<": Less, "list": NewList, "append": Append, "return": Return}

// Assemble reads a guest in postfix notation, where # starts a comment. Besides the operators, a word is
//
//	12      a constant
//	x  =x   reading and setting a variable
//	top:    a label
//	>top    a jump
//	?top    a jump that is taken on 0
func Assemble(source string) (*Program, error) {
	a := assembler{labels: map[string]int{}}
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "#")
		for _, word := range strings.Fields(line) {
			a.word(word)
		}
	}
	for _, j := range a.jumps {
		target, ok := a.labels[j.label]
		if !ok {
			return nil, fmt.Errorf("there is no label %q", j.label)
		}
		a.Code[j.at].Arg = target
	}
	return &a.Program, nil
}

type assembler struct {
	Program
	labels map[string]int
	jumps  []jump
}

type jump struct {
	at    int
	label string
}

func (a *assembler) word(word string) {
	op, isOperator := operators[word]
	n, err := strconv.Atoi(word)
	switch {
	case isOperator:
		a.emit(op, 0)
	case err == nil:
		a.emit(Const, len(a.Constants))
		a.Constants = append(a.Constants, &Int{n})
	case strings.HasSuffix(word, ":"):
		a.labels[strings.TrimSuffix(word, ":")] = len(a.Code)
	case word[0] == '>':
		a.jump(Jump, word[1:])
	case word[0] == '?':
		a.jump(JumpIfZero, word[1:])
	case word[0] == '=':
		a.emit(Store, a.variable(word[1:]))
	default:
		a.emit(Load, a.variable(word))
	}
}

func (a *assembler) emit(op Op, arg int) { a.Code = append(a.Code, Instr{op, arg}) }

func (a *assembler) jump(op Op, label string) {
	a.jumps = append(a.jumps, jump{len(a.Code), label})
	a.emit(op, 0)
}

func (a *assembler) variable(name string) int {
	if !slices.Contains(a.Variables, name) {
		a.Variables = append(a.Variables, name)
	}
	return slices.Index(a.Variables, name)
}
