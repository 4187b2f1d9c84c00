// Package definitional, for tests and benchmarks of the compiler, is CoreVM0's definitional
// interpreter, written in Core without mutable state, and the wrapper that specializes it to one
// program under the strict policy and binds every identity involved.
package definitional

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/corpus/corevm0"
)

//go:embed interpreter.core.tmpl
var source string

// The interpreter's entry takes the program's image and then the program's own arguments.
const (
	Entry          = "run"
	imageParameter = "program"
)

// Version returns the version of the interpreter's construction.
func Version() seal.Version { return seal.Version{1, 1, 0} }

// A Package is a verified CoreVM0 program with the interpreter for its arguments.
type Package struct {
	source    *core.Checked
	image     specialize.Value
	program   seal.Hash
	semantics seal.Hash
}

// Bind verifies a program and builds its package.
func Bind(p *corevm0.Program) (*Package, error) {
	if err := p.Verify(); err != nil {
		return nil, err
	}
	text, err := expand(p.Args)
	if err != nil {
		return nil, err
	}
	artifact, err := core.Parse("definitional.core", text)
	if err != nil {
		return nil, err
	}
	checked, err := core.Check(artifact)
	if err != nil {
		return nil, err
	}
	imageType, err := specialize.TypeOf(artifact, Entry, imageParameter)
	if err != nil {
		return nil, err
	}
	// The entry comes last, and is all that depends on the program.
	semantics := (&core.Program{Funcs: artifact.Funcs[:len(artifact.Funcs)-1]}).Hash()
	return &Package{checked, image(imageType, p), p.Hash(), semantics}, nil
}

// expand writes out the interpreter, whose tuples are too long to list by hand, with an entry for the arguments.
func expand(args []corevm0.Type) ([]byte, error) {
	list := func(n int, item func(i int) string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = item(i)
		}
		return strings.Join(items, ", ")
	}
	t, err := template.New("interpreter").Funcs(template.FuncMap{
		"repeat": func(item string, n int) string { return list(n, func(int) string { return item }) },
		"list": func(prefix string, n int) string {
			return list(n, func(i int) string { return prefix + strconv.Itoa(i) })
		},
		"search": search,
		"type":   func(t corevm0.Type) string { return [...]string{"bool", "i64", "f64", "span[const f64]"}[t] },
	}).Parse(source + `{{template "entry" .}}`)
	if err != nil {
		return nil, fmt.Errorf("definitional: %w", err)
	}
	var text strings.Builder
	err = t.Execute(&text, struct {
		Slots, Instrs int
		Args          []corevm0.Type
	}{max(corevm0.MaxStack, corevm0.MaxLocals, corevm0.MaxArgs), corevm0.MaxInstrs, args})
	return []byte(text.String()), err
}

// search returns a binary search, which goes to block atK if the variable is a K from 0 to n-1,
// and to block outside otherwise. The strict policy admits no switch.
func search(variable string, n int) string {
	var text strings.Builder
	var divide func(lo, hi int) (label string)
	divide = func(lo, hi int) string {
		switch {
		case hi-lo > 1:
			mid := (lo + hi) / 2
			below, above := divide(lo, mid), divide(mid, hi)
			fmt.Fprintf(&text, "\nsplit%d:\n\tbelow%[1]d = lt %s, %[1]d\n\tbranch below%[1]d, %[3]s, %s", mid, variable, below, above)
			return "split" + strconv.Itoa(mid)
		case lo < 0 || lo == n:
			return "outside"
		}
		return "at" + strconv.Itoa(lo)
	}
	root := divide(-1, n+1)
	return "\tjump " + root + text.String()
}

// image returns the full image of a program. Unused slots hold zeros and returns.
func image(t *core.Type, p *corevm0.Program) specialize.Value {
	number := func(n int) specialize.Value { return specialize.Scalar(core.I64, uint64(n)) }
	tuple := func(field int, element func(i int) specialize.Value) specialize.Value {
		elements := make([]specialize.Value, t.Field(field).Type.NumFields())
		for i := range elements {
			elements[i] = element(i)
		}
		return specialize.Aggregate(t.Field(field).Type, elements...)
	}
	types := func(field int, list []corevm0.Type) specialize.Value {
		return tuple(field, func(i int) specialize.Value {
			if i < len(list) {
				return number(int(list[i]))
			}
			return number(0)
		})
	}
	const codeField = 7
	instr := t.Field(codeField).Type.Field(0).Type
	code := tuple(codeField, func(i int) specialize.Value {
		in := corevm0.Instr{Op: corevm0.ReturnF64}
		if i < len(p.Code) {
			in = p.Code[i]
		}
		operand := specialize.Aggregate(core.Unit)
		if payload := instr.Field(int(in.Op)).Type; payload.Kind().IsScalar() {
			operand = specialize.Scalar(payload, uint64(in.Arg))
		}
		return specialize.Variant(instr, int(in.Op), operand)
	})
	version := tuple(0, func(i int) specialize.Value { return number(int(corevm0.Version()[i])) })
	return specialize.Aggregate(t, version, number(len(p.Args)), types(2, p.Args), number(len(p.Locals)), types(4, p.Locals),
		number(p.MaxStack), number(len(p.Code)), code)
}

// Source returns the interpreter, not yet specialized.
func (p *Package) Source() *core.Checked { return p.source }

// Image returns the program as the static value of the entry's parameter.
func (p *Package) Image() specialize.Value { return p.image }

// Request returns the one request that [Package.Specialize] accepts, but for its budget.
func (p *Package) Request() specialize.Request {
	return specialize.Request{
		Entries: []string{Entry},
		Static:  []specialize.Static{{Path: imageParameter, Value: p.image}},
		Policy:  specialize.Strict,
	}
}
