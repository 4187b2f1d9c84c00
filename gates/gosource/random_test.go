//go:build amd64 || arm64

package gosource

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

var (
	functions = flag.Int("functions", 120, "how many random functions to compare with go build")
	firstSeed = flag.Int("seed", 0, "the seed of the first random function")
)

const (
	batchSize = 500
	header    = "package main\n\nimport (\n\"errors\"\n\"fmt\"\n\"math\"\n\"math/bits\"\n)\n\nvar _, _, _, _ = math.Abs, bits.Len, errors.New, fmt.Sprint\n\n"
)

// A call is the arguments of a random function, and afterwards its outcome, as testdata/random/main.go has them.
type call struct {
	Ints   []int64
	Bytes  []byte
	Floats []uint64
	Text   []byte
	X, Y   int64
	Result uint64
	Panic  string
}

func inputs() []call {
	bits := func(values ...float64) (list []uint64) {
		for _, f := range values {
			list = append(list, math.Float64bits(f))
		}
		return list
	}
	plain, odd := bits(1, -2.5, 3.25, 100, 0.1, 7, -8, 1e6), bits(math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, 1e19, 3e9, 5e-324, -0.5)
	return []call{
		{Ints: []int64{1, 2, 3, 4, 5, 6, 7, 8, 9}, Bytes: []byte("abcdefgh"), Floats: plain, Text: []byte("interpreter"), X: 3, Y: 5},
		{Ints: []int64{77, -3, 1 << 40, 19, -1000, 5, 123456789, 2}, Bytes: []byte{200, 1, 33, 255, 128, 7, 64, 9}, Floats: plain, Text: []byte("aé€\xff😀z"), X: 1234567, Y: -41},
		{Ints: []int64{math.MinInt64, -1, 0, math.MaxInt64, 1 << 31, -128, 65535, 0}, Bytes: make([]byte, 8), Floats: odd, Text: []byte("zebra"), X: math.MinInt64, Y: -1},
		{Ints: []int64{4, 0, 2, 1, 3, 0}, Bytes: []byte{1, 0, 2, 3, 4, 5, 6}, Floats: plain[:7], Text: []byte("ab"), X: 0, Y: 1},
	}
}

func (c call) run(t *testing.T, unit *jit.Unit) call {
	c.Ints, c.Bytes = slices.Clip(slices.Clone(c.Ints)), slices.Clip(slices.Clone(c.Bytes))
	floats := make([]float64, len(c.Floats))
	for i, bits := range c.Floats {
		floats[i] = math.Float64frombits(bits)
	}
	if results, err := unit.Call(t.Context(), c.Ints, c.Bytes, floats, string(c.Text), c.X, c.Y); err != nil {
		c.Panic = describeError(err)
	} else {
		c.Result = results[0].(uint64)
	}
	c.Floats = nil
	for _, f := range floats {
		c.Floats = append(c.Floats, math.Float64bits(f))
		if math.IsNaN(f) {
			c.Floats[len(c.Floats)-1] = 3 // as hashFloat has it
		}
	}
	return c
}

// outcomesInGo builds a batch of functions with the go command, and runs each on every input.
func outcomesInGo(t *testing.T, support []gosrc.File, names, sources []string) (outcomes []call) {
	program := bytes.NewBufferString(header)
	for i, source := range sources {
		fmt.Fprintf(program, "%sfunc init() { functions = append(functions, %s) }\n", source, names[i])
	}
	dir := t.TempDir()
	for name, text := range map[string][]byte{
		"go.mod": []byte("module random\ngo 1.26\n"), "functions.go": program.Bytes(),
		support[0].Name: support[0].Source, support[1].Name: support[1].Source, "main.go": readFile(t, "testdata/random/main.go"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	input, _ := json.Marshal(inputs())
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, append(os.Environ(), "GOWORK=off", "GOAMD64=v1"), bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go run: %v\n%s", err, &stderr)
	}
	for line := range bytes.Lines(output) {
		var c call
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		c.Panic = describePanic(c.Panic)
		outcomes = append(outcomes, c)
	}
	return outcomes
}

func TestRandomFunctionsAgreeWithGoBuild(t *testing.T) { compareRandomFunctions(t, false) }

func TestRandomFunctionsWithTheHeapAgreeWithGoBuild(t *testing.T) { compareRandomFunctions(t, true) }

func compareRandomFunctions(t *testing.T, heap bool) {
	needAMD64(t)
	var support []gosrc.File
	for _, name := range []string{"support.go", "heap.go"} {
		support = append(support, gosrc.File{Name: name, Source: readFile(t, "testdata/random/"+name)})
	}
	var calls, panics, failures, refused int
	for first, end := *firstSeed, *firstSeed+*functions; first < end; first += batchSize {
		var names, sources []string
		for seed := first; seed < min(first+batchSize, end); seed++ {
			names = append(names, fmt.Sprint("Seed", seed))
			sources = append(sources, generate(names[len(names)-1], uint64(seed), heap))
		}
		outcomes := outcomesInGo(t, support, names, sources)
		for i, want := range slices.Collect(slices.Chunk(outcomes, len(inputs()))) {
			err := compareRandom(t, support, names[i], sources[i], want)
			if refusal, ok := errors.AsType[*gosrc.UnsupportedError](err); ok && strings.Contains(refusal.Hint, "Go leaves open") {
				refused++
			} else if err != nil {
				text, _ := format.Source([]byte(header + sources[i]))
				t.Errorf("%s: %v\n%s", names[i], err, text[bytes.Index(text, []byte("func ")):])
				failures++
			}
		}
		calls, panics = calls+len(outcomes), panics+len(slices.DeleteFunc(outcomes, func(c call) bool { return c.Panic == "" }))
		t.Logf("%d functions, %d calls, %d of which panic; %d functions differ, and %d are refused as ambiguous",
			calls/len(inputs()), calls, panics, failures, refused)
	}
	if calls != *functions*len(inputs()) || refused > 1+*functions/500 || *functions >= 100 && (panics == 0 || panics > calls/2) {
		t.Errorf("%d calls, %d panics and %d refusals do not make a useful comparison", calls, panics, refused)
	}
}

func compareRandom(t *testing.T, support []gosrc.File, name, source string, want []call) error {
	prog, err := gosrc.CompileFiles(append(slices.Clip(support), gosrc.File{Name: "f.go", Source: []byte(header + source)}), name)
	if err != nil {
		return err
	}
	for _, engine := range slices.Backward(engines) {
		unit, err := jit.Compile(prog, name, engine.options...)
		if err != nil {
			return fmt.Errorf("%s: %w", engine.name, err)
		}
		defer unit.Close()
		for i, input := range inputs() {
			if got := input.run(t, unit); !reflect.DeepEqual(got, want[i]) {
				return fmt.Errorf("%s, input %d:\n got %+v\nwant %+v", engine.name, i, got, want[i])
			}
		}
	}
	return nil
}
