module github.com/residua/residua/gates/bench

go 1.26.0

require (
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/corpus v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/machineir v0.0.0-20270104192802-3bedcd21d712 // indirect
	github.com/residua/residua/x64image v0.0.0-20270104192802-3bedcd21d712 // indirect
	github.com/residua/residua/x64native v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64target v0.0.0-20270104192802-3bedcd21d712 // indirect
)

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/expr-lang/expr v1.17.8
	github.com/golang/snappy v1.0.0
	github.com/holiman/uint256 v1.3.2
	github.com/tetratelabs/wazero v1.12.0
	github.com/yuin/gopher-lua v1.1.2
	golang.org/x/crypto v0.62.0
	golang.org/x/image v0.49.0
	golang.org/x/net v0.65.0
	golang.org/x/sys v0.51.0
	gonum.org/v1/gonum v0.18.0
)

require (
	golang.org/x/arch v0.34.0 // indirect
	pgregory.net/rapid v1.3.0 // indirect
)

replace (
	github.com/residua/residua/core => ../../core
	github.com/residua/residua/corpus => ../../corpus
	github.com/residua/residua/machineir => ../../machineir
	github.com/residua/residua/x64image => ../../x64image
	github.com/residua/residua/x64native => ../../x64native
	github.com/residua/residua/x64process => ../../x64process
	github.com/residua/residua/x64target => ../../x64target
)
