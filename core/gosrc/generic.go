package gosrc

import (
	"go/types"
	"slices"
)

// A typeEnv holds the type arguments of one instance of a generic function. The
// function is translated once for each, with every type made concrete.
type typeEnv struct {
	params   *types.TypeParamList
	args     []types.Type
	context  *types.Context
	concrete map[types.Type]types.Type
}

// subst replaces the type parameters in t. A nil env has none.
func (env *typeEnv) subst(t types.Type) types.Type {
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

func (env *typeEnv) rebuild(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if i := t.Index(); i >= 0 && i < env.params.Len() && env.params.At(i) == t {
			return env.args[i]
		}
	case *types.Pointer:
		return types.NewPointer(env.subst(t.Elem()))
	case *types.Slice:
		return types.NewSlice(env.subst(t.Elem()))
	case *types.Array:
		return types.NewArray(env.subst(t.Elem()), t.Len())
	case *types.Tuple:
		return types.NewTuple(env.vars(slices.Collect(t.Variables()))...)
	case *types.Signature:
		params, results := env.subst(t.Params()).(*types.Tuple), env.subst(t.Results()).(*types.Tuple)
		return types.NewSignatureType(nil, nil, nil, params, results, t.Variadic())
	case *types.Struct:
		return types.NewStruct(env.vars(slices.Collect(t.Fields())), nil)
	case *types.Named:
		return env.named(t)
	}
	return t
}

func (env *typeEnv) vars(list []*types.Var) []*types.Var {
	for i, v := range list {
		list[i] = types.NewField(v.Pos(), v.Pkg(), v.Name(), env.subst(v.Type()), v.Embedded())
	}
	return list
}

func (env *typeEnv) named(t *types.Named) types.Type {
	obj := t.Obj()
	switch {
	case t.TypeArgs().Len() > 0:
		instance, _ := types.Instantiate(env.context, t.Origin(), env.list(t.TypeArgs()), false) // Only validating can fail.
		return instance
	case obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope():
		// A type declared inside the function is a new one in each instance.
		local := types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name(), nil), nil, nil)
		env.concrete[t] = local
		local.SetUnderlying(env.subst(t.Underlying()).Underlying())
		return local
	}
	return t
}

func (env *typeEnv) list(list *types.TypeList) []types.Type {
	args := slices.Collect(list.Types())
	for i, t := range args {
		args[i] = env.subst(t)
	}
	return args
}
