package core_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/goldentest"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	src, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func mustCheck(t testing.TB, name string, src []byte) *core.Checked {
	t.Helper()
	p, err := core.Parse(name, src)
	if err != nil {
		t.Fatalf("%v\n%s", err, src)
	}
	checked, err := core.Check(p)
	if err != nil {
		t.Fatalf("%v\n%s", err, src)
	}
	return checked
}

// roundTrip holds that both printed forms of a checked program read back as that program.
func roundTrip(t testing.TB, p *core.Program) {
	t.Helper()
	for _, print := range []func(*core.Program) string{(*core.Program).String, (*core.Program).StringWithPositions} {
		text := print(p)
		again := mustCheck(t, "printed.core", []byte(text)).Program
		if diff := cmp.Diff(text, print(again)); diff != "" {
			t.Errorf("the text changes when read back:\n%s", diff)
		}
		if p.Hash() != again.Hash() {
			t.Errorf("the hash changes when this is read back:\n%s", text)
		}
	}
}

func TestText(t *testing.T) {
	paths, _ := filepath.Glob("testdata/text/*.core")
	for _, path := range paths {
		p := mustCheck(t, filepath.Base(path), read(t, path)).Program
		roundTrip(t, p)
		golden, got := strings.TrimSuffix(path, "core")+"printed", "// "+p.Hash().String()+"\n"+p.String()
		goldentest.Check(t, golden, got)
	}
}

func TestTextAsSaved(t *testing.T) {
	src := read(t, "testdata/text/tour.core")
	want := mustCheck(t, "a.core", src).Program.StringWithPositions()
	for name, variant := range map[string][]byte{
		"CRLF":             bytes.ReplaceAll(src, []byte("\n"), []byte("\r\n")),
		"CR":               bytes.ReplaceAll(src, []byte("\n"), []byte("\r")),
		"byte order mark":  append([]byte("\ufeff"), src...),
		"no final newline": bytes.TrimSpace(src),
		"trailing spaces":  bytes.ReplaceAll(src, []byte("\n"), []byte(" \t\n")),
	} {
		if got := mustCheck(t, "a.core", variant).Program.StringWithPositions(); got != want {
			t.Errorf("%s:\n%s", name, cmp.Diff(want, got))
		}
	}
}

func TestParseSharesViewTypes(t *testing.T) {
	distinct := func(blocks int) int {
		seen := map[*core.Type]bool{}
		for _, typ := range mustCheck(t, "chain.core", chain(blocks)).Program.Funcs[0].Types {
			seen[typ] = true
		}
		return len(seen)
	}
	if few, many := distinct(2), distinct(200); many != few {
		t.Errorf("200 like blocks have %d types, and two have %d", many, few)
	}
}

func TestTrapWithoutPlaceNamesItsFunction(t *testing.T) {
	trap := &core.Trap{Code: op.StackOverflow, Pos: core.Position{Func: "f"}}
	if got, want := trap.Error(), "in f: stack overflow"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseOpensTextPastTheDefaultSize(t *testing.T) {
	const params = 1000
	var text strings.Builder
	text.WriteString("core 1\nfunc g(x i64")
	for i := range params - 1 {
		fmt.Fprintf(&text, ", x%d i64", i)
	}
	text.WriteString(") {\nreturn\n}\nfunc f() {\n")
	// With its tokens, each literal counts as one instruction and a half.
	call := "call g(0" + strings.Repeat(",0", params-1) + ")\n"
	text.WriteString(strings.Repeat(call, core.DefaultSize/params*7/10) + "return\n}\n")
	if _, err := core.Parse("large.core", []byte(text.String())); err != nil {
		t.Error(err)
	}
	_, err := core.ParseWithin(core.Limits{}, "large.core", []byte(text.String()))
	if _, ok := errors.AsType[*core.LimitError](err); !ok {
		t.Errorf("within the default limits, got %v", err)
	}
}
