package growth

import (
	"go/ast"
	"go/token"
)

// A binding is the estimate of a name. That of a package-level name is made when it is first needed.
type binding struct {
	estimate
	pending func() estimate
	read    bool // whether its text has been counted once
}

type shadow struct {
	name string
	was  *binding
}

// A function is a declaration or a literal.
type function struct {
	receiver *ast.FieldList
	typ      *ast.FuncType
	body     *ast.BlockStmt
}

func (e *estimator) bind(name string, b *binding) {
	e.shadowed = append(e.shadowed, shadow{name, e.names[name]})
	e.names[name] = b
}

// closeScope takes back the bindings made since e.shadowed had the given length.
func (e *estimator) closeScope(mark int) {
	for ; len(e.shadowed) > mark; e.shadowed = e.shadowed[:len(e.shadowed)-1] {
		last := e.shadowed[len(e.shadowed)-1]
		e.names[last.name] = last.was
	}
}

// force estimates a package-level name. Within its own declaration it is small.
func (e *estimator) force(b *binding) {
	pending := b.pending
	if pending == nil {
		return
	}
	b.pending = nil
	// The type parameters of the declaration that needs it are out of its scope.
	open, repeating := make([]shadow, len(e.shadowed)), e.repeating
	for i, s := range e.shadowed {
		open[i] = shadow{s.name, e.names[s.name]}
	}
	e.closeScope(0)
	b.estimate = pending()
	for _, s := range open {
		e.bind(s.name, s.was)
	}
	e.repeating = repeating
}

func (e *estimator) checkPackage(files []*ast.File) {
	var signatures, values []*binding
	for _, file := range files {
		for _, decl := range file.Decls {
			add := func(list *[]*binding, name string, pending func() estimate) {
				b := &binding{pending: pending}
				*list = append(*list, b)
				if e.names[name] == nil && name != "_" {
					e.names[name] = b
				}
			}
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				name := decl.Name.Name
				if decl.Recv != nil {
					name = "_"
				}
				add(&signatures, name, func() estimate { return e.signature(decl) })
				e.bodies = append(e.bodies, function{decl.Recv, decl.Type, decl.Body})
			case *ast.GenDecl:
				list := &values
				if decl.Tok == token.TYPE {
					list = &signatures
				}
				e.declarations(decl, func(name *ast.Ident, pending func() estimate) { add(list, name.Name, pending) })
			}
		}
	}
	for _, b := range append(signatures, values...) {
		e.force(b)
	}
	e.local = true
	for _, f := range e.bodies {
		e.function(f)
	}
}

// declarations gives each name in a declaration to declare, with the way to estimate it.
func (e *estimator) declarations(decl *ast.GenDecl, declare func(*ast.Ident, func() estimate)) {
	var last *ast.ValueSpec
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			declare(spec.Name, func() estimate { return e.typeSpec(spec) })
		case *ast.ValueSpec:
			if last == nil || spec.Values != nil || decl.Tok == token.VAR {
				last = spec
			}
			from := last
			for i, name := range spec.Names {
				declare(name, func() estimate {
					e.repeating = from != spec || i >= len(from.Values) && i > 0
					x := e.declared(from.Type, from.Values, i)
					e.repeating = false
					if decl.Tok == token.VAR {
						return variable(x)
					}
					return x
				})
			}
		}
	}
}

// declared estimates name i of a declaration.
func (e *estimator) declared(typ ast.Expr, values []ast.Expr, i int) (x estimate) {
	if len(values) > 0 {
		x = e.expr(values[min(i, len(values)-1)])
	}
	if typ != nil {
		t := e.expr(typ)
		x.spelling, x.height = t.spelling, max(x.height, t.height)
	}
	return x
}

// variable returns the estimate of a variable that holds x.
func variable(x estimate) estimate { return estimate{spelling: x.spelling, height: x.height} }

// bindLocal declares a local name. The type checker does not go back to its declaration.
func (e *estimator) bindLocal(name string, x estimate) {
	x.height = 0
	e.bind(name, &binding{estimate: x})
}

func (e *estimator) function(f function) {
	if f.body == nil {
		return
	}
	defer e.closeScope(len(e.shadowed))
	e.bindTypeParams(f.receiver, f.typ.TypeParams)
	var params []shadow
	for _, list := range []*ast.FieldList{f.receiver, f.typ.Params, f.typ.Results} {
		for _, field := range fieldsOf(list) {
			b := &binding{estimate: estimate{spelling: e.expr(field.Type).spelling}}
			for _, name := range field.Names {
				params = append(params, shadow{name.Name, b})
			}
		}
	}
	for _, p := range params {
		e.bind(p.name, p.was)
	}
	e.stmt(f.body)
}

// stmt walks a statement, or a clause of one.
func (e *estimator) stmt(s ast.Node) {
	switch s := s.(type) {
	case *ast.DeclStmt:
		e.localDecl(s.Decl.(*ast.GenDecl))
		return
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE {
			e.define(s.Lhs, s.Rhs)
			return
		}
	case *ast.RangeStmt:
		if s.Tok == token.DEFINE {
			defer e.closeScope(len(e.shadowed))
			e.define([]ast.Expr{s.Key, s.Value}, []ast.Expr{s.X})
			e.stmt(s.Body)
			return
		}
	case *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.CaseClause, *ast.CommClause:
		defer e.closeScope(len(e.shadowed))
	}
	ast.Inspect(s, func(n ast.Node) bool {
		if x, ok := n.(ast.Expr); ok {
			e.expr(x)
		} else if n != nil && n != s {
			e.stmt(n)
		}
		return n == s
	})
}

// localDecl declares names, each spec's together.
func (e *estimator) localDecl(decl *ast.GenDecl) {
	var waiting []shadow
	specs := decl.Specs
	e.declarations(decl, func(name *ast.Ident, pending func() estimate) {
		waiting = append(waiting, shadow{name.Name, &binding{estimate: pending()}})
		if spec, ok := specs[0].(*ast.ValueSpec); !ok || len(waiting) == len(spec.Names) {
			for _, w := range waiting {
				e.bindLocal(w.name, w.was.estimate)
			}
			waiting, specs = nil, specs[1:]
		}
	})
}

func (e *estimator) define(targets, values []ast.Expr) {
	estimates := e.list(values)
	for i, target := range targets {
		if name, ok := target.(*ast.Ident); ok {
			e.bindLocal(name.Name, variable(estimates[min(i, len(estimates)-1)]))
		}
	}
}
