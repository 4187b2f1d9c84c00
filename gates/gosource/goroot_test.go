//go:build amd64 || arm64

package gosource

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/goroot"
	"github.com/residua/residua/x64native/jit"
)

var sample = flag.Int("programs", 150, "how many of the programs in GOROOT/test to run, or 0 for all")

// exitedWell is the message of the panic that stands for os.Exit(0).
const exitedWell = "exit status 0"

// Each program that tests Go's own compiler by running must pass, or be refused.
func TestGoTestProgramsPassOrAreRefused(t *testing.T) {
	needAMD64(t)
	programs, err := goroot.Programs(goRoot(t), ".", "ken", "typeparam", "abi", "fixedbugs")
	if err != nil {
		t.Fatal(err)
	}
	if len(programs) == 0 {
		t.Skip("this installation of Go has no test directory")
	}
	if *sample > 0 {
		programs = goroot.Sample(programs, *sample, uint64(*firstSeed))
	}
	var ran, ranInInit, refused int
	for _, program := range programs {
		name, source := program.Name, program.Source
		if program.Output == nil {
			source = failOnOutput(t, source)
		}
		count, err := &ran, runMain(t, source, "main")
		if isRefusal(err) {
			// Package-level variables may be written while init functions run, which they do in the compiler.
			count, err = &ranInInit, runMain(t, append(source, "\nvar finished = 0\nfunc init() { main(); finished++ }\nfunc Main() { _ = finished }\n"...), "Main")
		}
		trap, trapped := errors.AsType[*core.Trap](err)
		switch {
		case err == nil, trapped && trap.Message == exitedWell:
			*count++
		case isRefusal(err):
			t.Logf("%s is refused: %v", name, err)
			refused++
		default:
			t.Errorf("%s: %v", name, err)
		}
	}
	t.Logf("of %d programs, %d pass on both engines, %d pass as an init function, and %d are refused", len(programs), ran, ranInInit, refused)
	if len(programs) >= 50 && ran < len(programs)/10 {
		t.Errorf("only %d of %d programs run", ran, len(programs))
	}
}

// failOnOutput rewrites a program that passes by printing nothing, so that it panics where it
// would print or exit. The call stays behind a false condition, to keep its operands used.
// A program that gives the name panic another meaning is left alone.
func failOnOutput(t *testing.T, source []byte) []byte {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for n := range ast.Preorder(file) {
		if spec, ok := n.(*ast.ValueSpec); ok && spec.Names[0].Name == "panic" {
			return source
		}
	}
	var out bytes.Buffer
	copied := 0
	ast.Inspect(file, func(n ast.Node) bool {
		s, ok := n.(*ast.ExprStmt)
		if !ok {
			return true
		}
		message := failureOf(s.X)
		if message == "" {
			return true
		}
		from, to := fset.PositionFor(s.Pos(), false).Offset, fset.PositionFor(s.End(), false).Offset
		fmt.Fprintf(&out, "%sif 0 != 0 { %s } else ", source[copied:from], source[from:to])
		if call := s.X.(*ast.CallExpr); types.ExprString(call.Fun) == "os.Exit" {
			fmt.Fprintf(&out, "if 0 == (%s) { panic(%q) } else ", types.ExprString(call.Args[0]), exitedWell)
		}
		fmt.Fprintf(&out, "{ panic(%q) }", message)
		copied = to
		return false
	})
	return append(out.Bytes(), source[copied:]...)
}

// failureOf returns the message to panic with in place of a call that prints or exits, or "".
func failureOf(e ast.Expr) string {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return ""
	}
	callee := types.ExprString(call.Fun)
	if slices.Contains([]string{"print", "println", "os.Exit"}, callee) || strings.HasPrefix(callee, "fmt.Print") || strings.HasPrefix(callee, "log.") {
		return "it calls " + callee
	}
	return ""
}

func runMain(t *testing.T, source []byte, entry string) error {
	prog, err := gosrc.Compile("main.go", source, entry)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var exit error
	for _, engine := range engines {
		unit, err := jit.Compile(prog, entry, engine.options...)
		if err != nil {
			return fmt.Errorf("%s: %w", engine.name, err)
		}
		defer unit.Close()
		_, exit = unit.Call(ctx)
		if trap, ok := errors.AsType[*core.Trap](exit); exit != nil && (!ok || trap.Message != exitedWell) {
			return fmt.Errorf("%s: %w", engine.name, exit)
		}
	}
	return exit
}

// isRefusal reports whether err turns down valid Go for a stated reason. A type error, in Go or in Core, is no such reason.
func isRefusal(err error) bool {
	_, unsupported := errors.AsType[*gosrc.UnsupportedError](err)
	_, limit := errors.AsType[*core.LimitError](err)
	_, unbound := errors.AsType[*jit.ArgumentError](err) // An error type of the program's own needs jit.Type.
	return unsupported || limit || unbound || errors.Is(err, core.ErrConstantWrite)
}
