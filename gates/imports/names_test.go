package imports

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// validatorPackages decide whether the bytes compute the Machine IR.
var validatorPackages = []string{
	"x64image/internal/cpu", "x64image/internal/decode", "x64image/internal/meaning", "x64image/internal/scratch",
	"x64image/internal/term", "x64image/internal/validate", "x64image/internal/x86", "x64image/reject",
}

// sharedCode lists all the functions and variables of the rest of the repository that those packages use.
// Types, fields and constants are free. What an op or a relation means belongs in x64image/internal/meaning.
var sharedCode = map[string][]string{
	"it only writes a message": {
		"machineir.Cond.String", "machineir.Op.String", "machineir.Func.EndString", "machineir.Func.InstrString", "machineir.VectorOf",
	},
	"it only makes the validator refuse more": {"machineir.Program.Reports", "x64target.Target.Valid"},
	"it reads a representation": {
		"machineir.Func.Type", "machineir.Type.AsInt", "machineir.Type.Bits", "machineir.Type.IsFloat", "machineir.Type.IsGeneral",
		"machineir.Type.IsVector", "machineir.Type.Lane", "machineir.Type.Lanes", "machineir.Type.Offset", "machineir.Type.Size",
		"x64target/capsule.Frame.Map", "x64target/capsule.Kind.IsFrontier", "x64target/capsule.Kind.IsTerminal",
	},
	"it is trusted for types, dominance and cycles": {
		"machineir.Checker.Func", "core/support/graph.Graph.Dominates", "core/support/graph.Graph.Idom", "core/support/graph.Graph.Order", "core/support/graph.Graph.Reachable",
		"core/support/graph.Graph.AddEdge", "core/support/graph.Graph.Components", "core/support/graph.Graph.Finish", "core/support/graph.Graph.Reset",
	},
	"it hashes": {
		"core/seal.Of", "x64target/capsule.Image.Digest", "x64target/capsule.Set.BodySeal", "x64target/capsule.Set.Sealed", "x64target/capsule.Set.TransitionsSeal",
	},
}

// A typeChecker finds what the names in source files refer to.
type typeChecker struct {
	prefix  string
	fset    *token.FileSet
	config  types.Config
	sources map[string][]string // by import path
}

func newTypeChecker(t *testing.T) *typeChecker {
	g := load(t)
	args := []string{"list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Export}}\t{{join .GoFiles \" \"}}"}
	for _, name := range validatorPackages {
		args = append(args, g.Prefix+"/"+name)
	}
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Stderr = t.Output()
	listing, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	c, exports := &typeChecker{prefix: g.Prefix + "/", fset: token.NewFileSet(), sources: map[string][]string{}}, map[string]string{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(line, "\t")
		exports[fields[0]] = fields[1]
		for file := range strings.FieldsSeq(fields[2]) {
			c.sources[fields[0]] = append(c.sources[fields[0]], filepath.Join(g.Root, strings.TrimPrefix(fields[0], c.prefix), file))
		}
	}
	c.config.Importer = importer.ForCompiler(c.fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	return c
}

// sharedUses returns the code outside the validator that the files of one of its packages use, each with a position.
func (c *typeChecker) sharedUses(t *testing.T, name string, paths []string) map[string]token.Position {
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(c.fset, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	info := types.Info{Uses: map[*ast.Ident]types.Object{}}
	if _, err := c.config.Check(c.prefix+name, c.fset, files, &info); err != nil {
		t.Fatal(err)
	}
	uses := map[string]token.Position{}
	for id, object := range info.Uses {
		code, ok := codeName(object)
		if !ok {
			continue
		}
		if from, local := strings.CutPrefix(object.Pkg().Path(), c.prefix); local && !slices.Contains(validatorPackages, from) {
			uses[from+"."+code] = c.fset.Position(id.Pos())
		}
	}
	return uses
}

// codeName names a function, a method or a package-level variable within its package.
func codeName(object types.Object) (string, bool) {
	switch object := object.(type) {
	case *types.Var:
		return object.Name(), object.Kind() == types.PackageVar
	case *types.Func:
		name := object.Name()
		if receiver := object.Signature().Recv(); receiver != nil {
			t := receiver.Type()
			if pointer, ok := t.(*types.Pointer); ok {
				t = pointer.Elem()
			}
			if named, ok := t.(*types.Named); ok {
				name = named.Obj().Name() + "." + name
			}
		}
		return name, object.Pkg() != nil
	}
	return "", false
}

func TestValidatorSharesOnlyListedCode(t *testing.T) {
	c, uses := newTypeChecker(t), map[string]token.Position{}
	for _, name := range validatorPackages {
		maps.Copy(uses, c.sharedUses(t, name, c.sources[c.prefix+name]))
	}
	for why, names := range sharedCode {
		for _, name := range names {
			if _, used := uses[name]; !used {
				t.Errorf("%s is listed because %s, but the validator does not use it", name, why)
			}
			delete(uses, name)
		}
	}
	for name, at := range uses {
		t.Errorf("%v: the validator may not share %s with the compiler", at, name)
	}

	t.Run("every way of using code is seen", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "p.go")
		source := "package p\nimport ir \"" + c.prefix + "machineir\"\n" +
			"type op struct{ ir.Op }\nvar a, b, c, d = ir.Fold, ir.Cond.Swap, ir.Lt.Not(), op{}.Info().Width\n"
		if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
		got := slices.Sorted(maps.Keys(c.sharedUses(t, validatorPackages[0], []string{path})))
		if diff := cmp.Diff([]string{"machineir.Cond.Not", "machineir.Cond.Swap", "machineir.Fold", "machineir.Op.Info"}, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
