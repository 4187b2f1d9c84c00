package trace

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/library"
)

// The limits on the Core that one trace follows.
const (
	stepsPerOp = 14
	maxDepth   = 40
)

// A tracer follows Core, with each value as its leaves.
type tracer struct {
	memory
	steps   int
	frames  [][][]value // the values of each function that is being followed; they are kept for reuse
	depth   int
	runs    []nestedRun // from the outermost
	inlined int         // the iterations of all those so far
}

// call follows a function of the library, and returns the leaves of each result.
func (t *tracer) call(fn int, args [][]value) [][]value {
	if keys, isStep := t.source.Loops[fn]; isStep {
		t.beginNested(keys, args[0][0])
	}
	return t.follow(fn, args)
}

func (t *tracer) follow(fn int, args [][]value) [][]value {
	f, err := t.source.Func(fn)
	if err != nil {
		t.refuse(err.Error())
	}
	if t.depth == maxDepth {
		t.refuse("its calls nest deeply")
	}
	if t.depth == len(t.frames) {
		t.frames = append(t.frames, nil)
	}
	frame := slices.Grow(t.frames[t.depth][:0], len(f.Types))[:len(f.Types)]
	t.frames[t.depth] = frame
	t.depth++
	defer func() { t.depth-- }()

	for block := &f.Blocks[0]; ; {
		for i, v := range block.Params {
			frame[v] = args[i]
		}
		t.steps += 1 + len(block.Instrs)
		if t.steps > stepsPerOp*t.limit {
			t.refuse("it is too long")
		}
		for i := range block.Instrs {
			in := &block.Instrs[i]
			t.pos = in.Pos
			for j, leaves := range t.instr(f, in, t.operands(frame, in.Args)) {
				frame[in.Results[j]] = leaves
			}
		}
		end := &block.End
		t.pos = end.Pos
		switch end.Kind {
		case core.Return:
			return t.operands(frame, end.Args)
		case core.TailCall:
			return t.call(end.Callee, t.operands(frame, end.Args))
		}
		var edge *core.Edge
		if end.Kind == core.Branch {
			edge = t.selectCounter(f, frame, end)
		}
		if edge == nil {
			edge = t.choose(end, t.operands(frame, end.Args))
		}
		block, args = &f.Blocks[edge.To], t.operands(frame, edge.Args)
	}
}

func (t *tracer) operands(frame [][]value, list []core.Value) [][]value {
	args := t.room.lists.Room(len(list))
	for _, v := range list {
		args = append(args, frame[v])
	}
	return args
}

// flatten returns the leaves of some values.
func (t *tracer) flatten(values [][]value) []value {
	if len(values) == 1 {
		return slices.Clip(values[0])
	}
	leaves := t.room.leaves.Room(len(values))
	for _, v := range values {
		leaves = append(leaves, v...)
	}
	return leaves
}

// choose returns the edge that a block takes in this run.
func (t *tracer) choose(end *core.End, args [][]value) *core.Edge {
	switch end.Kind {
	case core.Jump:
	case core.Branch:
		return &end.Edges[1-t.decide(args[0][0]).Bits]
	case core.Switch:
		// Tests for the cases one by one would tell too little, and a decision on any value too much.
		x := args[0][0]
		listed := t.boolean(false)
		for _, c := range end.Cases {
			if t.isConstant(x) || len(end.Cases) > maxUnrolled {
				break
			}
			listed = t.binary(op.Or, listed, t.test(op.Eq, x, t.constant(x.typ, Words{Bits: c})))
		}
		if !t.isConstant(listed) && !t.holds(listed) {
			return &end.Edges[len(end.Cases)]
		}
		if i := slices.Index(end.Cases, t.decide(x).Bits); i >= 0 {
			return &end.Edges[i]
		}
		return &end.Edges[len(end.Cases)]
	default:
		if strings.HasPrefix(end.Format, library.Omitted) {
			t.refuse(end.Format)
		}
		t.refuse("it panics")
	}
	return &end.Edges[0]
}

