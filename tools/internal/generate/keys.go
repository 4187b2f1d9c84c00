package generate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core/gosrc/support/whole"
	"github.com/residua/residua/x64native/generated"
)

// A key is a variable, or a path of fields from one.
type key struct {
	text     string // as the user wrote it
	root     *types.Var
	path     string   // with every embedded field spelt out, as in ".frame.pc"
	pointers []string // the beginnings of the path that must not be nil
	typ      types.Type
	convert  string // the function of package generated that makes a key of it
	slot     string // where that goes in a Key
}

// resolveKeys gives the names in a loop's directives the meaning that they have at the start of its body.
func (w *printer) resolveKeys(body *ast.BlockStmt, directives []whole.Key) (keys []key, err error) {
	views, integers := 0, 0
	for _, d := range directives {
		for _, text := range d.Paths {
			k, err := w.resolveKey(body, text)
			if err != nil {
				return nil, errorAt(w.fset.Position(d.Pos), "the key %s %v", text, err)
			}
			if k.convert == "Integer" || k.convert == "Bool" {
				k.slot, integers = fmt.Sprintf("Integers[%d]", integers), integers+1
			} else {
				k.slot, views = fmt.Sprintf("Code[%d]", views), views+1
			}
			if views > generated.MaxViews || integers > generated.MaxIntegers {
				return nil, errorAt(w.fset.Position(d.Pos), "a loop may have as keys at most %d slices, strings and pointers, and %d integers and bools",
					generated.MaxViews, generated.MaxIntegers)
			}
			keys = append(keys, k)
		}
	}
	return keys, nil
}

func (w *printer) resolveKey(body *ast.BlockStmt, text string) (key, error) {
	names := strings.Split(text, ".")
	_, obj := w.pkg.Types.Scope().Innermost(body.Lbrace).LookupParent(names[0], body.Lbrace)
	root, ok := obj.(*types.Var)
	if !ok {
		return key{}, errors.New("does not begin with a variable that is in scope at the head of the loop")
	}
	k := key{text: text, root: root, typ: root.Type()}
	for _, name := range names[1:] {
		field, steps, _ := types.LookupFieldOrMethod(k.typ, true, w.pkg.Types, name)
		if _, ok := field.(*types.Var); !ok {
			return key{}, fmt.Errorf("names no field: %s has no %s", w.typ(k.typ), name)
		}
		for _, i := range steps {
			if pointer, ok := k.typ.Underlying().(*types.Pointer); ok {
				k.pointers, k.typ = append(k.pointers, k.path), pointer.Elem()
			}
			f := k.typ.Underlying().(*types.Struct).Field(i)
			k.path, k.typ = k.path+"."+f.Name(), f.Type()
		}
	}
	k.convert = converterOf(k.typ)
	if k.convert == "" {
		return key{}, fmt.Errorf("is a %s, and not an integer, bool, slice, string or pointer", w.typ(k.typ))
	}
	return k, nil
}

func converterOf(t types.Type) string {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return "Slice"
	case *types.Pointer:
		return "Pointer"
	case *types.Basic:
		switch info := t.Info(); {
		case info&types.IsInteger != 0:
			return "Integer"
		case info&types.IsBoolean != 0:
			return "Bool"
		case info&types.IsString != 0:
			return "String"
		}
	}
	return ""
}

// read returns the expression for a key as a Key holds it.
func (l *loop) read(k key, variable func(*types.Var) string) string {
	return fmt.Sprintf("%s.%s(%s%s)", l.runtime(), k.convert, variable(k.root), k.path)
}

// nilTests returns the conditions under which some keys can be read.
func nilTests(keys []key, variable func(*types.Var) string) (tests []string) {
	for _, k := range keys {
		for _, path := range k.pointers {
			if test := variable(k.root) + path + " != nil"; !slices.Contains(tests, test) {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// readKeys returns code that fills in a Key and then does something more, unless a nil pointer is in the way.
func (l *loop) readKeys(target string, variable func(*types.Var) string, then string) string {
	code, tests := "", nilTests(l.keys, variable)
	for _, k := range l.keys {
		code += fmt.Sprintf("%s.%s = %s\n", target, k.slot, l.read(k, variable))
	}
	if len(tests) == 0 {
		return code + then
	}
	return "if " + strings.Join(tests, " && ") + " {\n" + code + then + "}\n"
}

// mayEnter returns a quick test, by the first key of each sort, that fails at most of the positions that have no region.
func (l *loop) mayEnter() string {
	first := map[string]string{"Code[0]": l.runtime() + ".View{}", "Integers[0]": "0"}
	for _, k := range l.keys {
		first[k.slot] = l.read(k, (*types.Var).Name)
	}
	call := fmt.Sprintf("%s.MayEnter(%s, %s)", l.name, first["Code[0]"], first["Integers[0]"])
	return strings.Join(append(nilTests(l.keys, (*types.Var).Name), call), " && ")
}

// guestKey returns the key by which the entry tells, at its start, a guest that had better run in the original. It reports false if no parameter leads to it.
// The key may yet change before the loop, which at worst costs that run its JIT.
func (l *loop) guestKey() (k key, known bool) {
	i := slices.IndexFunc(l.keys, func(k key) bool { return k.slot == "Code[0]" })
	if _, params := l.entry.params(); i < 0 || len(l.entry.loops) > 1 || !slices.Contains(params, l.keys[i].root) {
		return key{}, false
	}
	return l.keys[i], true
}

// guestReader returns the function that reads that key from its parameter. The entry may not yet hold the lock that guards
// the key, so another goroutine may be writing it. Any value will do, but each pointer must be loaded only once.
func (l *loop) guestReader(k key) string {
	const prefix = "residuaPath"
	code := fmt.Sprintf("//go:norace\nfunc %sGuest(%s0 %s) (_ %s.View) {\n", l.name, prefix, l.typ(k.root.Type()), l.runtime())
	passed := ""
	for i, path := range k.pointers {
		code += fmt.Sprintf("%s%d := %[1]s%[3]d%s\nif %[1]s%[2]d == nil {\nreturn\n}\n", prefix, i+1, i, path[len(passed):])
		passed = path
	}
	return code + fmt.Sprintf("return %s.%s(%s%d%s)\n}\n\n", l.runtime(), k.convert, prefix, len(k.pointers), k.path[len(passed):])
}
