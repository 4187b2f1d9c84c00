package gosrc

import (
	"io/fs"
	"strings"
	"testing"
)

func TestLibraryTypeChecks(t *testing.T) {
	entries, err := fs.ReadDir(libraryFiles, "_library")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		for _, err := range librarySource(strings.ReplaceAll(strings.TrimSuffix(entry.Name(), ".go"), ".", "/")).errs {
			t.Error(err)
		}
	}
}
