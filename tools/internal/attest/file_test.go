//go:build amd64 || arm64

package attest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func readText(t *testing.T, text string) (*File, error) {
	name := filepath.Join(t.TempDir(), "evidence.json")
	must(0, os.WriteFile(name, []byte(text), 0o666))
	return Read(name)
}

func verifyText(t *testing.T, text string) error {
	f, err := readText(t, text)
	if err == nil {
		_, err = f.Verify()
	}
	return err
}

// stored returns the stored report on one line, with its keys in alphabetical order.
func stored() string {
	var tree any
	must(0, json.Unmarshal(must(os.ReadFile("testdata/v1-report.json")), &tree))
	return string(must(json.Marshal(tree)))
}

func TestReformattedFilesAreRead(t *testing.T) {
	original := string(must(os.ReadFile("testdata/v1-report.json")))
	for _, text := range []string{stored(), "\uFEFF" + strings.ReplaceAll(original, "\n", "\r\n"), "\n" + strings.TrimSpace(original)} {
		if got, err := readText(t, text); err != nil || !reflect.DeepEqual(got, must(readText(t, original))) {
			t.Errorf("%.40q gave another file, or %v", text, err)
		}
	}
}

func TestEditedFilesAreRefused(t *testing.T) {
	text := stored()
	for _, edit := range []struct{ old, new, want string }{
		{`"mapping":[0,1,2,0]`, `"mapping":[0,257,2,0]`, "mapping"},
		{`"mapping":[0,1,2,0]`, `"mapping":"AAECAA=="`, "executions[0].mapping is not written as"},
		{`"evidence":[1,0,0]`, `"evidence":[1,0,0,9]`, "versions.evidence[3] does not belong"},
		{`"evidence":[1,0,0]`, `"evidence":[1]`, "versions.evidence[1] is missing"},
		{`"fallback":false`, `"fallback":true,"fallback":false`, "executions[0].fallback is not written as"},
		{`"fallback":false`, `"fallback":false,"fallback":false`, "executions[0].fallback is there twice"},
		{`"fallback":false`, `"fallback":false,"Fallback":false`, "executions[0].Fallback does not belong"},
		{`"fallback":false`, `"fallback":null`, "fallback is not written as"},
		{`"fallback":false,`, ``, "executions[0].fallback is missing"},
		{`"fallback":false`, `"fallback":true`, "fallback"},
		{`"mappings":1`, `"mappings":2`, "limits.mappings is 2, not 1"},
		{`[[[1, 2, 3]]`, `[[[1, 2, 4]]`, "manifest is"},
		{`"receipts":[`, `"receipts":[` + strings.Repeat("{},", 65536), "a list of 65538 items"},
		{`{`, "\xff\xfe{\x00", "UTF-16"},
		{`"version":1}`, `"version":2}`, "this release reads version 1"},
		{`"version":1}`, `"version":"1"}`, "its version is not a whole number"},
		{`"version":1}`, `"version":1`, "line 1"},
		{`"version":1}`, `"version":1}{}`, "line 1"},
	} {
		if !strings.Contains(text, edit.old) {
			t.Fatalf("the file has no %s", edit.old)
		}
		if err := verifyText(t, strings.Replace(text, edit.old, edit.new, 1)); err == nil || !strings.Contains(err.Error(), edit.want) {
			t.Errorf("%.80s: got %v, want %q", edit.new, err, edit.want)
		}
	}
	if _, err := new(File).Verify(); err == nil {
		t.Error("the zero File verifies")
	}
}
