// Package rule is an example of a compiler on Residua's builder: a language of
// conditions over the string, int and bool fields of a Go struct, such as
//
//	oneOf(Country, "DE", "FR") && (Amount*Count > 1000 || hasSuffix(Email, ".test"))
//
// It borrows Go's expression syntax, so go/parser is its front end.
package rule

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"reflect"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/x64native/jit"
)

// Rule is a compiled condition on events of type E. It is safe for concurrent use.
type Rule[E any] struct {
	unit  *jit.Unit
	match *jit.Func[E, bool]
}

var fieldTypes = map[reflect.Kind]*core.Type{reflect.String: core.String, reflect.Int: core.Int, reflect.Bool: core.Bool}

// Compile compiles a rule. Errors and traps give their position within source, under the given name.
func Compile[E any](name, source string, options ...jit.Option) (*Rule[E], error) {
	event := reflect.TypeFor[E]()
	if event.Kind() != reflect.Struct {
		return nil, fmt.Errorf("rule: %v is not a struct", event)
	}
	files := token.NewFileSet()
	tree, err := parser.ParseExprFrom(files, name, source, 0)
	if err != nil {
		return nil, err
	}

	b := build.New()
	c := compiler{b: b, f: b.Func("Match", core.Bool), files: files, fields: map[string]build.Value{}}
	for i := range event.NumField() {
		field := event.Field(i)
		t, ok := fieldTypes[field.Type.Kind()]
		if !ok {
			return nil, fmt.Errorf("rule: the field %s is not a string, int or bool", field.Name)
		}
		c.fields[field.Name] = c.f.Param(field.Name, t)
	}
	c.f.Return(c.typed(tree, core.Bool))
	prog, err := b.Program()
	if err != nil {
		return nil, err
	}

	unit, err := jit.Compile(prog, "Match", options...)
	if err != nil {
		return nil, err
	}
	match, err := jit.Bind[E, bool](unit)
	if err != nil {
		unit.Close()
		return nil, err
	}
	return &Rule[E]{unit, match}, nil
}

// Match evaluates the rule. Overflow and division by zero give a *core.Trap.
func (r *Rule[E]) Match(ctx context.Context, event E) (bool, error) { return r.match.Call(ctx, event) }

// Close frees the rule's code.
func (r *Rule[E]) Close() error { return r.unit.Close() }
