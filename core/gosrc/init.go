package gosrc

import (
	"cmp"
	"go/types"
	"slices"
)

// runInits computes a variable that only init functions write. It runs just those
// that bear on it, so the others may do anything. When they turn out to read
// another such variable, it starts again with that one too.
func (c *frame) runInits(v *types.Var) {
	c.initializing = true
	defer func() { c.initializing = false }()
	declaration, _ := c.declaration(v)
	for vars := []*types.Var{v}; c.globals[v] == nil; vars = append(vars, c.alsoWanted) {
		c.alsoWanted = nil
		if refusal := attempt(func() { declaration.fill(c.initsFor(vars)) }); c.globals[v] == nil && c.alsoWanted == nil {
			panic(bailout{refusal})
		}
	}
}

// initsFor returns the init functions that write some variables, and all the variables that those write.
func (c *frame) initsFor(vars []*types.Var) ([]*types.Func, []*types.Var) {
	inits, chosen := c.user.InitFuncs(), map[*types.Func]bool{}
	writers, written := map[*types.Var][]*types.Func{}, map[*types.Func][]*types.Var{}
	for _, init := range inits {
		written[init] = c.analysis().WrittenBy(init)
		for _, v := range written[init] {
			writers[v] = append(writers[v], init)
		}
	}
	var all []*types.Var
	seen := map[*types.Var]bool{}
	for vars = slices.Clone(vars); len(vars) > 0; vars = vars[1:] {
		v := vars[0]
		if _, err := c.types.of(v.Type()); err != nil || seen[v] {
			continue // If it has no Core type, its use is refused.
		}
		seen[v], all = true, append(all, v)
		for _, init := range writers[v] {
			if !chosen[init] {
				chosen[init], vars = true, append(vars, written[init]...)
			}
		}
	}
	return slices.DeleteFunc(inits, func(init *types.Func) bool { return !chosen[init] }), all
}

// fill runs init functions with every call inlined, so that the variables can be local to one function.
func (c *frame) fill(inits []*types.Func, vars []*types.Var) {
	objects := c.compute(vars, func(filler *frame, places []operand) {
		filler.filling = map[*types.Var]operand{}
		for i, v := range vars {
			c.declaration(v)
			filler.filling[v] = places[i]
		}
		filler.initializeFilled()
		for _, init := range inits {
			filler.inline(c.declared(init, nil), nil, nil)
		}
	})
	for i, v := range vars {
		c.globals[v] = cmp.Or(c.globals[v], objects[i])
	}
}

func (c *frame) initializeFilled() {
	for _, initializer := range c.user.Info.InitOrder {
		var vars []*types.Var
		var places []operand
		for _, v := range initializer.Lhs {
			if place, ok := c.filling[v]; ok {
				vars, places = append(vars, v), append(places, place)
			}
		}
		if vars != nil {
			c.initialize(vars, places)
		}
	}
}
