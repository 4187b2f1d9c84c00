package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/tools/internal/attest"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/jit"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitCompile     = 3
	exitTrap        = 4
	exitNotReplayed = 5
	exitInterrupted = 130
)

// errOperands is a subcommand's refusal of the number of its operands.
var errOperands = errors.New("wrong operands")

type usageError struct{ command, msg string }

func (u usageError) Error() string { return u.msg }

// reported is the exit code of a failure that the subcommand's own output has described.
type reported int

func (r reported) Error() string { return fmt.Sprint("exit status ", int(r)) }

// A problem is an error as the command shows it.
type problem struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Trap    string `json:"trap,omitempty"`
	place
	Stack []place `json:"stack,omitempty"`

	code int
}

type place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Col  int    `json:"col,omitempty"`
	Func string `json:"func,omitempty"`
}

func placeOf(p core.Position) place { return place{p.File, p.Line, p.Col, p.Func} }

func (p place) String() string { return core.Position{File: p.File, Line: p.Line, Col: p.Col}.String() }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func classify(err error) problem {
	p := problem{Kind: "failure", Message: err.Error(), code: exitFailed}
	if trap, ok := errors.AsType[*core.Trap](err); ok {
		p.Kind, p.code, p.Trap, p.place = "trap", exitTrap, trap.Code.String(), placeOf(trap.Pos)
		for _, at := range trap.Stack {
			p.Stack = append(p.Stack, placeOf(at))
		}
	} else if errors.Is(err, attest.ErrOlderSource) {
		p.Kind, p.code = "older", exitNotReplayed
	} else if refusal, ok := errors.AsType[*core.CompileError](err); ok {
		p.Kind, p.code, p.place = "compile", exitCompile, placeOf(refusal.Pos)
	} else if is[*specialize.BudgetError](err) || is[*core.LimitError](err) || is[*specialize.AdmissionError](err) || is[*jit.CapabilityError](err) {
		p.Kind, p.code = "compile", exitCompile
	} else if is[usageError](err) || is[*jit.ArgumentError](err) || is[*specialize.RequestError](err) || errors.Is(err, jit.ErrOption) ||
		is[*subject.InputError](err) || is[*fs.PathError](err) {
		p.Kind, p.code = "usage", exitUsage
	}
	return p
}

// finish shows an error, if there is one, and returns the exit code.
func (e *env) finish(err error) int {
	e.progress.clear()
	if code, ok := errors.AsType[reported](err); ok || err == nil {
		return int(code)
	}
	if e.ctx.Err() != nil {
		fmt.Fprintln(e.stderr, "\nresidua: interrupted")
		return exitInterrupted
	}
	p := classify(err)
	if e.json && e.print(map[string]problem{"error": p}, "") == nil {
		return p.code
	}
	if p.Message != "" {
		fmt.Fprint(e.stderr, e.describe(p))
		if usage, ok := errors.AsType[usageError](err); ok {
			fmt.Fprintf(e.stderr, "Run `%s` for more.\n", strings.TrimSpace("residua help "+usage.command))
		}
	}
	return p.code
}

// describe words a problem, with its line of source and the calls that led there.
func (e *env) describe(p problem) string {
	if p.File == "" {
		return "residua: " + p.Message + "\n"
	}
	text := p.Message + "\n" + e.excerpt(p.place)
	for i := 1; i < len(p.Stack); i++ {
		at, times := p.Stack[i], 1
		for ; i+1 < len(p.Stack) && p.Stack[i+1] == at; i++ {
			times++
		}
		text += fmt.Sprintf("  called from %s at %v", at.Func, at)
		if times > 1 {
			text += fmt.Sprintf(", %d times", times)
		}
		text += "\n"
	}
	return text
}

// maxExcerpt is the length of the longest line of source that a message shows.
const maxExcerpt = 400

// excerpt returns the line at a place, with a caret under its column.
func (e *env) excerpt(at place) string {
	i := slices.IndexFunc(e.files, func(f subject.File) bool { return f.Name == at.File })
	if i < 0 {
		return ""
	}
	n := 0
	for line := range strings.Lines(e.files[i].Text) {
		n++
		if n != at.Line || len(line) > maxExcerpt {
			continue
		}
		// Control characters would be commands to a terminal.
		shown := func(s string, other func(rune) rune) string {
			return strings.Map(func(r rune) rune {
				if r == '\t' {
					return r
				} else if !unicode.IsGraphic(r) {
					return -1
				}
				return other(r)
			}, s)
		}
		text := fmt.Sprintf("%5d | %s\n", n, shown(line, func(r rune) rune { return r }))
		if at.Col > 0 {
			text += fmt.Sprintf("      | %s^\n", shown(line[:min(at.Col-1, len(line))], func(rune) rune { return ' ' }))
		}
		return text
	}
	return ""
}
