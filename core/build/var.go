package build

import "github.com/residua/residua/core"

// Var is a mutable variable of one function. It lives in no memory and costs
// nothing; for one that has an address, see Func.Scratch.
type Var struct {
	f  *Func
	id int32
}

type variable struct {
	name string
	typ  *core.Type
	home core.BlockID // where it was declared

	// What it holds at the current point of the block that last used it.
	block core.BlockID
	value core.Value
	write int // its index in that block's writes, or -1
}

// Var declares a variable of the type of its initial value. Where a goto skips
// the declaration, the variable starts as zero.
func (f *Func) Var(name string, initial Value) Var {
	if !f.owns(initial) {
		return Var{}
	}
	f.vars = append(f.vars, variable{name: name, typ: initial.Type(), home: f.current(), block: -1})
	x := Var{f, int32(len(f.vars) - 1)}
	f.Set(x, initial)
	return x
}

// Type returns the variable's type; that of the zero Var is core.Unit.
func (x Var) Type() *core.Type {
	if x.f == nil {
		return core.Unit
	}
	return x.f.vars[x.id].typ
}

func (f *Func) ownsVar(x Var) bool {
	if x.f != f {
		f.Errorf("the variable was not declared in this function")
	}
	return f.b.open()
}

// Get returns what a variable holds now.
func (f *Func) Get(x Var) Value {
	if !f.ownsVar(x) {
		return Value{}
	}
	v := &f.vars[x.id]
	if b := f.current(); v.block != b {
		v.block, v.value, v.write = b, f.read(b, x.id), -1
	}
	return Value{f, v.value}
}

// read returns a stand-in for what a variable holds on entry to b.
func (f *Func) read(b core.BlockID, variable int32) core.Value {
	v := f.fn.NewValue(f.vars[variable].typ)
	f.blocks[b].reads = append(f.blocks[b].reads, binding{variable, v})
	return v
}

// Set assigns to a variable.
func (f *Func) Set(x Var, value Value) {
	if !f.ownsVar(x) || !f.owns(value) {
		return
	}
	v, b := &f.vars[x.id], f.current()
	if !value.Type().Equal(v.typ) {
		f.Errorf("cannot assign %v to the variable %s of type %v", value.Type(), v.name, v.typ)
		return
	}
	state := &f.blocks[b]
	if v.block != b || v.write < 0 {
		v.block, v.write = b, len(state.writes)
		state.writes = append(state.writes, binding{variable: x.id})
	}
	v.value, state.writes[v.write].value = value.id, value.id
	f.name(value.id, v.name)
}