func (t *tracer) instr(f *core.Func, in *core.Instr, args [][]value) [][]value {
	var result *core.Type
	if len(in.Results) > 0 {
		result = f.Types[in.Results[0]]
	}
	switch in.Op {
	case op.Call:
		return t.call(int(in.Imm), args)
	case op.CallHost:
		return t.callHost(int(in.Imm), args)
	case op.Fuel, op.SafePoint, op.Prefetch:
	case op.Store:
		t.store(t.place(args[:len(args)-1]), args[len(args)-1])
	case op.StoreLE, op.StoreBE:
		t.storeBytes(in.Op, args[0][0], args[1][0], args[2][0])
	case op.Clear:
		t.clear(args[0][0])
	case op.Extract:
		from, first := f.Types[in.Args[0]], 0
		for i := range int(in.Imm) {
			first += len(t.leaves(from.Field(i).Type))
		}
		return t.room.lists.Of(args[0][first:][:len(t.leaves(result))])
	default:
		return t.room.lists.Of(t.aggregate(in, result, args))
	}
	return nil
}

// place returns the address that a ref, or a view and an index, name.
func (t *tracer) place(args [][]value) value {
	if len(args) == 1 {
		return args[0][0]
	}
	return t.index(args[0][0], args[1][0])
}

// aggregate follows an instruction that has one result, of any type.
func (t *tracer) aggregate(in *core.Instr, result *core.Type, args [][]value) []value {
	switch in.Op {
	case op.Zero:
		return t.zero(result)
	case op.Make:
		t.leaves(result)
		return t.flatten(args)
	case op.Select:
		if cond := args[0][0]; t.isConstant(cond) || !result.Kind().IsScalar() {
			return args[2-t.decide(cond).Bits]
		}
	case op.Load:
		return t.load(t.place(args))
	case op.Extern:
		return t.extern(int(in.Imm))
	case op.Box:
		return []value{t.box(t.declared(in.Imm), args[0])}
	case op.Unbox:
		if !t.is(args[0][0], t.declared(in.Imm)) {
			t.refuse("it panics")
		}
		return t.unbox(args[0][0], t.declared(in.Imm))
	case op.Inject, op.Payload:
		t.refuse("it uses a sum")
	}
	return t.room.leaves.Of(t.leaf(in, result, t.flatten(args)))
}

// leaf follows an instruction whose operands and result are leaves.
func (t *tracer) leaf(in *core.Instr, result *core.Type, args []value) value {
	switch in.Op {
	case op.Const:
		return t.constant(result, Words{Bits: in.Imm})
	case op.Data:
		x := t.constant(result, t.source.constant(in.Imm, result))
		x.promise = immutable
		return x
	case op.Scratch, op.New:
		if result.Elem().Size() > maxDryBytes {
			t.refuse("it makes a large object")
		}
		return t.emit(Op{Op: op.New, Type: result})
	case op.Alloc:
		return t.alloc(result, args[0], args[1])
	case op.Grow:
		return t.grow(args[0], args[1])
	case op.Len, op.Cap:
		return t.length(in.Op, args[0])
	case op.IsNil:
		return t.isNil(args[0])
	case op.Field:
		return t.field(args[0], int(in.Imm))
	case op.Index:
		return t.index(args[0], args[1])
	case op.Reslice:
		return t.reslice(args[0], args[1:]...)
	case op.View:
		return t.view(args[0], result)
	case op.Copy:
		return t.copy(args[0], args[1])
	case op.LoadLE, op.LoadBE:
		return t.loadBytes(in.Op, result, args[0], args[1])
	case op.Is:
		return t.boolean(t.is(args[0], t.declared(in.Imm)))
	case op.Assert:
		return t.assert(args[0], result)
	case op.EqualAny:
		return t.equalAny(args[0], args[1])
	case op.AtomicLoad:
		// Only a flag that is down can be read without ordering the loads around it.
		x := t.access(Op{Op: op.AtomicLoad, Type: result}, args[0])
		if !t.holds(t.isZero(x)) {
			t.refuse("an atomic variable is set")
		}
		return t.constant(result, Words{})
	case op.Equal, op.Compare, op.Concat:
		if slices.ContainsFunc(args, func(x value) bool { return x.typ.Kind() != op.String }) {
			t.refuse("it reads a run of bytes")
		}
	case op.Select, op.Same, op.CallMath, op.Div, op.Rem, op.ShlGo, op.ShrGo:
	default:
		if !in.Op.IsScalar() && !in.Op.IsWide() || in.Op.Faults(args[0].typ.Kind()) != 0 {
			t.refuse("it uses " + in.Op.String())
		}
	}
	return t.compute(Op{Op: in.Op, Type: result, Imm: in.Imm}, args...)
}

