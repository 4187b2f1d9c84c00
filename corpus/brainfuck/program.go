// Package brainfuck, for readers of the tutorial and for tests, is a Brainfuck interpreter with
// sample programs and a program generator.
//
// The file of [Run] stands alone and is available as [Source]. The parameters
// to make static are code and jumps.
package brainfuck

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/residua/residua/corpus/internal/guest"
)

// Source is the Go file that defines [Run].
//
//go:embed interp.go
var Source string

// The sizes of the buffers of [Program.Eval]. They suffice for the samples and
// for generated programs.
const (
	TapeSize   = 30000
	OutputSize = 1 << 20
)

// A Program holds the first two arguments of [Run].
type Program struct {
	Code  []byte
	Jumps []int32
}

// A BracketError is a bracket without a partner.
type BracketError struct {
	Line, Column int // from 1; the column counts bytes
	Bracket      byte
}

func (e *BracketError) Error() string {
	return fmt.Sprintf("brainfuck: %d:%d: unmatched %c", e.Line, e.Column, e.Bracket)
}

// Compile drops the comments of a program, which are all bytes but the eight
// commands, and pairs its brackets. The error is a [*BracketError].
func Compile(text string) (*Program, error) {
	type bracket struct{ pc, offset int }
	var open []bracket
	text = guest.Normalize(text)
	p := &Program{}
	for offset, c := range []byte(text) {
		if strings.IndexByte("><+-.,[]", c) < 0 {
			continue
		}
		pc := len(p.Code)
		p.Code, p.Jumps = append(p.Code, c), append(p.Jumps, 0)
		switch c {
		case '[':
			open = append(open, bracket{pc, offset})
		case ']':
			if len(open) == 0 {
				return nil, unmatched(text, offset)
			}
			partner := open[len(open)-1].pc
			open = open[:len(open)-1]
			p.Jumps[pc], p.Jumps[partner] = int32(partner), int32(pc)
		}
	}
	if len(open) > 0 {
		return nil, unmatched(text, open[0].offset)
	}
	return p, nil
}

func unmatched(text string, offset int) error {
	before := text[:offset]
	return &BracketError{strings.Count(before, "\n") + 1, offset - strings.LastIndexByte(before, '\n'), text[offset]}
}

func mustCompile(text string) *Program {
	p, err := Compile(text)
	if err != nil {
		panic(err)
	}
	return p
}

// ErrBounds is the fault of a program that leaves its buffers.
var ErrBounds = errors.New("brainfuck: outside the tape or the output")

// Eval interprets the program on a blank tape and returns what it prints.
func (p *Program) Eval(input []byte) ([]byte, error) {
	output := make([]byte, OutputSize)
	var n int
	err := guest.Catch(ErrBounds, func() { n = Run(p.Code, p.Jumps, make([]byte, TapeSize), input, output) })
	return output[:n], err
}
