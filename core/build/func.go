package build

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Func builds one function. Each call adds code at the current point, which
// starts at the entry. Code that cannot be reached is type-checked and dropped.
// A function without results returns when it runs off its end.
type Func struct {
	b     *Builder
	fn    *core.Func
	index int

	at     core.Position
	pos    core.Pos // of at, or 0 until something needs it
	caller core.Pos // see Inline

	block  core.BlockID   // the current one
	placed []core.BlockID // in the order started
	blocks []blockState
	vars   []variable
	loops  []Loop

	farUses []farUse

	values  []core.Value // the rest of a chunk that operand lists are cut from
	results []*core.Type // a buffer
}

// Value is an immutable value of one function. After an error, calls return the zero Value.
type Value struct {
	f  *Func
	id core.Value
}

// Type returns the value's type; that of the zero Value is core.Unit.
func (v Value) Type() *core.Type {
	if v.f == nil || v.f.b.finished {
		return core.Unit
	}
	return v.f.fn.Types[v.id]
}

// At sets the source position of the code that follows, which errors and traps
// report. The first one is also the function's own. An empty pos.Func means this function.
func (f *Func) At(pos core.Position) {
	pos.Caller = f.caller
	if pos.Func == "" {
		pos.Func = f.fn.Name
	}
	if pos != f.at {
		f.at, f.pos = pos, 0
	}
	if f.fn.Pos == 0 && !f.b.finished {
		f.fn.Pos = f.position()
	}
}

// Inline runs body, which builds the code of a call in its place. A trap in that
// code has the current position in its stack, below those that body gives to At.
func (f *Func) Inline(body func()) {
	if f.b.open() {
		at, pos, caller := f.at, f.position(), f.caller
		defer func() { f.at, f.pos, f.caller = at, pos, caller }()
		f.caller = pos
	}
	if body != nil {
		body()
	}
}

// Position returns what was last given to At.
func (f *Func) Position() core.Position { return f.at }

func (f *Func) position() core.Pos {
	if f.pos == 0 {
		f.pos = f.b.prog.Positions.Add(f.at)
	}
	return f.pos
}

// Errorf records an error of the caller's own at the current position, unless
// there is one already. It returns the zero Value, which may stand in for any other.
func (f *Func) Errorf(format string, args ...any) Value {
	f.b.fail(f.at, format, args...)
	return Value{}
}

// Param adds a parameter, which is usable throughout the function. Parameters
// may be added at any time before the first call of the function is built.
// No two may have the same name, unless it is empty or _.
func (f *Func) Param(name string, t *core.Type) Value {
	if name != "" && name != "_" && f.HasParam(name) {
		f.Errorf("%s has two parameters named %s", f.fn.Name, name)
	}
	if !f.b.open() || !f.haveTypes(t) {
		return Value{}
	}
	v := f.fn.NewValue(t)
	f.name(v, name)
	f.fn.Blocks[0].Params, f.fn.ParamNames = append(f.fn.Blocks[0].Params, v), append(f.fn.ParamNames, name)
	return Value{f, v}
}

// HasParam reports whether the function has a parameter of the given name.
func (f *Func) HasParam(name string) bool { return slices.Contains(f.fn.ParamNames, name) }

// NameResults names the function's results, so that a Go struct that lists them in another order is refused.
func (f *Func) NameResults(names ...string) {
	if f.b.open() {
		f.fn.ResultNames = slices.Clone(names)
	}
}

// Allow declares the function's effect row. Without it the row is inferred.
func (f *Func) Allow(effects op.Effects) {
	if f.b.open() {
		f.fn.Effects, f.fn.InferEffects = effects, false
	}
}

// Name gives a value that has no name one for reports, and returns the value.
func (f *Func) Name(name string, v Value) Value {
	if f.owns(v) {
		f.name(v.id, name)
	}
	return v
}

func (f *Func) name(v core.Value, name string) {
	if missing := int(v) + 1 - len(f.fn.Names); missing > 0 {
		f.fn.Names = append(f.fn.Names, make([]string, missing)...)
	}
	if f.fn.Names[v] == "" {
		f.fn.Names[v] = name
	}
}

