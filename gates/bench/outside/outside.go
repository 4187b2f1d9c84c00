// Package outside, for the benchmark, reads programs that we did not write from GOROOT and from public modules.
//
// Each is the portable Go of a package, with a short driver of ours (in _drivers) that calls it on the
// arguments. A driver does the same work each time that it is called.
package outside

import (
	"embed"
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
)

// Entry is the name of every driver's function.
const Entry = "Run"

//go:embed _drivers/*.go
var drivers embed.FS

// A Program is a driver and the packages that it runs.
type Program struct {
	Name string
	// HeldOut reports that the compiler is not tuned to the program, which so shows whether its gains carry over.
	HeldOut bool
	// ErrorType, if not nil, is an error type that the program declares, which jit.Type must bind.
	ErrorType *Type

	packages []string // the driver joins the first
	args     func(*Inputs) []any
}

// A Type is a name in a program, and a Go type of the same layout.
type Type struct {
	Name string
	Go   reflect.Type
}

func named[T error](name string) *Type { return &Type{name, reflect.TypeFor[T]()} }

// errorCode stands in for a type of an internal package.
type errorCode int

func (c errorCode) Error() string { return fmt.Sprint("error ", int(c)) }

// helpers are the internal packages that are bundled wherever they are imported.
var helpers = []string{"internal/byteorder", "crypto/internal/fips140deps/byteorder", "internal/goarch"}

// Args returns fresh arguments for the driver, with the same values on every call.
func (p Program) Args(in *Inputs) []any { return p.args(in.restarted()) }

// Sources returns one self-contained Go file for each program. It needs the go command, run within this module.
func Sources(programs []Program) (map[string][]byte, error) {
	args := append([]string{"list", "-find", "-f", "{{.ImportPath}}\t{{.Dir}}"}, helpers...)
	for _, p := range programs {
		args = append(args, p.packages...)
	}
	listing, err := goCommand("", args...)
	if err != nil {
		return nil, err
	}
	sources := map[string][]byte{}
	for _, p := range programs {
		dirs := map[string]string{}
		for line := range strings.SplitSeq(listing, "\n") {
			path, dir, _ := strings.Cut(line, "\t")
			if slices.Contains(p.packages, path) || slices.Contains(helpers, path) {
				dirs[path] = dir
			}
		}
		driver, err := drivers.ReadFile("_drivers/" + p.Name + ".go")
		if err != nil {
			return nil, err
		}
		sources[p.Name], err = bundle(dirs, p.packages[0], driver)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	return sources, nil
}

func goCommand(dir string, args ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(cmd.Environ(), "GOWORK=off"), &complaints
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}