func (t *tracer) isZero(x value) value {
	if x.typ.HasPointers() {
		return t.isNil(x)
	}
	return t.test(op.Eq, x, t.constant(x.typ, Words{}))
}

// declared returns one of the library's concrete types.
func (t *tracer) declared(index uint64) *Concrete {
	declared := &t.source.Program.Concretes[index]
	c := t.source.concrete(declared.Name, declared.In)
	if c == nil {
		t.refuse("an interface holds " + declared.Name)
	}
	return c
}

func (t *tracer) assert(x value, to *core.Type) value {
	from := t.decideType(x)
	if from == nil {
		return t.constant(to, Words{})
	}
	if t.source.interfaceType(to) == nil {
		t.refuse("it converts to " + to.Name())
	}
	if c := t.source.concrete(from.Name, to); c != nil {
		return t.box(c, t.unbox(x, from))
	}
	return t.constant(to, Words{})
}

func (t *tracer) extern(index int) []value {
	extern := &t.source.Program.Externs[index]
	at := t.source.Bindings.Externs[extern.Name].Addr().UnsafePointer()
	values := t.zero(extern.Type)
	for i, leaf := range t.leaves(extern.Type) {
		values[i].Words = Read(leaf.Type, unsafe.Add(at, leaf.Offset))
	}
	if extern.Type.Kind() == op.Ref {
		values[0].derivation = new(derivation)
	}
	if slices.Contains(t.source.ConstExterns, index) {
		values[0].promise, values[0].whole = extern.Name, true
	}
	return values
}

// callHost follows a call that leaves the library, or that turns out not to.
func (t *tracer) callHost(index int, args [][]value) [][]value {
	host := &t.source.Program.Hosts[index]
	switch host.Kind {
	case core.Method:
		if result, ok := t.reflectOn(host, args); ok {
			return [][]value{{result}}
		}
		c := t.decideType(args[0][0])
		if c == nil {
			t.refuse("it panics")
		}
		fn, ok := t.source.Methods[c.Name][host.Name]
		if !ok {
			t.refuse("it calls the method " + host.Name + " of " + c.Name)
		}
		return t.call(fn, append([][]value{t.unbox(args[0][0], c)}, args[1:]...))
	case core.Apply:
		return t.apply(args[0][0], args[1:])
	}
	if fn, ok := t.source.Bodies[index]; ok {
		return t.call(fn, args)
	}
	switch t.source.Roles[index] {
	case "":
		t.refuse("it calls " + host.Name)
	case library.TypeOf:
		t.decideType(args[0][0])
		t.dryRun.callHost(index, []Words{args[0][0].Words})
		return [][]value{{t.constant(host.Results[0], t.results[0])}}
	case library.Address:
		return [][]value{{t.compute(Op{Op: Address, Type: host.Results[0]}, args[0][0])}}
	case library.Tagged:
		return [][]value{{t.compute(Op{Op: Tagged, Type: host.Results[0]}, args[0][0])}}
	case library.Format:
		n, isFloat := t.decide(args[len(args)-1][0]).Bits, host.Params[0].Kind().IsFloat()
		if isFloat && n != 32 && n != 64 || !isFloat && (n < 2 || n > 36) {
			t.refuse("it panics")
		}
		if isFloat && !t.holds(t.test(op.Le, args[2][0], t.constant(args[2][0].typ, Words{Bits: maxDryBytes}))) {
			t.refuse("it makes a large string")
		}
	case library.Join:
		return [][]value{{t.join(args[0][0], args[1][0])}}
	case library.MapLookup, library.MapStore, library.MapDelete:
		t.checkKey(args[1])
	}
	call := t.emit(Op{Op: op.CallHost, Imm: uint64(index)}, t.flatten(args)...)
	results, n := make([][]value, len(host.Results)), uint64(0)
	for i, result := range host.Results {
		for _, leaf := range t.leaves(result) {
			results[i] = append(results[i], t.emit(Op{Op: op.Extract, Type: leaf.Type, Imm: n}, call))
			n++
		}
	}
	return results
}

