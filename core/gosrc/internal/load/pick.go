package load

import (
	"bytes"
	"go/build"
	"io"
	"path/filepath"
	"strings"

	"github.com/residua/residua/core"
)

const moduleFile = "go.mod"

// pick returns the files that go build would compile, and the language version that
// a go.mod among them gives. A lone file is taken as it is, as one named to go build would be.
func pick(files []File) (picked []File, language string, err *core.CompileError) {
	var candidates []File
	for _, file := range files {
		if filepath.Base(file.Name) == moduleFile {
			language = languageOf(file.Source)
		} else {
			candidates = append(candidates, file)
		}
	}
	switch len(candidates) {
	case 0:
		return nil, "", refusal(core.Position{}, "there are no source files")
	case 1:
		return candidates, language, nil
	}
	for _, file := range candidates {
		built, err := isBuilt(file)
		if err != nil {
			return nil, "", err
		}
		if built {
			picked = append(picked, file)
		}
	}
	if picked == nil {
		return nil, "", refusal(core.Position{File: candidates[0].Name}, "build constraints exclude all the Go files on linux/amd64")
	}
	return picked, language, nil
}

// isBuilt reports whether a file's name and constraints admit it on linux/amd64, with
// cgo and GOAMD64=v1. That is fixed, so that a package means the same on every machine.
func isBuilt(file File) (bool, *core.CompileError) {
	name := strings.TrimSuffix(filepath.Base(file.Name), ".go") + ".go"
	if file.Name == "" {
		name = "unnamed.go"
	}
	target := build.Context{
		GOOS: "linux", GOARCH: "amd64", Compiler: "gc", CgoEnabled: true,
		ToolTags: []string{"amd64.v1"}, ReleaseTags: build.Default.ReleaseTags,
		OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Source)), nil },
	}
	for _, tag := range build.Default.ToolTags {
		if strings.HasPrefix(tag, "goexperiment.") {
			target.ToolTags = append(target.ToolTags, tag)
		}
	}
	if strings.HasSuffix(name, "_test.go") {
		return false, nil
	}
	built, err := target.MatchFile("", name)
	if err != nil {
		return false, refusal(core.Position{File: file.Name}, "%v", err)
	}
	return built, nil
}

// languageOf returns the language version that the text of a go.mod gives its packages.
func languageOf(module []byte) string {
	for line := range bytes.Lines(module) {
		text, _, _ := strings.Cut(string(line), "//")
		if words := strings.Fields(text); len(words) == 2 && words[0] == "go" {
			return "go" + words[1]
		}
	}
	return "go1.16" // as the go command assumes
}
