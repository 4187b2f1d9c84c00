package codegen_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/residua/residua/core/support/goldentest"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/codegen"
	"github.com/residua/residua/x64target/legalize"
)

func parse(t testing.TB, src []byte) *machineir.Program {
	t.Helper()
	p, err := machineir.Parse(src)
	if err == nil {
		err = p.Check()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// TestListings compiles the Machine IR at the top of each file for the target of
// each section below it, and compares the listing with that section.
func TestListings(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no test data")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			sections := bytes.Split(want, []byte("-- "))
			got := string(sections[0])
			for _, section := range sections[1:] {
				var target x64target.Target
				if err := target.UnmarshalText(bytes.Fields(section)[0]); err != nil {
					t.Fatal(err)
				}
				p := parse(t, sections[0])
				legalize.Program(p, target)
				set, err := codegen.Compile(p, codegen.Options{Target: target})
				if err != nil {
					t.Fatal(err)
				}
				got += fmt.Sprintf("-- %v\n%s", target, codegen.Listing(p, set))
			}
			goldentest.Check(t, file, got)
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{"b0(v1: i64):\nv2: i64 = clz v1\nctxstore v2 #0\nreturn", "clz v1"},
		{"b0(v1: ptr, v2: i64):\nmemzero v1, v2\nreturn", "memzero"},
		{"b0(v1: i64):\nswitch v1 [1] -> b1, b1\nb1:\nreturn", "switch"},
		{"frame 1073741825\nb0:\nreturn", "slots take more than"},
	} {
		_, err := codegen.Compile(parse(t, []byte("func \"f\"\n"+c.body+"\n")), codegen.Options{})
		if !errors.Is(err, codegen.ErrUnsupported) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v", c.body, err)
		}
	}
	if _, err := codegen.Compile(nil, codegen.Options{Target: 9}); !errors.Is(err, codegen.ErrUnsupported) {
		t.Errorf("an unknown target: got %v", err)
	}
}
