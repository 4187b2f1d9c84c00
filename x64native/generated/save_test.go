package generated

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSavingReplacesAnEarlierRun(t *testing.T) {
	t.Chdir(t.TempDir())
	name, _ := filepath.Abs("run.json")
	if err := os.WriteFile(name, []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := newSaver("run.json")
	if text, _ := os.ReadFile(name); err != nil || string(text) != "[]" {
		t.Fatalf("at first the file holds %q (%v)", text, err)
	}
	t.Chdir(t.TempDir())
	err = s.save([]Report{{Loop: "VM.run"}})
	if text, _ := os.ReadFile(name); err != nil || !strings.Contains(string(text), `"Loop":"VM.run"`) {
		t.Errorf("then it holds %q (%v)", text, err)
	}
	if files, _ := os.ReadDir(filepath.Dir(name)); len(files) != 1 {
		t.Errorf("the directory holds %v", files)
	}
}

func TestSavingRefusesWhatIsNoFile(t *testing.T) {
	dir := t.TempDir()
	names := []string{"", dir, filepath.Join(dir, "missing", "run.json")}
	link := filepath.Join(dir, "link")
	if os.Symlink("elsewhere", link) == nil {
		names = append(names, link)
	}
	for _, name := range names {
		if _, err := newSaver(name); err == nil {
			t.Errorf("%q is taken", name)
		}
	}
}