// reflectOn folds a method of a constant reflect.Type that takes nothing and gives one leaf, such as Elem or Size.
func (t *tracer) reflectOn(host *core.Host, args [][]value) (result value, ok bool) {
	x := args[0][0]
	if len(args) > 1 || len(host.Results) != 1 || host.Results[0].Kind().IsAggregate() || !t.isConstant(x) || t.source.interfaceType(x.typ) != reflect.TypeFor[reflect.Type]() {
		return value{}, false
	}
	// A method that is named by a variable would make Go's linker keep every method in the program.
	methods := map[string]any{
		"Elem": reflect.Type.Elem, "Kind": reflect.Type.Kind, "Size": reflect.Type.Size, "Bits": reflect.Type.Bits, "Comparable": reflect.Type.Comparable,
		"NumIn": reflect.Type.NumIn, "NumOut": reflect.Type.NumOut, "IsVariadic": reflect.Type.IsVariadic,
	}
	if methods[host.Name] == nil {
		return value{}, false
	}
	defer func() { ok = recover() == nil }()
	got := reflect.ValueOf(methods[host.Name]).Call([]reflect.Value{reflect.ValueOf(t.source.goValue(x.typ, x.Words))})[0]
	return t.constant(host.Results[0], Read(host.Results[0], addressOf(got))), true
}

// apply follows the call of a function value.
func (t *tracer) apply(function value, args [][]value) [][]value {
	callee := t.source.callee(function.Pointer)
	if callee == nil {
		t.refuseCase(ByValue, function, "it calls "+describeCallee(function.Pointer)+", which is not compiled")
	}
	if !t.isConstant(function) {
		t.last().ofClosure = callee.Bound
	}
	t.decide(function)
	if callee.Bound {
		receiver := t.source.receiver(callee.Func)
		if receiver == nil {
			t.refuse("the library cannot be read")
		}
		args = append([][]value{{t.constant(receiver, Read(receiver, unsafe.Add(function.Pointer, 8)))}}, args...)
	}
	return t.call(callee.Func, args)
}

// join follows strings.Join.
func (t *tracer) join(elems, separator value) value {
	var parts []value
	for i := range t.count(t.length(op.Len, elems)) {
		if i > 0 && (!t.isConstant(separator) || separator.Bits > 0) {
			parts = append(parts, separator)
		}
		parts = append(parts, t.load(t.index(elems, t.integer(i)))...)
	}
	if len(parts) == 0 {
		return t.constant(core.String, Words{})
	}
	return t.compute(Op{Op: op.Concat, Type: core.String}, parts...)
}

// checkKey makes sure that hashing the key of a map cannot panic.
func (t *tracer) checkKey(key []value) {
	for _, x := range key {
		if x.typ.Kind() != op.Interface {
			continue
		}
		if c := t.decideType(x); c != nil && !t.source.isPlainKey(c) {
			t.refuse("a map's key holds " + c.Name)
		}
	}
}
