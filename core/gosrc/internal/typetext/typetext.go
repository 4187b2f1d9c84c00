// Package typetext writes concrete Go types in Go's syntax, so that identical types have one text.
package typetext

import (
	"fmt"
	"go/types"
	"iter"
	"strconv"
	"strings"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// Of returns the text of t, without aliases and names of parameters. name gives the text of
// each predeclared or defined type, and of each field and method.
func Of(t types.Type, name func(types.Object) string) string {
	list := func(ts iter.Seq[types.Type]) (texts []string) {
		for t := range ts {
			texts = append(texts, Of(t, name))
		}
		return texts
	}
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return name(types.Unsafe.Scope().Lookup("Pointer"))
		}
		text := types.Typ[types.Default(t).(*types.Basic).Kind()].Name()
		if obj := types.Universe.Lookup(text); obj != nil {
			return name(obj)
		}
		return text
	case *types.Pointer:
		return "*" + Of(t.Elem(), name)
	case *types.Slice:
		return "[]" + Of(t.Elem(), name)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), Of(t.Elem(), name))
	case *types.Map:
		return "map[" + Of(t.Key(), name) + "]" + Of(t.Elem(), name)
	case *types.Chan:
		format := [...]string{types.SendRecv: "chan %s", types.SendOnly: "chan<- %s", types.RecvOnly: "<-chan %s"}[t.Dir()]
		if _, nested := types.Unalias(t.Elem()).(*types.Chan); nested {
			format = strings.Replace(format, "%s", "(%s)", 1)
		}
		return fmt.Sprintf(format, Of(t.Elem(), name))
	case *types.Signature:
		return "func" + signature(t, name)
	case *types.Struct:
		return structure(t, name)
	case *types.Interface:
		var methods []string
		for m := range t.Methods() {
			methods = append(methods, name(m)+signature(m.Signature(), name))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	case *types.Named:
		if t.TypeArgs().Len() > 0 {
			return name(t.Obj()) + "[" + strings.Join(list(t.TypeArgs().Types()), ",") + "]"
		}
		return name(t.Obj())
	case *types.TypeParam:
		return name(t.Obj())
	}
	return t.String()
}

func signature(sig *types.Signature, name func(types.Object) string) string {
	list := func(vars *types.Tuple) (texts []string) {
		for v := range vars.Variables() {
			texts = append(texts, Of(v.Type(), name))
		}
		return texts
	}
	params, results := list(sig.Params()), list(sig.Results())
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func structure(t *types.Struct, name func(types.Object) string) string {
	fields := make([]string, t.NumFields())
	for i := range fields {
		f := t.Field(i)
		fields[i] = name(f) + " " + Of(f.Type(), name)
		if f.Embedded() {
			fields[i] = embedded(f.Type(), f.Name(), name)
		}
		if tag := t.Tag(i); tag != "" {
			fields[i] += " " + strconv.QuoteToASCII(tag)
		}
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

// embedded keeps the alias by which a type is embedded, since that is the name of the field.
func embedded(t types.Type, field string, name func(types.Object) string) string {
	switch t := t.(type) {
	case *types.Pointer:
		return "*" + embedded(t.Elem(), field, name)
	case *types.Basic:
		return field
	case *types.Alias:
		if t.Obj().Pkg() == nil {
			return field
		}
		if named := syntax.Named(t); t.TypeArgs().Len() == 0 && (named == nil || named.Obj().Name() != field) {
			return name(t.Obj())
		}
	}
	return Of(t, name)
}

// Names counts how often each name has been given out.
type Names map[string]int

// Unique returns a name as it is the first time, and then with #2, #3 and so on.
func (ns Names) Unique(name string) string {
	ns[name]++
	if n := ns[name]; n > 1 {
		return fmt.Sprintf("%s#%d", name, n)
	}
	return name
}
