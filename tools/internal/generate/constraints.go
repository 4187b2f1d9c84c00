package generate

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/version"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/residua/residua/x64native/generated"
	"golang.org/x/tools/go/packages"
)

// constraints returns the build constraint under which the same files are built as were translated,
// by the same Go, and the further terms under which the entries exist at all.
func (g *generator) constraints() (built, exists string, err error) {
	minor := len(build.Default.ReleaseTags)
	tags := map[string]bool{"amd64.v3": true} // With it, Go fuses multiplications and additions.
	for _, pkg := range append([]*packages.Package{g.root}, g.imports...) {
		for _, name := range slices.Concat(pkg.GoFiles, pkg.IgnoredFiles) {
			base := filepath.Base(name)
			if pkg.Module == nil || !strings.HasSuffix(base, ".go") || strings.HasSuffix(base, "_test.go") || strings.HasPrefix(base, generated.FilePrefix) {
				continue
			}
			expr, err := constraintOf(name)
			if err != nil {
				return "", "", err
			}
			collectTags(expr, tags)
			if importsC(name) {
				tags["cgo"] = true
			}
			if pkg == g.root && slices.ContainsFunc(g.entries, func(e *entry) bool { return e.base == base }) {
				exists += termsOf(base, expr)
			}
		}
	}
	built = fmt.Sprintf("linux && amd64 && gc && go1.%d && !go1.%d", minor, minor+1)
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		switch {
		case isFixed(tag):
		case slices.Contains(g.Tags, tag), tag == "cgo" && build.Default.CgoEnabled,
			strings.HasPrefix(tag, "goexperiment.") && slices.Contains(build.Default.ToolTags, tag):
			built += " && " + tag
		default:
			built += " && !" + tag
		}
	}
	return built, exists, nil
}

// constraintOf returns the //go:build line of a file, or nil.
func constraintOf(name string) (constraint.Expr, error) {
	text, err := os.ReadFile(name)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if constraint.IsGoBuild(line) {
			return constraint.Parse(line)
		} else if strings.HasPrefix(line, "package ") {
			break
		}
	}
	return nil, err
}

// importsC reports whether a file is built only with cgo.
func importsC(name string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
	return err == nil && slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

func collectTags(expr constraint.Expr, tags map[string]bool) {
	if expr != nil {
		expr.Eval(func(tag string) bool { // It evaluates every operand.
			tags[tag] = true
			return false
		})
	}
}

// termsOf returns the constraints of a file that is built for linux/amd64, each after &&.
func termsOf(base string, expr constraint.Expr) (terms string) {
	name := strings.TrimSuffix(base, ".go")
	for _, tag := range []string{"amd64", "linux"} {
		if rest, ok := strings.CutSuffix(name, "_"+tag); ok {
			name, terms = rest, terms+" && "+tag
		}
	}
	if expr != nil {
		terms += " && (" + expr.String() + ")"
	}
	return terms
}

// isFixed reports whether the platform and the Go release decide a tag. Those of other platforms are the ones that exclude a file by its name.
func isFixed(tag string) bool {
	target := build.Context{GOOS: "linux", GOARCH: "amd64", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	here, _ := target.MatchFile("", "a_"+tag+".go") // The text has no fault.
	return !here || version.IsValid(tag) || slices.Contains([]string{"linux", "amd64", "amd64.v1", "unix", "gc", "gccgo", "ignore"}, tag)
}
