module github.com/residua/residua/gates/vms

go 1.26.0

require (
	github.com/d5/tengo/v2 v2.17.0
	github.com/dlclark/regexp2/v2 v2.11.0
	github.com/dop251/goja v0.0.0-20261203221755-2444fb574d84
	github.com/expr-lang/expr v1.18.2
	github.com/residua/residua/x64native v0.0.0-20270104192802-3bedcd21d712
	github.com/yuin/gopher-lua v1.1.2
	go.starlark.net v0.0.0-20261021141710-4f4267fb140d
	golang.org/x/net v0.65.0
)

require (
	github.com/go-sourcemap/sourcemap v2.1.3+incompatible // indirect
	github.com/google/pprof v0.0.0-20230207041349-798e818bf904 // indirect
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712 // indirect
	github.com/residua/residua/machineir v0.0.0-20270104192802-3bedcd21d712 // indirect
	github.com/residua/residua/x64image v0.0.0-20270104192802-3bedcd21d712 // indirect
	github.com/residua/residua/x64target v0.0.0-20270104192802-3bedcd21d712 // indirect
	golang.org/x/arch v0.34.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace (
	github.com/residua/residua/core => ../../core
	github.com/residua/residua/corpus => ../../corpus
	github.com/residua/residua/machineir => ../../machineir
	github.com/residua/residua/x64image => ../../x64image
	github.com/residua/residua/x64native => ../../x64native
	github.com/residua/residua/x64target => ../../x64target
)
