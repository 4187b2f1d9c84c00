package imports

import (
	"os/exec"
	"strings"
	"testing"
)

// A module's package list shows each package's first sentence, so that is where a user learns which packages are theirs.
func TestPackagesSayWhoTheyAreFor(t *testing.T) {
	out, err := exec.Command("go", "list", "-find", "-f", "{{.ImportPath}} {{.Name}} {{.Doc}}", "work").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(line, " ", 3)
		path, name, doc := fields[0], fields[1], fields[2]
		if name == "main" || strings.Contains(path, "/internal/") || strings.Contains(path, "/gates/") {
			continue
		}
		forUsers := strings.HasPrefix(doc, "Package "+name+", for ")
		forSiblings := strings.HasPrefix(doc, "Package "+name+", only for ")
		if isSupport := strings.Contains(path, "/support/"); isSupport && !forSiblings {
			t.Errorf(`the doc comment of %s must start "Package %s, only for WHOM, "`, path, name)
		} else if !forUsers && !forSiblings {
			t.Errorf(`the doc comment of %s must start "Package %s, for WHOM, "`, path, name)
		}
	}
}
