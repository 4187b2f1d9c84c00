package x64image_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// A fixture is Machine IR, a line "-- code", a listing, and then variants. A variant is a line
// "-- WHY: OUTCOME" and edits "OLD => NEW" to what came before, where \n stands for a line's end.
// The outcome is part of the error, or of the description of an image that is accepted.
func fixture(name string) (text string, variants []string) {
	parts := strings.Split(string(must(os.ReadFile(name))), "\n-- ")
	return parts[0] + "\n-- " + parts[1], parts[2:]
}

func build(text string) (*machineir.Program, *capsule.Set) {
	source, listing, _ := strings.Cut(text, "\n-- code")
	p := must(machineir.Parse([]byte(source)))
	const alignment = 8 // of a fixture's one constant, which ends the image
	size := len(must(compose.Executable(assemble(p, listing, 0))).Code)
	return p, assemble(p, listing, -size&(alignment-1))
}

func describe(v *x64image.Verified) string {
	text := fmt.Sprintf("accepted; stack %+v; yields %t, exits %t, slots %t, evidence %t;", v.Stack(), v.Yields(), v.Exits(), v.TakesSlotAddresses(), v.Evidence())
	for offset := range v.Len() + 1 {
		if s, ok := v.ReturnSite(offset); ok {
			text += fmt.Sprintf(" %#x: f%d frame %d trap %d;", offset, s.Func, s.Frame, s.Trap)
		}
	}
	return text
}

func outcome(text string) string {
	p, set := build(text)
	v, err := x64image.Verify(p, set, must(compose.Executable(set)))
	if err != nil {
		return err.Error()
	}
	if _, err := x64image.VerifyClosed(p, set, must(compose.Closed(set))); err != nil {
		return "closed " + err.Error()
	}
	return describe(v)
}

func TestFixtures(t *testing.T) {
	for _, name := range must(filepath.Glob("testdata/*.txt")) {
		text, variants := fixture(name)
		if got := outcome(text); !strings.HasPrefix(got, "accepted") {
			t.Errorf("%s: %s", name, got)
			continue
		}
		for _, variant := range variants {
			head, edits, _ := strings.Cut(variant, "\n")
			why, want, _ := strings.Cut(head, ": ")
			t.Run(filepath.Base(name)+"/"+why, func(t *testing.T) {
				text := text
				for edit := range strings.Lines(strings.TrimSpace(edits)) {
					old, replacement, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(edit), `\n`, "\n"), "=>")
					old = strings.Trim(old, " ")
					if strings.Count(text, old) != 1 {
						t.Fatalf("%q is not there exactly once", old)
					}
					text = strings.Replace(text, old, strings.Trim(replacement, " "), 1)
				}
				if got := outcome(text); !strings.Contains(got, want) {
					t.Errorf("got  %s\nwant %s", got, want)
				}
			})
		}
	}
}

func loopFixture() (*machineir.Program, *capsule.Set, *capsule.Image) {
	text, _ := fixture("testdata/loop.txt")
	p, set := build(text)
	return p, set, must(compose.Executable(set))
}

func TestVerifiedCannotBeChanged(t *testing.T) {
	p, set, image := loopFixture()
	v := must(x64image.Verify(p, set, image))
	want := string(image.Code)
	clear(image.Code)
	clear(v.Code())
	got := make([]byte, v.Len())
	v.CopyTo(got)
	if string(got) != want || !v.Valid() {
		t.Error("the verified code changed with a slice that the caller holds")
	}
	if zero := new(x64image.Verified); zero.Valid() || zero.Len() != 0 || (*x64image.Verified)(nil).Valid() {
		t.Error("a Verified that Verify did not make is valid")
	}
}

func TestDecoderReasons(t *testing.T) {
	type parts = struct {
		set   *capsule.Set
		image *capsule.Image
	}
	for _, c := range []struct {
		want   reject.Reason
		change func(parts)
	}{
		{reject.Truncated, func(x parts) { x.image.Code = x.image.Code[:len(x.image.Code)-1] }},
		{reject.Trailing, func(x parts) { x.image.Code = append(x.image.Code, 0xcc) }},
		{reject.Terminal, func(x parts) { x.image.Code[0]++ }},
		{reject.Terminal, func(x parts) { x.image.Closed = true }},
		{reject.Terminal, func(x parts) { x.set.Envelope.ArgWords = 6 }},
		{reject.Terminal, func(x parts) { x.set.Envelope.Wide = true }},
		{reject.Drift, func(x parts) { x.image.Code[x.image.Entry]++ }},
		{reject.Relocation, func(x parts) { x.image.Code[x.image.Relocations[0].At]++ }},
		{reject.Relocation, func(x parts) { x.set.Body.Fixups[0].Base-- }},
		{reject.Escape, func(x parts) { x.set.Body.Fixups[0].Link = capsule.Jump }},
		{reject.Layout, func(x parts) { x.set.Body.Fragments = x.set.Body.Fragments[1:] }},
		{reject.Ownership, func(x parts) { x.set.Body.Code = append(x.set.Body.Code, 0x90) }},
		{reject.Ownership, func(x parts) { x.set.Transitions.Fragments = nil }},
		{reject.Instruction, func(x parts) { x.set.Target = 9 }},
		{reject.Replay, func(x parts) { x.image.Ranges[3].Source++ }},
		{reject.Replay, func(x parts) { x.image.FallsInto = nil }},
		{reject.Replay, func(x parts) { x.image.Totals.Work++ }},
		{reject.Seal, func(x parts) { x.image.Seal[0]++ }},
		{reject.Seal, func(x parts) { x.image.CodeHash[0]++ }},
		{reject.Seal, func(x parts) { x.set.Policy[0]++ }},
		{reject.Limit, func(x parts) { x.image.Code = make([]byte, capsule.MaxImageBytes+1) }},
		{reject.Certificate, func(x parts) { x.set.Certificate.Funcs = nil }},
	} {
		p, set, image := loopFixture()
		c.change(parts{set, image})
		v, err := x64image.Verify(p, set, image)
		if _, typed := errors.AsType[*reject.Error](err); v != nil || !typed || !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	if _, err := x64image.Verify(nil, nil, nil); !errors.Is(err, reject.Program) {
		t.Errorf("nothing at all: got %v", err)
	}
}
