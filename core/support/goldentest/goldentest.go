// Package goldentest, only for Residua's own tests, compares what a test made with a file of
// expected output. Importing it gives the test binary an -update flag, which rewrites such files.
package goldentest

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the files of expected output")

// Check fails the test unless the file holds got, whichever its line endings.
// With -update it writes got to the file first.
func Check(t testing.TB, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := Diff(string(want), got); diff != "" {
		t.Errorf("%s:%sIf the change is meant, run this test with -update.", path, diff)
	}
}

// Diff shows two texts from the first line in which they differ to the last.
// It returns "" if they differ only in CRLF for LF.
func Diff(want, got string) string {
	a, b, line := lines(want), lines(got), 1
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, line = a[1:], b[1:], line+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if len(a)+len(b) == 0 {
		return ""
	}
	out := fmt.Appendf(nil, "%d: -want +got\n", line)
	for _, text := range a {
		out = fmt.Appendf(out, "-%s\n", text)
	}
	for _, text := range b {
		out = fmt.Appendf(out, "+%s\n", text)
	}
	return string(out)
}

func lines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
