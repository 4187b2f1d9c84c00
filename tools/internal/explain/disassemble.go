package explain

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/residua/residua/x64target/capsule"
)

// decode returns the text and length of what code starts with. It lies at an offset, in a fragment that begins at start.
func decode(kind capsule.Kind, code []byte, at, start int32) (string, int) {
	switch {
	case kind == capsule.Table:
		return fmt.Sprintf("entry %#x", start+int32(binary.LittleEndian.Uint32(code))), 4
	case kind == capsule.Constant || kind == capsule.Padding && code[0] == 0xcc:
		return "", min(len(code), 8)
	case bytes.HasPrefix(code, []byte{0xc5, 0xf8, 0x77}):
		return "vzeroupper", 3 // x86asm would take the next byte too.
	}
	in, err := x86asm.Decode(code, 64)
	if err != nil || in.Op == 0 {
		return "(unknown to the disassembler)", len(code)
	}
	restoreRIP(&in)
	// x86asm shows the target of a jump only if the address is not 0, and no jump lies there.
	return respell(x86asm.IntelSyntax(in, uint64(at), nil)), in.Len
}

// restoreRIP puts back the base that x86asm drops from a RIP-relative operand of a VEX or EVEX instruction.
// Generated code has no absolute addresses, so an operand without registers is always one of those.
func restoreRIP(in *x86asm.Inst) {
	for i, arg := range in.Args {
		if mem, ok := arg.(x86asm.Mem); ok && mem.Base == 0 && mem.Index == 0 {
			mem.Base = x86asm.RIP
			in.Args[i] = mem
		}
	}
}

var (
	// A mask register is a source, and no write mask, in the instructions that move masks.
	maskSource = regexp.MustCompile(`^((?:vpmovm2|k)\w+ \w+) \{(k\d)\}`)
	// A comparison's last operand is its predicate.
	comparison = regexp.MustCompile(`^(vpcmp|cmp)(u?[bwdq]|[ps][sd]) (.*), 0x([0-7])$`)
)

// respell corrects x86asm's text for masks, and names the predicates that it leaves as numbers.
func respell(text string) string {
	text = maskSource.ReplaceAllString(strings.Replace(text, "_xmm ", " ", 1), "$1, $2")
	m := comparison.FindStringSubmatch(text)
	if m == nil {
		return text
	}
	predicates := [...]string{"eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"}
	return m[1] + predicates[m[4][0]-'0'] + m[2] + " " + m[3]
}
