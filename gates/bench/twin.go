package main

// A C twin is called through a generated driver,
//
//	uint64_t repeat(const uint64_t *words, int64_t n)
//
// which calls it n times and returns the bits of its result, so one crossing
// from Go serves a whole batch. The words are the arguments: two for a slice
// (address and length), one for an integer, and a double's bits for a float.

import (
	"embed"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/residua/residua/corpus/support/kernels"
)

//go:embed twins
var twins embed.FS

//go:embed twins/prelude.h
var prelude string

// twin returns the source of k in the language with the given file extension.
func twin(k kernels.Kernel, extension string) (string, error) {
	source, err := twins.ReadFile("twins/" + strings.TrimSuffix(k.File, ".go") + extension)
	return string(source), err
}

// A cTwin is a C function, with the Go signature that it answers to.
type cTwin struct {
	source, entry string
	signature     reflect.Type
}

func kernelTwin(k kernels.Kernel) (cTwin, error) {
	source, err := twin(k, ".c")
	return cTwin{source, k.Entry, reflect.TypeOf(k.Func)}, err
}

func gccEngine() engine {
	return engine{"gcc", func(k kernels.Kernel, args []any) (instance, error) {
		c, err := kernelTwin(k)
		if err != nil {
			return nil, err
		}
		return loadGCC(c, args)
	}}
}

// The volatile pointer keeps the C compiler from merging calls or hoisting work
// out of the loop.
const driverFormat = `
static double as_double(uint64_t bits) {
	return (union { uint64_t bits; double value; }){bits}.value;
}

__attribute__((visibility("default"))) uint64_t repeat(const uint64_t *words, int64_t n) {
	__typeof__(&%[1]s) volatile entry = %[1]s;
	uint64_t bits = 0;
	while (n-- > 0) {
		%[2]s;
	}
	return bits;
}
`

// driver returns the C source of repeat for c.
func (c cTwin) driver() string {
	var operands []string
	word := func(format string) { operands = append(operands, fmt.Sprintf(format, len(operands))) }
	for param := range c.signature.Ins() {
		switch param.Kind() {
		case reflect.Slice:
			word("(void *)(uintptr_t)words[%d]")
			word("words[%d]")
		case reflect.Float32, reflect.Float64:
			word("as_double(words[%d])")
		default:
			word("words[%d]")
		}
	}
	call := "entry(" + strings.Join(operands, ", ") + ")"
	if c.signature.NumOut() > 0 {
		call = "__auto_type result = " + call + "; __builtin_memcpy(&bits, &result, sizeof result)"
	}
	return fmt.Sprintf(driverFormat, c.entry, call)
}

// driverWords encodes args, asking place for the address of each slice's bytes.
func driverWords(args []any, place func([]byte) uint64) (words []uint64) {
	for _, arg := range args {
		switch v := reflect.ValueOf(arg); {
		case v.Kind() == reflect.Slice:
			words = append(words, place(memory(arg)), uint64(v.Len()))
		case v.CanFloat():
			words = append(words, math.Float64bits(v.Float()))
		default:
			words = append(words, v.Convert(reflect.TypeFor[uint64]()).Uint())
		}
	}
	return words
}

// driverResults decodes what the driver returned, on a little-endian host.
func driverResults(signature reflect.Type, bits uint64) (results []any) {
	for t := range signature.Outs() {
		cell := reflect.MakeSlice(reflect.SliceOf(t), 1, 1)
		copy(memory(cell.Interface()), memory(bits))
		results = append(results, cell.Index(0).Interface())
	}
	return results
}

// installed reports the first of the programs that is missing, as a skip.
func installed(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w: %s is not installed", errSkipped, program)
		}
	}
	return nil
}

// buildTwin compiles c, followed by the source extra, and hands the
// path of the temporary output to use.
func buildTwin[T any](c cTwin, extra string, use func(path string) (T, error), compiler string, flags ...string) (T, error) {
	var none T
	dir, err := os.MkdirTemp("", "residua-bench")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, c.entry)
	common := []string{"-O3", "-ffp-contract=off", "-fvisibility=hidden", "-o", path, "-x", "c", "-"}
	cmd := exec.Command(compiler, append(common, flags...)...)
	cmd.Stdin = strings.NewReader(prelude + c.source + extra)
	if output, err := cmd.CombinedOutput(); err != nil {
		return none, fmt.Errorf("%s: %w\n%s", compiler, err, output)
	}
	return use(path)
}
