package specialize_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/core/support/goldentest"
)

const separator = "---- residual\n"

func checked(t *testing.T, name, text string) *core.Checked {
	t.Helper()
	p, err := core.Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	c, err := core.Check(p)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// requestFor returns the request for a program's function run. A comment such as
// "// static vm.code 2" binds a path to the datum with that index.
func requestFor(c *core.Checked, text string) specialize.Request {
	r := specialize.Request{Entries: []string{"run"}}
	for line := range strings.Lines(text) {
		var path string
		var index int
		if n, _ := fmt.Sscanf(line, "// static %s %d", &path, &index); n < 2 {
			continue
		}
		objects := slices.Concat(c.Program.Data[index:index+1], c.Program.Data)
		for i := range objects {
			objects[i].Links = slices.Clone(objects[i].Links)
			for j := range objects[i].Links {
				objects[i].Links[j].Target++
			}
		}
		r.Static = append(r.Static, specialize.Static{Path: path, Value: specialize.Constant(objects...)})
	}
	return r
}

func run(c *core.Checked, r specialize.Request) (*specialize.Result, error) {
	v, err := specialize.Validate(c, r)
	if err != nil {
		return nil, err
	}
	return v.Run()
}

// Each file holds a program, and then its residual program and report.
func TestResiduals(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.core")
	if len(files) == 0 {
		t.Fatal("there is no test data")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			source, _, _ := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), separator)
			c := checked(t, filepath.Base(file), source)
			result, err := run(c, requestFor(c, source))
			if err != nil {
				t.Fatal(err)
			}
			got := strings.TrimPrefix(result.Residual.Program.String(), "core 1\n\n") + result.Report.String()
			goldentest.Check(t, file, source+separator+got)
		})
	}
}
