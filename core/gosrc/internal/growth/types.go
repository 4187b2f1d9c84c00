package growth

import (
	"cmp"
	"go/ast"
)

func (e *estimator) chargeTypes(at ast.Node, n float64) {
	e.typeWork += n
	require(e.typeWork <= maxTypeWork, at, "terms in types, counting each use", maxTypeWork)
}

// chargeContents charges for the search for a type that holds itself, which
// visits each term and compares it with the declared types around it.
func (e *estimator) chargeContents(at ast.Node, t estimate) {
	e.chargeTypes(at, t.contents.total()*float64(1+t.nesting))
}

func fieldsOf(list *ast.FieldList) []*ast.Field {
	if list == nil {
		return nil
	}
	return list.List
}

// bindTypeParams declares the type parameters of a receiver and of a list. Both may be nil.
func (e *estimator) bindTypeParams(receiver, list *ast.FieldList) {
	count := 0
	declare := func(name *ast.Ident) {
		var one terms
		one[parameter(count)] = 1
		count++
		e.bind(name.Name, &binding{estimate: estimate{spelling: one, contents: one}})
	}
	for _, field := range fieldsOf(receiver) {
		isBase := true
		for n := range ast.Preorder(field.Type) {
			if name, ok := n.(*ast.Ident); ok {
				if !isBase {
					declare(name)
				}
				isBase = false
			}
		}
	}
	for _, field := range fieldsOf(list) {
		for _, name := range field.Names {
			declare(name)
		}
	}
	for _, field := range fieldsOf(list) {
		e.expr(field.Type)
	}
}

func (e *estimator) typeSpec(spec *ast.TypeSpec) estimate {
	defer e.closeScope(len(e.shadowed))
	name := estimate{spelling: terms{1}, contents: terms{1}}
	for i := range spec.TypeParams.NumFields() {
		name.spelling[parameter(i)] = 1
	}
	// Within its own declaration a type is only its name.
	if b := e.names[spec.Name.Name]; e.local || b == nil {
		e.bindLocal(spec.Name.Name, name)
	} else if b.height == 0 {
		b.estimate = name
	}
	e.bindTypeParams(nil, spec.TypeParams)
	t := e.expr(spec.Type)
	if !spec.Assign.IsValid() {
		t.spelling, t.nesting = name.spelling, t.nesting+1
	}
	e.chargeContents(spec, t)
	return t
}

// signature estimates a function by its largest result, and notes what a method does to its receiver's type.
func (e *estimator) signature(decl *ast.FuncDecl) (result estimate) {
	defer e.closeScope(len(e.shadowed))
	e.bindTypeParams(decl.Recv, decl.Type.TypeParams)
	for _, field := range fieldsOf(decl.Type.Results) {
		result = variable(either(result, e.expr(field.Type)))
	}
	for _, field := range fieldsOf(decl.Type.Params) {
		result = e.besides(result, field.Type)
	}
	if decl.Recv != nil {
		e.noteMember(decl.Name, result)
	}
	result.generic = decl.Type.TypeParams != nil
	return result
}

func (e *estimator) noteMember(name *ast.Ident, t estimate) {
	if factor := t.spelling.factor(); factor > 1 {
		e.members[name.Name] = max(e.members[name.Name], factor)
	}
}

// index estimates an element, or an instance of a generic type or function.
func (e *estimator) index(base ast.Expr, indexes []ast.Expr) estimate {
	x := e.inPlace(base)
	if x.contents.total() == 0 && !x.generic {
		return e.besides(variable(x), indexes...)
	}
	var spellings, contents []terms
	var nesting float32
	for _, arg := range e.list(indexes) {
		spelling := cmp.Or(arg.spelling, terms{1})
		spellings, contents = append(spellings, spelling), append(contents, arg.contents.atLeast(spelling))
		x.height, nesting = max(x.height, arg.height), max(nesting, arg.nesting)
	}
	if x.generic && x.spelling[parameter(len(indexes))] > 0 { // The rest of its type arguments are inferred.
		x.spelling[0] = float32(x.spelling.given(spellings).total())
		return x
	}
	x.spelling, x.generic = x.spelling.given(spellings), false
	x.contents, x.nesting = x.contents.given(contents).plus(x.spelling, 1), x.nesting+nesting
	e.chargeContents(base, x)
	return x
}

// typeLiteral estimates a type that is built of others.
func (e *estimator) typeLiteral(x ast.Expr) estimate {
	t := estimate{spelling: terms{1}, contents: terms{1}}
	add := func(part ast.Expr, times int, byValue bool) estimate {
		p := e.expr(part)
		t.spelling, t.height = t.spelling.plus(p.spelling, float32(times)), max(t.height, p.height)
		if byValue {
			t.contents, t.nesting = t.contents.plus(p.contents, float32(times)), max(t.nesting, p.nesting)
		}
		return p
	}
	addFields := func(list *ast.FieldList, byValue bool) {
		for _, field := range fieldsOf(list) {
			times := max(1, len(field.Names))
			p := add(field.Type, times, byValue)
			t.spelling[0] += float32(times)
			for _, name := range field.Names {
				e.noteMember(name, p)
			}
		}
	}
	switch x := x.(type) {
	case *ast.StarExpr:
		add(x.X, 1, false)
	case *ast.Ellipsis:
		add(x.Elt, 1, false)
	case *ast.ChanType:
		add(x.Value, 1, false)
	case *ast.MapType:
		add(x.Key, 1, false)
		add(x.Value, 1, false)
	case *ast.ArrayType:
		add(x.Elt, 1, x.Len != nil)
		t = e.besides(t, x.Len)
	case *ast.StructType:
		addFields(x.Fields, true)
	case *ast.InterfaceType:
		addFields(x.Methods, true)
	case *ast.FuncType:
		addFields(x.Params, false)
		addFields(x.Results, false)
	}
	return t
}
