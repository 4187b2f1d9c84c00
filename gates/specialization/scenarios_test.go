//go:build amd64 || arm64

package specialization

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/x64native/jit"
)

// A scenario is a Go function in testdata under comments such as
//
//	// static: code vm.table
//	// call: [[1, 2], {"table": [3]}, 7]
//	// lacks: switch data scratch loop call
//	// keeps: loop
//	// report: jump table: pc
//	// quiet: budget
//
// Each call lists every argument. The function is specialized to those that are
// static, with its directives and without, and must then do what it did before.
// The residual program of the first call is also held to lacks, keeps and report,
// and its report must have none of the words of quiet.
var scenarioPattern = regexp.MustCompile(`(?m)((?:^//.*\n)*^// static:.*\n(?:^//.*\n)*)func (\w+)\(`)

type scenario struct {
	entry string
	notes map[string][]string
}

func (s scenario) words(key string) []string { return strings.Fields(strings.Join(s.notes[key], " ")) }

func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.go")
	if len(files) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		source := strings.ReplaceAll(string(text), "\r\n", "\n")
		for _, match := range scenarioPattern.FindAllStringSubmatch(source, -1) {
			s := scenario{match[2], map[string][]string{}}
			for line := range strings.Lines(match[1]) {
				key, value, _ := strings.Cut(strings.TrimPrefix(line, "// "), ":")
				s.notes[key] = append(s.notes[key], strings.TrimSpace(value))
			}
			t.Run(s.entry, func(t *testing.T) { s.run(t, file, source) })
			t.Run(s.entry+"/inferred", func(t *testing.T) { s.run(t, file, strings.ReplaceAll(source, "//residua:key", "//")) })
		}
	}
}

func (s scenario) run(t *testing.T, file, source string) {
	p, err := gosrc.Compile(filepath.Base(file), []byte(source), s.entry)
	if err != nil {
		t.Fatal(err)
	}
	f := p.Funcs[p.Func(s.entry)]
	for i, call := range s.notes["call"] {
		want, _ := s.observe(t, p, arguments(t, f, call), nil, jit.Interpret())
		for _, engine := range [][]jit.Option{{jit.Interpret()}, nil} {
			got, stages := s.observe(t, p, arguments(t, f, call), s.words("static"), engine...)
			if got != want {
				t.Fatalf("call %s:\n got %s\nwant %s\n%v", call, got, want, stages.Core)
			} else if i == 0 && engine == nil {
				s.checkShape(t, stages)
			}
		}
	}
}

func arguments(t *testing.T, f *core.Func, call string) (args []reflect.Value) {
	var texts []json.RawMessage
	if err := json.Unmarshal([]byte(call), &texts); err != nil || len(texts) != len(f.Params()) {
		t.Fatalf("call %s: %d arguments, error %v", call, len(texts), err)
	}
	for i, v := range f.Params() {
		goType, err := jit.GoType(f.Types[v])
		if err != nil {
			t.Fatal(err)
		}
		arg := reflect.New(goType)
		if err := json.Unmarshal(texts[i], arg.Interface()); err != nil {
			t.Fatal(err)
		}
		args = append(args, arg.Elem())
	}
	return args
}

// observe describes two calls in a row: their results, traps, host calls and writes to what is not static.
func (s scenario) observe(t *testing.T, p *core.Program, args []reflect.Value, statics []string, options ...jit.Option) (string, *jit.Stages) {
	var log strings.Builder
	stages, names := new(jit.Stages), p.Funcs[p.Func(s.entry)].ParamNames
	if len(p.Hosts) > 0 {
		options = append(options, jit.Grant("host", func(x int) int { fmt.Fprint(&log, "host ", x, "; "); return x + 1 }))
	}
	for _, path := range statics {
		steps := strings.Split(path, ".")
		value := args[slices.Index(names, steps[0])]
		for _, step := range steps[1:] {
			value = reflect.Indirect(value).FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, step) })
		}
		options = append(options, jit.Static(path, value.Interface()))
	}
	unit, err := jit.Compile(p, s.entry, append(options, jit.Trace(stages))...)
	if err != nil {
		t.Fatal(err)
	}
	defer unit.Close()
	for range 2 {
		var passed, shown []any
		for i, arg := range args {
			if !slices.Contains(s.words("static"), names[i]) {
				shown = append(shown, clone(t, arg))
				passed = append(passed, shown[len(shown)-1])
			} else if statics == nil {
				passed = append(passed, clone(t, arg))
			}
		}
		results, err := unit.Call(context.Background(), passed...)
		if trap, ok := errors.AsType[*core.Trap](err); ok {
			fmt.Fprint(&log, trap, trap.Stack)
		} else if err != nil {
			t.Fatal(err)
		}
		if err := json.NewEncoder(&log).Encode([]any{results, shown}); err != nil {
			t.Fatal(err)
		}
	}
	return log.String(), stages
}

func clone(t *testing.T, v reflect.Value) any {
	text, err := json.Marshal(v.Interface())
	copied := reflect.New(v.Type())
	if err := errors.Join(err, json.Unmarshal(text, copied.Interface())); err != nil {
		t.Fatal(err)
	}
	return copied.Elem().Interface()
}

func (s scenario) checkShape(t *testing.T, stages *jit.Stages) {
	if stages.Core == nil {
		t.Skip("there is no native engine to trace")
	}
	has := features(stages.Core)
	for _, feature := range s.words("lacks") {
		if has[feature] {
			t.Errorf("a %s remains", feature)
		}
	}
	for _, feature := range s.words("keeps") {
		if !has[feature] {
			t.Errorf("no %s remains", feature)
		}
	}
	for _, line := range s.notes["report"] {
		if !strings.Contains(stages.Specialization.String(), line) {
			t.Errorf("the report lacks %q", line)
		}
	}
	for _, word := range s.words("quiet") {
		if strings.Contains(stages.Specialization.String(), word) {
			t.Errorf("the report says %q", word)
		}
	}
	if t.Failed() {
		t.Logf("%v%v", stages.Specialization, stages.Core)
	}
}

// features returns the names of the ops and transfers in a program, with "loop" if it has a cycle of blocks.
func features(p *core.Program) map[string]bool {
	has := map[string]bool{}
	for _, f := range p.Funcs {
		var flow graph.Graph[core.BlockID]
		f.Flow(&flow)
		has["loop"] = has["loop"] || len(flow.Loops()) > 0 || flow.Irreducible()
		for _, b := range f.Blocks {
			has[b.End.Kind.String()] = true
			for _, in := range b.Instrs {
				has[in.Op.String()] = true
			}
		}
	}
	return has
}
