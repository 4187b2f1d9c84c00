package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/residua/residua/gates/vms/internal/workdir"
)

const maxChangedLines = 10

// TestEditsAreFew counts the lines that differ between each edited copy and the published module.
func TestEditsAreFew(t *testing.T) {
	eachVM(t, func(t *testing.T, s *subject) {
		dir := must(t, func() (*workdir.Dir, error) { return workdir.Open(t.TempDir()) })
		edited := os.DirFS(must(t, func() (*workdir.Copy, error) { return dir.Edited(s.VM) }).Source)
		published := os.DirFS(must(t, func() (string, error) { return dir.Published(s.VM) }))
		changed := 0
		err := fs.WalkDir(edited, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") {
				return err
			}
			before := must(t, func() ([]byte, error) { return fs.ReadFile(published, path) })
			after := must(t, func() ([]byte, error) { return fs.ReadFile(edited, path) })
			changed += changedLines(string(before), string(after))
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%d lines changed", changed)
		if changed != len(s.Edits) || changed > maxChangedLines {
			t.Errorf("%d edits change %d lines, want one each and at most %d", len(s.Edits), changed, maxChangedLines)
		}
	})
}

// changedLines counts the lines that were added or those that were removed, whichever are more.
func changedLines(before, after string) int {
	surplus := map[string]int{}
	for line := range strings.Lines(after) {
		surplus[line]++
	}
	for line := range strings.Lines(before) {
		surplus[line]--
	}
	var added, removed int
	for _, n := range surplus {
		added, removed = added+max(n, 0), removed+max(-n, 0)
	}
	return max(added, removed)
}
