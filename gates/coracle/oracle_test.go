//go:build cgo && linux

package coracle

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/gates/coracle/internal/dl"
	"github.com/residua/residua/gates/differential"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/machineir/support/cemit"
)

var (
	programs = flag.Uint64("programs", 30, "how many generated programs to run")
	rowLimit = flag.Int("rows", 2, "how many edge values to try for each op and kind")
)

// An oracle keeps its shared objects in a directory, each named by the SHA-256 of its source.
type oracle struct{ dir string }

func newOracle(t *testing.T) oracle {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("there is no C compiler")
	}
	return oracle{t.TempDir()}
}

func (o oracle) build(source []byte) (string, error) {
	path := filepath.Join(o.dir, seal.Of(source).String()+".so")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	cc := exec.Command("cc", "-O2", "-ffp-contract=off", "-shared", "-fPIC", "-o", path, "-x", "c", "-", "-lm")
	cc.Stdin = bytes.NewReader(source)
	if out, err := cc.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cc: %w\n%s", err, out)
	}
	return path, nil
}

// engines returns the engines of the differential gate, and C as the last.
func (o oracle) engines(src *core.Program) ([]differential.Engine, error) {
	engines, err := differential.Engines(src)
	if err != nil {
		return nil, err
	}
	p := lower.Program(src, []int{0}, lower.Options{})
	source, err := cemit.Source(p)
	if err != nil {
		return nil, err
	}
	path, err := o.build(source)
	if err != nil {
		return nil, err
	}
	run, err := dl.Open(path)
	data := p.Data.Load()
	return append(engines, differential.Engine{Name: "C", Run: func(c *differential.Call) error {
		words, context := make([]uint64, abi.EntryWords), make([]uint64, abi.Word(max(p.Transfer, len(c.Args), len(c.Results)))/8)
		copy(context[abi.Transfer/8:], c.Args[copy(words, c.Args):])
		context[abi.DataBase/8] = uint64(uintptr(unsafe.Pointer(&data[0])))
		defer runtime.KeepAlive(data)
		switch outcome := run(words, context); outcome {
		case cemit.Returned:
			for i := range c.Results {
				c.Results[i] = context[abi.Result(i)/8]
			}
			return nil
		case cemit.Overflowed:
			return &core.Trap{Code: op.StackOverflow}
		default:
			return differential.Trap(src, p, p.Traps[outcome-cemit.FirstTrap], context[abi.Transfer/8:], core.Pos(context[abi.TrapPC/8]))
		}
	}}), err
}

func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	o := newOracle(t)
	for n := range *programs {
		test := gen.Numbered(n, gen.All&^gen.Hosts)
		engines, err := o.engines(test.Program)
		if err == nil {
			err = differential.Compare(test, engines)
		}
		if err != nil {
			t.Fatalf("program %d: %v", n, err)
		}
	}
}

func TestMatrix(t *testing.T) {
	t.Parallel()
	o := newOracle(t)
	rows := differential.StatedRows()
	for each := range op.ScalarOps {
		rows = append(rows, differential.EdgeRows(each, *rowLimit)...)
	}
	for some := range slices.Chunk(rows, 100) {
		if err := differential.CheckRows(some, o.engines); err != nil {
			t.Error(err)
		}
	}
	scripts, err := differential.Scripts()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range scripts {
		checked, err := core.Check(s.Program)
		if err != nil {
			t.Fatal(err)
		}
		err = s.Check(o.engines)
		if needsGo := len(s.Program.Hosts) > 0 || checked.UsesHeap(0); needsGo != errors.Is(err, cemit.ErrUnsupported) || !needsGo && err != nil {
			t.Errorf("%s: %v", s.Name, err)
		}
	}
}

func TestEqualSourcesShareAFileAndOthersDoNot(t *testing.T) {
	o := newOracle(t)
	for _, source := range []string{"int a;", "int b;", "int a;"} {
		if _, err := o.build([]byte(source)); err != nil {
			t.Fatal(err)
		}
	}
	if files, _ := os.ReadDir(o.dir); len(files) != 2 {
		t.Errorf("three builds of two sources left %v", files)
	}
}
