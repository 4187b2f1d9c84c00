package generated

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// builtVersions returns the version of each module in the program, or "path@version" for one that is replaced.
func builtVersions() (map[string]string, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return nil, errors.New("the program has no build information")
	}
	// The go command lists no dependencies in a test, but it runs one inside the module that chose them.
	if len(info.Deps) == 0 && strings.HasSuffix(info.Path, ".test") {
		text, err := enclosingModule()
		return requirements(string(text)), err
	}
	versions := map[string]string{}
	for _, m := range info.Deps {
		versions[m.Path] = m.Version
		if m.Replace != nil {
			versions[m.Path] = m.Replace.Path + "@" + m.Replace.Version
		}
	}
	return versions, nil
}

// enclosingModule returns the go.mod that governs the working directory.
func enclosingModule() ([]byte, error) {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return text, err
		}
	}
	return nil, err
}

// requirements returns the versions that a go.mod requires, as builtVersions gives them.
func requirements(module string) map[string]string {
	versions, replacements := map[string]string{}, [][]string(nil)
	block := ""
	for line := range strings.Lines(module) {
		line, _, _ = strings.Cut(strings.ReplaceAll(line, `"`, ""), "//")
		verb, words := block, strings.Fields(line)
		if block == "" && len(words) > 0 {
			verb, words = words[0], words[1:]
		}
		switch {
		case slices.Equal(words, []string{"("}):
			block = verb
		case slices.Equal(words, []string{")"}):
			block = ""
		case verb == "require" && len(words) == 2:
			versions[words[0]] = words[1]
		case verb == "replace":
			replacements = append(replacements, words)
		}
	}
	for _, words := range replacements {
		if arrow := slices.Index(words, "=>"); arrow == 1 || arrow == 2 && versions[words[0]] == words[1] {
			versions[words[0]] = strings.Join(words[arrow+1:], "@")
		}
	}
	return versions
}
