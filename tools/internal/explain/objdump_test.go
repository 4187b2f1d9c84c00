//go:build amd64 || arm64

package explain_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/tools/internal/explain"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64target"
)

var allLoops = flag.Bool("loops", false, "also hold the listings of the vectorizer's test data to objdump")

// masks has the vectorizer turn a mask into a vector, and load a vector constant.
const masks = `package p
func Masks(out, xs []int32, ys []int64) {
	for i := range out {
		if xs[i] > 7 && ys[i] < 9 {
			out[i] = -1
		} else {
			out[i] = 0
		}
	}
}`

func listedSubjects(t *testing.T) []subject.Spec {
	specs := []subject.Spec{{Files: []subject.File{{Name: "p.go", Text: masks}}, Entry: "Masks"}}
	for _, k := range kernels.All() {
		specs = append(specs, subject.Spec{Files: []subject.File{{Name: k.File, Text: string(k.Source)}}, Entry: k.Entry})
	}
	if !*allLoops {
		return specs
	}
	names, _ := filepath.Glob("../../../machineir/internal/vectorize/testdata/*.go")
	for _, name := range names {
		files, err := subject.ReadFiles(name)
		if err != nil {
			t.Fatal(err)
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range syntax.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				specs = append(specs, subject.Spec{Files: files, Entry: f.Name.Name})
			}
		}
	}
	return specs
}

var (
	listedLine  = regexp.MustCompile(`(?m)^ *([0-9a-f]+)  ([0-9a-f]+) +([^ ;].*?) *; `)
	objdumpLine = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\t[0-9a-f ]+\t([^#\n]*)`)
)

func TestListingAgreesWithObjdump(t *testing.T) {
	if help, err := exec.Command("objdump", "--help").Output(); err != nil || !strings.Contains(string(help), "i386:x86-64") {
		t.Skip("there is no GNU objdump for x86-64")
	}
	// The instructions of all images are laid end to end, without their data, and disassembled at once.
	var code []byte
	listed := map[int]string{}
	stage, _ := explain.StageNamed("code")
	for _, spec := range listedSubjects(t) {
		s, err := subject.Load(spec)
		if err != nil {
			t.Fatal(err)
		}
		for _, target := range x64target.Targets() {
			c, err := explain.Compile(s, target)
			if err != nil {
				t.Fatal(err)
			}
			image := c.Stages.Verified.Code()
			for _, m := range listedLine.FindAllStringSubmatch(c.Text(stage), -1) {
				if at, _ := strconv.ParseInt(m[1], 16, 32); !strings.HasPrefix(m[3], "entry") {
					listed[len(code)] = normalize(m[3], int(at))
					code = append(code, image[at:int(at)+len(m[2])/2]...)
				}
			}
		}
	}
	name := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(name, code, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--insn-width=16", name).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines, seen := objdumpLine.FindAllStringSubmatch(string(out), -1), map[string]bool{}
	if len(lines) != len(listed) {
		t.Errorf("objdump finds %d instructions, and the listings have %d", len(lines), len(listed))
	}
	for _, m := range lines {
		at, _ := strconv.ParseInt(m[1], 16, 32)
		got, want := listed[int(at)], normalize(m[2], int(at))
		if mnemonic, _, _ := strings.Cut(want, " "); got != want && !seen[mnemonic] {
			seen[mnemonic] = true
			t.Errorf("the listing has %q where objdump has %q", got, want)
		}
	}
	for _, form := range []string{`vpmovm2d`, `v\w+ +ymm.*rip`} {
		if !regexp.MustCompile(form).Match(out) {
			t.Errorf("no listing has %s", form)
		}
	}
}

var (
	operandWord = regexp.MustCompile(`-?0x[0-9a-f]+|\w+|[][*{}]`)
	scaledIndex = regexp.MustCompile(`\b([248])\*(\w+)`)
	// x86asm spells some conditions differently.
	conditional = regexp.MustCompile(`^(j|set|cmov)(z|nz|nb|nbe|nl|nle)$`)
	conditions  = map[string]string{"z": "e", "nz": "ne", "nb": "ae", "nbe": "a", "nl": "ge", "nle": "g"}
)

// normalize removes the differences of spelling between two disassemblers from the instruction at an address.
func normalize(text string, at int) string {
	text = strings.NewReplacer("*1]", "]", "*1+", "+", "*1-", "-", "movabs", "mov", "ptr", "").Replace(strings.ToLower(strings.ReplaceAll(text, "+0x0]", "]")))
	words := operandWord.FindAllString(scaledIndex.ReplaceAllString(text, "$2*$1"), -1)
	if strings.Contains(text, "nop") || strings.Join(words, " ") == "xchg ax ax" {
		return "nop"
	}
	if m := conditional.FindStringSubmatch(words[0]); m != nil {
		words[0] = m[1] + conditions[m[2]]
	}
	for i, word := range words {
		digits, negative := strings.CutPrefix(word, "-")
		n, err := strconv.ParseUint(digits, 0, 64)
		if err != nil {
			continue
		}
		if negative {
			n = -n
		}
		if len(words) == 2 && (words[0][0] == 'j' || words[0] == "call") {
			n -= uint64(at)
		}
		if i == len(words)-1 && i > 1 { // An immediate may be shown with a sign or without.
			n &= widthMask(words[1])
		}
		words[i] = fmt.Sprint(int64(n))
	}
	return strings.Join(words, " ")
}

var narrowOperands = map[uint64]*regexp.Regexp{
	1<<8 - 1:  regexp.MustCompile(`^(byte|r\d+b|[a-d]l|[sd]il|[sb]pl|[xyz]mm\d+)$`),
	1<<16 - 1: regexp.MustCompile(`^(word|r\d+w|[a-d]x|[sd]i|[sb]p)$`),
	1<<32 - 1: regexp.MustCompile(`^(dword|r\d+d|e\w\w)$`),
}

// widthMask returns the bits that count in the immediate of an instruction with a given first operand.
func widthMask(operand string) uint64 {
	for mask, pattern := range narrowOperands {
		if pattern.MatchString(operand) {
			return mask
		}
	}
	return 1<<64 - 1
}
