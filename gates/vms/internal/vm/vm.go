// Package vm lists the public VMs of the gate, and the few lines that each needs to be compiled.
package vm

// A VM is a public Go module with a dispatch loop.
type VM struct {
	Name    string // also that of its directories in drivers and guests
	Module  string
	Package string   // the loop's directory in the module
	Entries []string // the arguments of residua generate
	Edits   []Edit
	Peers   []string // other implementations of its language, as commands
}

// All returns the VMs of the gate.
//
// Where the loop's function has few callers, the edits redirect them. Where it is exported or has many,
// they rename it to interpret, and declare the old name as a call of interpretJIT.
func All() []VM { return []VM{tengo(), lua(), starlark(), goja(), expr(), regexp2(), bpf()} }

func tengo() VM {
	return VM{
		Name: "tengo", Module: "github.com/d5/tengo/v2", Package: ".", Entries: []string{"VM.run"},
		Edits: []Edit{
			keys("vm.go", ") run()", "for ", "v.curInsts v.ip"),
			{File: "vm.go", Anchor: "v.run()", Becomes: "v.runJIT()"},
			constant("vm.go", "VM", "constants"),
			constant("objects.go", "CompiledFunction", "Instructions"),
			constant("objects.go", "CompiledFunction", "NumLocals"),
			constant("objects.go", "CompiledFunction", "NumParameters"),
			constant("objects.go", "CompiledFunction", "VarArgs"),
			{File: "builtins.go", Anchor: "var builtinFuncs", Above: "//residua:const"},
			{File: "objects.go", Anchor: "\tTrueValue ", Above: "//residua:const"},
			{File: "objects.go", Anchor: "\tFalseValue ", Above: "//residua:const"},
		},
	}
}

func lua() VM {
	const position = "L.currentFrame.Fn.Proto.Code L.currentFrame.Pc"
	return VM{
		Name: "lua", Module: "github.com/yuin/gopher-lua", Package: ".", Entries: []string{"mainLoop", "mainLoopWithContext"},
		Peers: []string{"lua5.1", "luajit"},
		Edits: []Edit{
			keys("vm.go", "func mainLoop(", "for ", position),
			keys("vm.go", "func mainLoopWithContext(", "for ", position),
			{File: "state.go", After: "func newLState(", Anchor: " mainLoop,", Becomes: " mainLoopJIT,"},
			{File: "state.go", After: ") NewThread(", Anchor: "mainLoopWithContext", Becomes: "mainLoopWithContextJIT"},
			{File: "state.go", After: ") SetContext(", Anchor: "mainLoopWithContext", Becomes: "mainLoopWithContextJIT"},
			{File: "state.go", After: ") RemoveContext(", Anchor: "= mainLoop", Becomes: "= mainLoopJIT"},
			{File: "vm.go", Anchor: "var jumpTable", Above: "//residua:const"},
			constant("function.go", "FunctionProto", "Constants"),
			constant("function.go", "FunctionProto", "stringConstants"),
			// The original boxes a number by writing to an interface value's data word.
			{File: "alloc.go", After: ") LNumber2I(", Anchor: "\t", Above: "return v"},
		},
	}
}

func starlark() VM {
	const interp = "starlark/interp.go"
	return VM{
		Name: "starlark", Module: "go.starlark.net", Package: "starlark", Entries: []string{"Function.interpret"},
		Edits: []Edit{
			keys(interp, "\nloop:", "for ", "code pc"),
			{File: interp, Anchor: ") CallInternal(", Becomes: ") interpret("},
			{File: interp, Anchor: "const vmdebug", Above: "func (fn *Function) CallInternal(t *Thread, a Tuple, k []Tuple) (Value, error) { return fn.interpretJIT(t, a, k) }"},
			constant("starlark/value.go", "Module", "constants"),
			constant("starlark/value.go", "Function", "funcode"),
			constant("internal/compile/compile.go", "Program", "Names"),
			constant("internal/compile/compile.go", "Funcode", "Prog"),
			{File: "starlark/int_posix64.go", Anchor: "var smallints", Above: "//residua:const"},
		},
	}
}

func goja() VM {
	return VM{
		Name: "goja", Module: "github.com/dop251/goja", Package: ".", Entries: []string{"vm.interpret"},
		Edits: []Edit{
			keys("vm.go", ") run() {", "for ", "vm.prg.code vm.pc"),
			{File: "vm.go", Anchor: ") run() {", Becomes: ") interpret() {"},
			{File: "vm.go", Anchor: ") interpret() {", Above: "func (vm *vm) run() { vm.interpretJIT() }"},
			constant("compiler.go", "Program", "code"),
			{File: "value.go", Anchor: "var intCache", Above: "//residua:const"},
			{File: "value.go", Anchor: "\tvalueTrue ", Above: "//residua:const"},
			{File: "value.go", Anchor: "\tvalueFalse ", Above: "//residua:const"},
			{File: "value.go", Anchor: "\t_undefined ", Above: "//residua:const"},
		},
	}
}

func expr() VM {
	return VM{
		Name: "expr", Module: "github.com/expr-lang/expr", Package: "vm", Entries: []string{"VM.interpret"},
		Edits: []Edit{
			keys("vm/vm.go", ") Run(", "for vm.ip", "program.Bytecode vm.ip"),
			{File: "vm/vm.go", Anchor: ") Run(", Becomes: ") interpret("},
			{File: "vm/vm.go", Anchor: ") interpret(", Above: "func (vm *VM) Run(p *Program, env any) (any, error) { return vm.interpretJIT(p, env) }"},
			constant("vm/program.go", "Program", "Arguments"),
			constant("vm/program.go", "Program", "Constants"),
			constant("vm/program.go", "Program", "functions"),
		},
	}
}

func regexp2() VM {
	return VM{
		Name: "regexp2", Module: "github.com/dlclark/regexp2/v2", Package: ".", Entries: []string{"executeDefault"},
		Edits: []Edit{
			// The operator also says whether the position was reached by backtracking.
			keys("runner.go", "func executeDefault(", "for ", "r.code.Codes r.codepos r.operator"),
			{File: "runner.go", Anchor: "= executeDefault", Becomes: "= executeDefaultJIT"},
			constant("syntax/code.go", "Code", "Strings"),
			constant("syntax/code.go", "Code", "Sets"),
			constant("syntax/code.go", "Code", "Dispatches"),
		},
	}
}

func bpf() VM {
	return VM{
		Name: "bpf", Module: "golang.org/x/net", Package: "bpf", Entries: []string{"VM.interpret"},
		Edits: []Edit{
			keys("bpf/vm.go", ") Run(", "for i", "v.filter i"),
			{File: "bpf/vm.go", Anchor: ") Run(", Becomes: ") interpret("},
			{File: "bpf/vm.go", Anchor: ") interpret(", Above: "func (v *VM) Run(in []byte) (int, error) { return v.interpretJIT(in) }"},
		},
	}
}