func (f *Func) haveTypes(types ...*core.Type) bool {
	for _, t := range types {
		if t == nil || t.Kind().IsView() && t.Elem() == nil {
			f.Errorf("a type is nil")
		}
	}
	return f.b.err == nil
}

// owns reports whether building may go on with these values.
func (f *Func) owns(values ...Value) bool {
	for _, v := range values {
		if v.f == nil {
			f.Errorf("an operand is the zero Value")
		} else if v.f != f {
			f.Errorf("a value of %s is used in %s", v.f.fn.Name, f.fn.Name)
		} else {
			f.noteUse(v.id)
		}
	}
	return f.b.open()
}

// list returns room for n values.
func (f *Func) list(n int) []core.Value {
	if n == 0 {
		return nil
	}
	if n > len(f.values) {
		f.values = make([]core.Value, n+min(32+len(f.fn.Types), 4096))
	}
	list := f.values[:n:n]
	f.values = f.values[n:]
	return list
}

func (f *Func) operands(args []Value) []core.Value {
	list := f.list(len(args))
	for i, v := range args {
		list[i] = v.id
	}
	return list
}

// Emit adds any instruction, and returns its first result if it has one. The
// type of the result may be nil where the operands settle it.
func (f *Func) Emit(o op.Op, imm uint64, result *core.Type, args ...Value) Value {
	if results := f.emit(o, imm, result, args); len(results) > 0 {
		return Value{f, results[0]}
	}
	return Value{}
}

// Op adds an instruction that needs only its operands, such as op.AddChecked.
func (f *Func) Op(o op.Op, args ...Value) Value { return f.Emit(o, 0, nil, args...) }

// operandsPerSize is how many operands count as much as an instruction.
const operandsPerSize = 8

func (f *Func) emit(o op.Op, imm uint64, result *core.Type, args []Value) []core.Value {
	if !f.owns(args...) || result != nil && !f.haveTypes(result) || !f.b.grow(f.at, 1+len(args)/operandsPerSize) {
		return nil
	}
	in := core.Instr{Op: o, Pos: f.position(), Imm: imm, Args: f.operands(args)}
	var err error
	f.results, err = f.b.prog.Infer(f.results[:0], f.fn, &in, result)
	if err != nil {
		f.Errorf("%v", err)
		return nil
	}
	in.Results = f.list(len(f.results))
	for i, t := range f.results {
		in.Results[i] = f.fn.NewValue(t)
	}
	block := &f.fn.Blocks[f.current()]
	block.Instrs = append(block.Instrs, in)
	return in.Results
}

// Call calls a function of the same program and returns its results.
func (f *Func) Call(callee *Func, args ...Value) []Value {
	if !f.canCall(callee) {
		return make([]Value, 1)
	}
	return f.call(op.Call, callee.index, len(callee.fn.Results), args)
}

// CallHost calls a host function and returns its results.
func (f *Func) CallHost(host Host, args ...Value) []Value {
	if host.b != f.b {
		return []Value{f.Errorf("the host function was not declared in this program")}
	}
	return f.call(op.CallHost, host.index, len(f.b.prog.Hosts[host.index].Results), args)
}

func (f *Func) canCall(callee *Func) bool {
	if callee == nil || callee.b != f.b {
		f.Errorf("the callee is no function of this program")
		return false
	}
	return true
}

// call returns n values even after an error, so that callers may index them.
func (f *Func) call(o op.Op, index, n int, args []Value) []Value {
	results := make([]Value, n)
	for i, v := range f.emit(o, uint64(index), nil, args) {
		results[i] = Value{f, v}
	}
	return results
}

// Math calls the function of Go's math package with the given name, such as "Pow", on f64 operands.
func (f *Func) Math(name string, args ...Value) Value {
	m, ok := op.MathNamed(name)
	if !ok {
		return f.Errorf("math.%s is not among the built-in functions", name)
	}
	return f.Emit(op.CallMath, uint64(m), nil, args...)
}

// Fuel uses up units of fuel, and traps if there were fewer.
func (f *Func) Fuel(units uint64) { f.Emit(op.Fuel, units, nil) }

// SafePoint lets compiled code assume cond from here on. When cond is false the
// interpreter takes over, so the result is right either way.
func (f *Func) SafePoint(cond Value) { f.Op(op.SafePoint, cond) }
