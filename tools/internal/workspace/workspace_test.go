package workspace

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestLoad(t *testing.T) {
	const requireB = "module p/a\nrequire p/b v0.1.0\n"
	for _, test := range []struct{ a, b, want string }{
		{"module p/a", "module p/b", "a:true b:false"},
		{requireB, "module p/b\r\n", "b:false a:true"},
		{requireB, "module p/b\nrequire p/a v0.1.0", "cycle"},
		{"module p/a", "module q/b", "b/go.mod: module path q/b"},
		{"module p/a", "", "b/go.mod: no module line"},
	} {
		root := t.TempDir()
		err := os.CopyFS(root, fstest.MapFS{
			"go.work":           {Data: []byte("use ./a")},
			"a/go.mod":          {Data: []byte(test.a)},
			"a/testdata/go.mod": {Data: []byte("ignored")},
			"b/go.mod":          {Data: []byte(test.b)},
		})
		if err != nil {
			t.Fatal(err)
		}
		w, err := Load(root + "/a")
		got := fmt.Sprint(err)
		if err == nil {
			for _, m := range w.Modules {
				got += fmt.Sprintf(" %s:%t", m.Name, m.Listed)
			}
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%q and %q: got %s, want %s", test.a, test.b, got, test.want)
		}
	}
	if _, err := Load(t.TempDir()); !errors.Is(err, ErrNotFound) {
		t.Errorf("outside a workspace: got %v", err)
	}
}
