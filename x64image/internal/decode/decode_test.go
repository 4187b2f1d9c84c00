package decode

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

func disassemble(t *testing.T, code []byte) string {
	var lines []string
	for len(code) > 0 {
		in, err := x86asm.Decode(code, 64)
		if err != nil {
			t.Fatalf("% x: %v", code, err)
		}
		lines, code = append(lines, x86asm.IntelSyntax(in, 0, nil)), code[in.Len:]
	}
	return strings.NewReplacer("qword ptr ", "", "dword ptr ", "").Replace(strings.Join(lines, "; "))
}

// The terminals and the padding are compared as bytes, so another decoder says what those mean.
func TestFixedBytes(t *testing.T) {
	const leave = "ldmxcsr [r15+0x38]; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret"
	var e envelope
	for words, context := range strings.Fields("rdi rsi rdx rcx r8 r9") {
		e.build(capsule.Envelope{ArgWords: uint8(words), Saves: true, Floats: true, Polls: true, Traps: true}, false)
		for want, code := range map[string][]byte{
			"push rbx; push rbp; push r12; push r13; push r14; push r15; mov r15, " + context +
				"; stmxcsr [r15+0x38]; mov [r15+0x3c], 0x1f80; ldmxcsr [r15+0x3c]; mov r14, [r15+0x10]; mov [r15+0x20], rsp": e.entry,
			"xor eax, eax; " + leave: e.ret,
			"pop [r15+0x28]; mov [r15+0x30], rsp; mov rsp, [r15+0x20]; xor eax, eax; mov [r15], rax; mov [r15+0x8], rax; mov al, 0x1; " + leave: e.trap,
		} {
			if got := disassemble(t, code); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
	}
	for size, nop := range nops[1:] {
		if in, err := x86asm.Decode([]byte(nop), 64); err != nil || in.Op != x86asm.NOP || in.Len != size+1 {
			t.Errorf("% x is %v", nop, in)
		}
	}
}

// Each fragment here has one byte, and the limits are met before any is read.
func TestCountsAreLimited(t *testing.T) {
	for _, c := range []struct {
		kind   capsule.Kind
		n      int
		closed bool
		want   reject.Reason
	}{
		{capsule.Site, capsule.MaxSites, false, reject.Truncated},
		{capsule.Site, capsule.MaxSites + 1, false, reject.Limit},
		{capsule.TrapExit, capsule.MaxFrontiers - 1, true, reject.Truncated},
		{capsule.TrapExit, capsule.MaxFrontiers, true, reject.Limit},
		{capsule.TrapExit, capsule.MaxFrontiers, false, reject.Truncated},
	} {
		set := &capsule.Set{Body: capsule.Capsule{Code: make([]byte, c.n), Fragments: slices.Concat(
			[]capsule.Fragment{{Kind: capsule.EntryTerminal}, {Kind: capsule.Prologue}, {Kind: capsule.Label}},
			slices.Repeat([]capsule.Fragment{{Kind: c.kind, Size: 1}}, c.n),
			[]capsule.Fragment{{Kind: capsule.ReturnTerminal}, {Kind: capsule.TrapTerminal}},
		)}}
		func() {
			defer func() {
				if err, _ := recover().(error); !errors.Is(err, c.want) {
					t.Errorf("%d of %v: got %v, want %v", c.n, c.kind, err, c.want)
				}
			}()
			new(Image).Decode(new(machineir.Program), set, &capsule.Image{Closed: c.closed})
		}()
	}
}

func TestEachLimitIsNamed(t *testing.T) {
	const terminals = 3
	admit := func(body capsule.Capsule) func(*Image) {
		return func(m *Image) {
			m.Decode(new(machineir.Program), &capsule.Set{Body: body}, &capsule.Image{Code: body.Code})
		}
	}
	labels := func(n int32) func(*Image) {
		return func(m *Image) {
			m.Set, m.Totals.Labels = new(capsule.Set), n
			m.checkExtent(0, 0)
		}
	}
	far := capsule.Relocation{Link: 255, Width: 255, At: 1 << 30, Owner: 1 << 30, Target: 1 << 30} // 19 bytes when encoded
	for want, step := range map[string]func(*Image){
		"bytes, and":    admit(capsule.Capsule{Code: make([]byte, capsule.MaxImageBytes+1)}),
		"units of work": admit(capsule.Capsule{Code: make([]byte, capsule.MaxWork+1)}),
		"fragments":     admit(capsule.Capsule{Fragments: make([]capsule.Fragment, capsule.MaxFragments+1)}),
		"relocations":   admit(capsule.Capsule{Fixups: make([]capsule.Fixup, capsule.MaxRelocations+1)}),
		"labels":        labels(capsule.MaxLabels - terminals + 1),
		"":              labels(capsule.MaxLabels - terminals),
		"bytes of receipts": func(m *Image) {
			m.Set = new(capsule.Set)
			m.Set.Reseal()
			m.replay(&capsule.Image{Relocations: slices.Repeat([]capsule.Relocation{far}, capsule.MaxRecordBytes/19+1)})
		},
	} {
		func() {
			defer func() {
				err, _ := recover().(error)
				if (err == nil) != (want == "") || err != nil && !(errors.Is(err, reject.Limit) && strings.Contains(err.Error(), want)) {
					t.Errorf("got %v, want a limit of %q", err, want)
				}
			}()
			step(new(Image))
		}()
	}
}
