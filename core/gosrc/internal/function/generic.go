package function

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/unseen"
)

// A TypeEnv holds the type arguments of one instance of a generic function. The
// function is translated once for each, with every type made concrete.
type TypeEnv struct {
	params   *types.TypeParamList
	args     []types.Type
	context  *types.Context
	concrete map[types.Type]types.Type
}

// Args returns the type arguments. A nil env has none.
func (env *TypeEnv) Args() []types.Type {
	if env == nil {
		return nil
	}
	return env.args
}

// Subst replaces the type parameters in t. A nil env has none.
func (env *TypeEnv) Subst(t types.Type) types.Type {
	if env == nil {
		return t
	}
	result := env.concrete[t]
	if result == nil {
		result = env.rebuild(t)
		env.concrete[t] = result
	}
	return result
}

func (env *TypeEnv) rebuild(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if i := t.Index(); i >= 0 && i < env.params.Len() && env.params.At(i) == t {
			return env.args[i]
		}
	case *types.Pointer:
		return types.NewPointer(env.Subst(t.Elem()))
	case *types.Slice:
		return types.NewSlice(env.Subst(t.Elem()))
	case *types.Array:
		return types.NewArray(env.Subst(t.Elem()), t.Len())
	case *types.Tuple:
		return types.NewTuple(env.vars(slices.Collect(t.Variables()))...)
	case *types.Signature:
		params, results := env.Subst(t.Params()).(*types.Tuple), env.Subst(t.Results()).(*types.Tuple)
		return types.NewSignatureType(nil, nil, nil, params, results, t.Variadic())
	case *types.Struct:
		tags := make([]string, t.NumFields())
		for i := range tags {
			tags[i] = t.Tag(i)
		}
		return types.NewStruct(env.vars(slices.Collect(t.Fields())), tags)
	case *types.Map:
		return types.NewMap(env.Subst(t.Key()), env.Subst(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), env.Subst(t.Elem()))
	case *types.Interface:
		if t.NumMethods() > 0 && !unseen.Is(t) {
			var methods []*types.Func
			for m := range t.Methods() {
				methods = append(methods, types.NewFunc(m.Pos(), m.Pkg(), m.Name(), env.rebuild(m.Type()).(*types.Signature)))
			}
			return types.NewInterfaceType(methods, nil).Complete()
		}
	case *types.Named:
		return env.named(t)
	}
	return t
}

func (env *TypeEnv) vars(list []*types.Var) []*types.Var {
	for i, v := range list {
		list[i] = types.NewField(v.Pos(), v.Pkg(), v.Name(), env.Subst(v.Type()), v.Embedded())
	}
	return list
}

func (env *TypeEnv) named(t *types.Named) types.Type {
	obj := t.Obj()
	switch {
	case t.TypeArgs().Len() > 0:
		instance, _ := types.Instantiate(env.context, t.Origin(), env.List(t.TypeArgs()), false) // Only validating can fail.
		return instance
	case obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() && obj.Parent() != nil:
		// A type declared inside the function is a new one in each instance.
		renewed := types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name(), nil), nil, nil)
		env.concrete[t] = renewed
		renewed.SetUnderlying(env.Subst(t.Underlying()).Underlying())
		return renewed
	}
	return t
}

// List replaces the type parameters in a list of type arguments.
func (env *TypeEnv) List(list *types.TypeList) []types.Type {
	args := slices.Collect(list.Types())
	for i, t := range args {
		args[i] = env.Subst(t)
	}
	return args
}
