package cli

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/tools/internal/atomicfile"
	"github.com/residua/residua/tools/internal/generate"
)

func generateCommand() command {
	return command{
		name: "generate", operands: "ENTRY...", summary: "give functions of the package in this directory a JIT",
		details:  "Writes Go files that declare each entry again, with JIT after its name. Name all of a\npackage's entries in one run, and run it again whenever the source changes.",
		examples: []string{"generate VM.run", "generate -check VM.run Sum"},
		setup: func(flags *flag.FlagSet) action {
			check := flags.Bool("check", false, "write nothing, and fail if the generated files are stale")
			tags := flags.String("tags", "", "the build `tags` to compile for, separated by commas")
			return func(e *env, operands []string) error {
				if len(operands) == 0 {
					return errOperands
				}
				request := generate.Request{Dir: ".", Entries: operands, Tags: strings.FieldsFunc(*tags, func(r rune) bool { return r == ',' || r == ' ' })}
				return generateFiles(e, request, *check)
			}
		},
	}
}

func generateFiles(e *env, request generate.Request, check bool) error {
	out, err := generate.Run(e.ctx, request)
	if err != nil {
		return err
	}
	for _, note := range out.InGo {
		fmt.Fprintf(e.stderr, "%v: %s stays in Go: %s\n", note.Pos, note.Func, note.Reason)
	}
	changed := []string{}
	for _, name := range slices.Sorted(maps.Keys(out.Files)) {
		old, _ := os.ReadFile(name) // A file that cannot be read is stale.
		if strings.HasSuffix(name, ".go") {
			old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n"))
		}
		if bytes.Equal(old, out.Files[name]) {
			continue
		}
		changed = append(changed, name)
		if !check {
			if err := atomicfile.Write(name, out.Files[name]); err != nil {
				return err
			}
		}
	}
	if check && len(changed) > 0 {
		return fmt.Errorf("%s is stale: run residua generate %s", changed[0], strings.Join(request.Entries, " "))
	}
	return e.print(map[string][]string{"wrote": changed}, "")
}

// generatedRequest returns the request for those of a package's generated entries that are named, or for all if none is.
func generatedRequest(path string, names []string) (generate.Request, bool) {
	if strings.HasSuffix(path, ".go") {
		path = filepath.Dir(path)
	}
	request, ok := generate.Existing(path)
	for _, name := range names {
		ok = ok && slices.ContainsFunc(request.Entries, func(entry string) bool { return entry == name || strings.HasSuffix(entry, "."+name) })
	}
	return request, ok
}

// describeGenerated says what becomes of the functions that generated entries reach.
func describeGenerated(e *env, request generate.Request) error {
	out, err := generate.Run(e.ctx, request)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, name := range out.Compiled {
		fmt.Fprintf(&text, "compiled: %s\n", name)
	}
	type note struct {
		Func   string `json:"func"`
		Reason string `json:"reason"`
		place
	}
	list := func(verb string, notes []generate.Note) []note {
		listed := []note{}
		for _, n := range notes {
			fmt.Fprintf(&text, "%s: %s: %v\n", verb, n.Func, &core.CompileError{Pos: core.Position{File: n.Pos.File, Line: n.Pos.Line, Col: n.Pos.Col}, Msg: n.Reason})
			listed = append(listed, note{n.Func, n.Reason, placeOf(n.Pos)})
		}
		return listed
	}
	called, inGo := list("called", out.Called), list("stays in Go", out.InGo)
	return e.print(map[string]any{"problems": []problem{}, "compiled": out.Compiled, "called": called, "inGo": inGo}, text.String())
}
