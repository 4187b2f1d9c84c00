package generated

import (
	"errors"
	"maps"
	"testing"
	"testing/fstest"
)

func TestRequirements(t *testing.T) {
	got := requirements("module m\r\nrequire a v1.0.0 // indirect\r\nrequire (\n\t\"b\" v2.0.0\n\n\tc v3.0.0\n\td v4.0.0\n)\nexclude a v0.1.0\n" +
		"replace (\n\tb => e v5.0.0\n\tc v0.0.1 => f v6.0.0\n)\nreplace d v4.0.0 => ../d")
	if want := map[string]string{"a": "v1.0.0", "b": "e@v5.0.0", "c": "v3.0.0", "d": "../d"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatMakesAPackageStale(t *testing.T) {
	const text = "package p\n"
	sum, err := SumDir(fstest.MapFS{"a.go": {Data: []byte(text)}}, ".")
	built, _ := builtVersions()
	const dependency = "golang.org/x/sys"
	if err != nil || built[dependency] == "" {
		t.Fatal(err, built)
	}
	for _, test := range []struct {
		name, text, version string
		stale               bool
	}{
		{"a.go", "package p\r\n", built[dependency], false},
		{"a_test.go", text, built[dependency], false},
		{FilePrefix + ".go", text, built[dependency], false},
		{"a.go", text + "var x int\n", built[dependency], true},
		{"b.go", text, built[dependency], true},
		{"a.go", text, "v0.0.1", true},
	} {
		files := fstest.MapFS{"a.go": {Data: []byte(text)}}
		files[test.name] = &fstest.MapFile{Data: []byte(test.text)}
		p := Package{Sources: []Sources{{Files: files, Dir: ".", Sum: sum}}, Modules: []Module{{dependency, test.version}}}
		if err := p.checkFresh(); errors.Is(err, errChanged) != test.stale {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
