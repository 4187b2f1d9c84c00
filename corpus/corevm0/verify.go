package corevm0

// The verifier is a forward data-flow analysis. The state before an instruction
// is the types on the stack and the set of locals written on every path to it.
// Stacks must be equal where paths join, and the sets are intersected. A set
// only shrinks, so an instruction is visited at most MaxLocals+1 times.

import (
	"errors"
	"fmt"
	"slices"
)

// The causes of an [Error].
var (
	ErrSyntax      = errors.New("not an instruction")
	ErrLimit       = errors.New("limit exceeded")
	ErrTag         = errors.New("unknown tag")
	ErrOperand     = errors.New("operand out of range")
	ErrUnderflow   = errors.New("stack underflow")
	ErrType        = errors.New("wrong type")
	ErrJoin        = errors.New("stacks differ at a join")
	ErrUnwritten   = errors.New("local may be read before it is written")
	ErrUnreachable = errors.New("unreachable instruction")
	ErrNoReturn    = errors.New("execution runs past the end")
	ErrLeftover    = errors.New("values left under the result")
	ErrMaxStack    = errors.New("MaxStack is not exact")
)

// An Error tells why a program was refused.
type Error struct {
	PC     int // the instruction at fault, or -1 for the declarations
	Cause  error
	Detail string
}

func (e *Error) Error() string {
	if e.PC < 0 {
		return fmt.Sprintf("corevm0: %v: %s", e.Cause, e.Detail)
	}
	return fmt.Sprintf("corevm0: instruction %d: %v: %s", e.PC, e.Cause, e.Detail)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

func errorAt(pc int, cause error, format string, args ...any) error {
	return &Error{pc, cause, fmt.Sprintf(format, args...)}
}

// Verify checks that the program can go wrong only by reading outside an array
// or by running forever. The error is an [*Error].
func (p *Program) Verify() error {
	depth, err := p.analyze()
	if err == nil && depth != p.MaxStack {
		return errorAt(-1, ErrMaxStack, "declared %d, reached %d", p.MaxStack, depth)
	}
	return err
}

type state struct {
	stack   []Type
	written uint16 // one bit a local
}

// analyze makes every check but that of MaxStack, whose true value it returns.
func (p *Program) analyze() (depth int, err error) {
	if err := p.checkDeclarations(); err != nil {
		return 0, err
	}
	before := make([]*state, len(p.Code))
	before[0] = &state{}
	for work := []int{0}; len(work) > 0; work = work[1:] {
		pc := work[0]
		after, err := p.step(pc, *before[pc])
		if err != nil {
			return 0, err
		}
		depth = max(depth, len(after.stack))
		for _, next := range p.successors(pc) {
			if next == len(p.Code) {
				return 0, errorAt(pc, ErrNoReturn, "%v is last", p.Code[pc])
			}
			switch old := before[next]; {
			case old == nil:
				before[next] = &state{after.stack, after.written}
				work = append(work, next)
			case !slices.Equal(old.stack, after.stack):
				return 0, errorAt(next, ErrJoin, "%v and %v", old.stack, after.stack)
			case old.written&^after.written != 0:
				old.written &= after.written
				work = append(work, next)
			}
		}
	}
	if pc := slices.Index(before, nil); pc >= 0 {
		return 0, errorAt(pc, ErrUnreachable, "%v", p.Code[pc])
	}
	return depth, nil
}

func (p *Program) checkDeclarations() error {
	switch {
	case len(p.Code) == 0:
		return errorAt(-1, ErrNoReturn, "there is no code")
	case len(p.Code) > MaxInstrs:
		return errorAt(-1, ErrLimit, "more than %d instructions", MaxInstrs)
	case len(p.Args) > MaxArgs:
		return errorAt(-1, ErrLimit, "more than %d arguments", MaxArgs)
	case len(p.Locals) > MaxLocals:
		return errorAt(-1, ErrLimit, "more than %d locals", MaxLocals)
	}
	for _, t := range slices.Concat(p.Args, p.Locals) {
		if t > ArrayF64 {
			return errorAt(-1, ErrTag, "%v", t)
		}
	}
	return nil
}

func (p *Program) checkOperand(pc int) error {
	in := p.Code[pc]
	limit := 1
	switch in.Op {
	case ConstI64, ConstF64:
		return nil
	case LoadArg:
		limit = len(p.Args)
	case LoadLocal, StoreLocal:
		limit = len(p.Locals)
	case Jump, JumpIfFalse:
		limit = len(p.Code)
	}
	switch {
	case in.Op > ReturnF64:
		return errorAt(pc, ErrTag, "%v", in.Op)
	case in.Arg < 0 || in.Arg >= int64(limit):
		return errorAt(pc, ErrOperand, "%d is not in [0, %d)", in.Arg, limit)
	}
	return nil
}

// step returns the state after an instruction.
func (p *Program) step(pc int, s state) (state, error) {
	if err := p.checkOperand(pc); err != nil {
		return s, err
	}
	in := p.Code[pc]
	pop, push := in.Op.info().pop, in.Op.info().push
	switch in.Op {
	case LoadArg:
		push = []Type{p.Args[in.Arg]}
	case LoadLocal:
		if s.written>>in.Arg&1 == 0 {
			return s, errorAt(pc, ErrUnwritten, "%v", in)
		}
		push = []Type{p.Locals[in.Arg]}
	case StoreLocal:
		pop = []Type{p.Locals[in.Arg]}
		s.written |= 1 << in.Arg
	}
	keep := len(s.stack) - len(pop)
	switch {
	case keep < 0:
		return s, errorAt(pc, ErrUnderflow, "%v needs %v, found %v", in, pop, s.stack)
	case !slices.Equal(s.stack[keep:], pop):
		return s, errorAt(pc, ErrType, "%v needs %v, found %v", in, pop, s.stack[keep:])
	case keep+len(push) > MaxStack:
		return s, errorAt(pc, ErrLimit, "more than %d stack slots", MaxStack)
	case in.Op == ReturnF64 && keep > 0:
		return s, errorAt(pc, ErrLeftover, "%v", s.stack[:keep])
	}
	s.stack = slices.Concat(s.stack[:keep], push)
	return s, nil
}

func (p *Program) successors(pc int) []int {
	switch in := p.Code[pc]; in.Op {
	case ReturnF64:
		return nil
	case Jump:
		return []int{int(in.Arg)}
	case JumpIfFalse:
		return []int{pc + 1, int(in.Arg)}
	}
	return []int{pc + 1}
}
