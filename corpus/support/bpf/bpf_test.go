package bpf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func Example() {
	code, err := assemble(`
	      ldb [0]
	      jgt #127, drop
	      ret #64
	drop: ret #0`)
	if err != nil {
		panic(err)
	}
	fmt.Println(Run(code, []byte{1}), Run(code, []byte{200}), Run(code, nil))
	// Output: 64 0 0
}

// lines lets a test write a filter on one line.
func lines(text string) string { return strings.ReplaceAll(text, "|", "\r\n") }

func TestInstructions(t *testing.T) {
	for text, want := range map[string]uint32{
		"ld [1]": 0x02030405, "ldh [3]": 0x0405, "ldb [4]": 5, "ld len": 5, "ldx len|txa": 5,
		"ld [2]|ld #1": 0, "ldh [4]|ld #1": 0, "ldb [5]|ld #1": 0, "ldxb 4*([5]&0xf)|ld #1": 0,
		"ldx #1|ld [x+0]": 0x02030405, "ldx #1|ldh [x+1]": 0x0304, "ldxb 4*([0]&0xf)|ldb [x+0]": 5,
		"ldx #0xffffffff|ldb [x+1]":                       0,
		"ld #7|st M[15]|ldx M[15]|stx M[2]|ld #0|ld M[2]": 7,
		"ld #1|neg": 0xffffffff, "ld #3|tax|add x": 6, "ld #1|lsh #32": 0,
		"div x|ld #1": 0, "mod x|ld #1": 0, "ld #4|ja end|ld #5|end:": 4,
	} {
		if got := Run(mustAssemble(lines(text+"|ret a")), []byte{0xf1, 2, 3, 4, 5}); got != want {
			t.Errorf("%s: got %#x, want %#x", text, got, want)
		}
	}
}

func TestBothOperands(t *testing.T) {
	for operation, want := range map[string]uint32{
		"add _": 17, "sub _": 11, "mul _": 42, "div _": 4, "mod _": 2,
		"or _": 15, "and _": 2, "xor _": 13, "lsh _": 112, "rsh _": 1,
		"jeq _, end|ld #0": 0, "jgt _, end|ld #0": 14, "jset _, end|ld #0": 14,
		"ld #3|jgt _, end|ld #0": 0, "ld #3|jge _, end|ld #0": 3, "ld #3|jeq _, end|ld #0": 3,
	} {
		for operand, x := range map[string]string{"#3": "#99", "x": "#3"} {
			text := "ld #14|ldx " + x + "|" + strings.Replace(operation, "_", operand, 1) + "|end: ret a"
			if got := Run(mustAssemble(lines(text)), nil); got != want {
				t.Errorf("%s: got %d, want %d", text, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]filterError{
		"":                           {0, 0, errNoReturn},
		"|tax":                       {0, 2, errNoReturn},
		"tax|ld [y]":                 {1, 2, errSyntax},
		"jeq #1":                     {0, 1, errSyntax},
		"ja out|ret a":               {0, 1, errLabel},
		"a: tax|a: ret a":            {1, 2, errLabel},
		"a: ja a|ret a":              {0, 1, errJump},
		"jeq x, end|ret a|end:":      {0, 1, errJump},
		"st M[16]|ret a":             {0, 1, errScratch},
		"mod #0|ret a":               {0, 1, errDivision},
		"ld [0xfffff004]|ret a":      {0, 1, errOpcode},
		strings.Repeat("tax|", 5000): {4096, 4097, errLimit},
	} {
		_, err := assemble(lines(text))
		if got, ok := errors.AsType[*filterError](err); !ok || *got != want {
			t.Errorf("%.30s: got %v, want %v", text, err, &want)
		}
	}
	if err := findFault([]Instr{{Op: 0xffff}, {Op: RET}}); !errors.Is(err, errOpcode) {
		t.Errorf("unknown opcode: got %v", err)
	}
}

func toPort80(p []byte) bool {
	is := func(at int, value uint16) bool { return at+2 <= len(p) && binary.BigEndian.Uint16(p[at:]) == value }
	if is(12, 0x86dd) {
		return is(56, 80) && p[20] == 6
	}
	return is(12, 0x800) && len(p) > 23 && p[23] == 6 && p[20]&0x1f|p[21] == 0 && is(16+4*int(p[14]&15), 80)
}

func TestSamples(t *testing.T) {
	packets := Packets(rand.New(rand.NewPCG(1, 2)), 2000)
	code := tcpDstPort80()
	for _, p := range packets {
		if got := Run(code, p); (got != 0) != toPort80(p) {
			t.Fatalf("got %d for %x", got, p)
		}
	}
	data, ends := Capture(packets)
	for _, s := range Samples() {
		if n := Count(s.Code, data, ends); n < len(packets)/25 || n > len(packets)/3 {
			t.Errorf("%s accepts %d of %d packets", s.Name, n, len(packets))
		}
	}
}

func TestRandomFilters(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	opcodes, results := map[uint16]bool{}, map[uint32]bool{}
	for _, packet := range Packets(r, 2000) {
		code := Random(r, true)
		if err := findFault(code); err != nil {
			t.Fatalf("%v in %v", err, code)
		}
		for _, in := range code {
			opcodes[in.Op] = true
		}
		results[Run(code, packet)] = true
	}
	if len(opcodes) != len(forms) || len(results) < 300 {
		t.Errorf("%d opcodes, %d distinct results", len(opcodes), len(results))
	}
}

func BenchmarkSamples(b *testing.B) {
	data, ends := Capture(Packets(rand.New(rand.NewPCG(1, 2)), 100_000))
	for _, s := range Samples() {
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				Count(s.Code, data, ends)
			}
		})
	}
}
