package load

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
		for _, err := range library(strings.ReplaceAll(strings.TrimSuffix(entry.Name(), ".go"), ".", "/")).Errors {
			t.Error(err)
		}
	}
}
