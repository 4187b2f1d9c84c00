package load

import (
	"errors"
	"go/ast"
	"go/token"
	"go/version"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/source"
)

// Read reads the package in a directory, or a file and then those beside it that bear on it.
// The module's go.mod comes last, if its language version changes what the files mean.
func Read(path string) ([]File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var files []File
	dir := path
	if info.IsDir() {
		files, err = readDir(dir, "")
	} else {
		dir = filepath.Dir(path)
		files, err = readWithSiblings(path)
	}
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("there are no Go files to build for linux/amd64")}
	}
	module, err := readModule(dir)
	if err == nil && module.Name != "" && version.Compare(languageOf(module.Source), "go1.22") < 0 {
		files = append(files, module)
	}
	return files, err
}

// readFile reads enough of a file to tell that it is past the limit, if it is.
func readFile(name string) (File, error) {
	f, err := os.Open(name)
	if err != nil {
		return File{}, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, MaxSourceSize+1))
	return File{name, text}, err
}

// readDir reads the files of a directory that go build would compile, but for the one with the given name.
func readDir(dir, except string) (files []File, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if entry.Name() == except || !strings.HasSuffix(name, ".go") {
			continue
		}
		if named, _ := isBuilt(File{Name: name}); !named { // With no text, only the name counts.
			continue
		}
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			continue
		}
		file, err := readFile(name)
		if err != nil {
			return nil, err
		}
		// A file whose constraints cannot be read is kept, for the loader to refuse.
		if built, err := isBuilt(file); built || err != nil {
			files = append(files, file)
		}
	}
	return files, nil
}

// readModule returns the go.mod that governs a directory, or the zero File.
func readModule(dir string) (File, error) {
	dir, err := filepath.Abs(dir)
	for last := ""; err == nil && dir != last; last, dir = dir, filepath.Dir(dir) {
		module, err := readFile(filepath.Join(dir, moduleFile))
		if !errors.Is(err, fs.ErrNotExist) {
			return File{moduleFile, module.Source}, err
		}
	}
	return File{}, err
}

// readWithSiblings reads a file and the rest of its package, as far as that can matter to it.
//
// A directory often holds programs that are meant to be built one by one. So a
// sibling joins only if it shares a package-level name with the files so far: one
// declares what the other mentions. One that declares such a name again is a
// program of its own. A file that its own constraints exclude has no siblings.
func readWithSiblings(name string) ([]File, error) {
	first, err := readFile(name)
	if err != nil {
		return nil, err
	}
	files := []File{first}
	if built, _ := isBuilt(first); !built { // The loader reports bad constraints.
		return files, nil
	}
	siblings, err := readDir(filepath.Dir(name), filepath.Base(name))
	if err != nil || len(siblings) == 0 {
		return files, err
	}
	joined := outlineOf(first)
	var rest []outline
	for _, sibling := range siblings {
		if packageName(sibling) == packageName(first) {
			rest = append(rest, outlineOf(sibling))
		}
	}
	for {
		i := slices.IndexFunc(rest, joined.needs)
		if i < 0 {
			return files, nil
		}
		files = append(files, rest[i].file)
		maps.Copy(joined.declared, rest[i].declared)
		maps.Copy(joined.mentioned, rest[i].mentioned)
		rest = slices.Delete(rest, i, i+1)
	}
}

// An outline is the names in a file, which need not be free of syntax errors.
type outline struct {
	file                File
	declared, mentioned map[string]bool
}

func outlineOf(file File) outline {
	o := outline{file, map[string]bool{}, map[string]bool{}}
	// The loader reports what is wrong with the files that join. One that is too long to parse declares nothing.
	syntax := new(ast.File)
	if limitLength(core.Limits{}, []File{file}) == nil {
		syntax, _ = parse(token.NewFileSet(), file)
	}
	for _, name := range source.DeclaredNames(syntax) {
		o.declared[name.Name] = true
	}
	for tok, text := range tokens(file.Source) {
		if tok == token.IDENT {
			o.mentioned[text] = true
		}
	}
	return o
}

// needs reports whether another file belongs with those of o.
func (o outline) needs(other outline) bool {
	return !overlap(o.declared, other.declared) && (overlap(o.declared, other.mentioned) || overlap(other.declared, o.mentioned))
}

func overlap(a, b map[string]bool) bool {
	for name := range a {
		if b[name] {
			return true
		}
	}
	return false
}

// packageName returns the first identifier of a file.
func packageName(file File) string {
	for tok, text := range tokens(file.Source) {
		if tok == token.IDENT {
			return text
		}
	}
	return ""
}
