package codegen

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/capsule"
)

// Listing returns the plan of a set as text: each function's frame, what holds
// at each label, and every fragment's instructions. p is the program that Compile made the set from.
func Listing(p *machineir.Program, set *capsule.Set) string {
	l := lister{program: p, set: set}
	body, transitions := reader{Capsule: set.Body}, reader{Capsule: set.Transitions}
	for i, f := range set.Body.Fragments {
		from := &body
		if f.Kind == capsule.Transition {
			from = &transitions
			f, transitions.Fragments = transitions.Fragments[0], transitions.Fragments[1:]
		}
		l.heading(int32(i), f)
		l.fragment(from, f)
	}
	return l.String()
}

// A reader goes through a capsule, dropping the fixups that it has passed.
type reader struct {
	capsule.Capsule
	at int32
}

type lister struct {
	strings.Builder
	program *machineir.Program
	set     *capsule.Set
}

// name returns what a jump to a fragment is shown as.
func (l *lister) name(i int32) string {
	switch f := l.set.Body.Fragments[i]; f.Kind {
	case capsule.Prologue:
		return fmt.Sprintf("%q", l.program.Funcs[f.Func].Name)
	case capsule.Label:
		return fmt.Sprintf("b%d", f.Block)
	case capsule.Transition:
		return fmt.Sprintf("b%d.%d", f.Block, f.Index)
	case capsule.TrapExit:
		return fmt.Sprintf("trap.v%d", f.Index)
	case capsule.YieldStub:
		return fmt.Sprintf("yield.v%d", f.Index)
	case capsule.Table:
		return fmt.Sprintf("table.b%d", f.Block)
	case capsule.Constant:
		return fmt.Sprintf("constant.%d", i)
	case capsule.Site:
		return "resume"
	default:
		return strings.Fields(f.Kind.String())[0]
	}
}

func (l *lister) heading(i int32, f capsule.Fragment) {
	frame := &l.set.Certificate.Funcs[f.Func]
	switch f.Kind {
	case capsule.Prologue:
		fmt.Fprintf(l, "func %s frame %d\n", l.name(i), frame.Size)
		for _, h := range frame.Homes {
			fmt.Fprintf(l, "home v%d=%v below b%d\n", h.Value, capsule.Stack+capsule.Place(h.Offset), h.Block)
		}
	case capsule.Label:
		l.WriteString(l.name(i) + ":")
		for _, h := range frame.Map(f.Block) {
			fmt.Fprintf(l, " v%d=%v", h.Value, h.Place)
		}
		l.WriteByte('\n')
	case capsule.Transition, capsule.TrapExit, capsule.YieldStub, capsule.Table, capsule.Constant:
		l.WriteString("  " + l.name(i) + ":\n")
	}
}

func (l *lister) fragment(r *reader, f capsule.Fragment) {
	end := r.at + f.Size
	switch f.Kind {
	case capsule.Padding:
		fmt.Fprintf(l, "\tpadding %d\n", f.Size)
	case capsule.Constant:
		fmt.Fprintf(l, "\t%x\n", r.Code[r.at:end])
	case capsule.Table:
		for ; r.at < end; r.at += 4 {
			l.WriteString("\t" + l.target(r, r.at+4) + "\n")
		}
	default:
		for r.at < end {
			text := l.instruction(r, end)
			if f.Kind == capsule.Site && f.Index != 0 && r.at == end {
				text = fmt.Sprintf("%-43s // v%d", text, f.Index)
			}
			l.WriteString("\t" + text + "\n")
		}
	}
	r.at = end
}

// target names what the next fixup refers to, if it lies before an offset.
func (l *lister) target(r *reader, before int32) string {
	if len(r.Fixups) == 0 || r.Fixups[0].At >= before {
		return ""
	}
	name := l.name(r.Fixups[0].Target)
	r.Fixups = r.Fixups[1:]
	return name
}

func (l *lister) instruction(r *reader, end int32) string {
	in, err := x86asm.Decode(r.Code[r.at:end], 64)
	if err != nil || in.Op == 0 {
		code := r.Code[r.at:end]
		for r.at = end; l.target(r, end) != ""; {
		}
		return fmt.Sprintf("bytes %x", code)
	}
	r.at += int32(in.Len)
	text := []byte(x86asm.IntelSyntax(in, 0, nil))
	if name := l.target(r, r.at); name != "" {
		if open, shut := bytes.IndexByte(text, '['), bytes.IndexByte(text, ']'); open >= 0 && in.Op != x86asm.JMP {
			return string(text[:open+1]) + name + string(text[shut:])
		}
		return string(bytes.Fields(text)[0]) + " " + name
	}
	return string(text)
}
