module github.com/residua/residua/gates

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/corpus v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/machineir v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/tools v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64image v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64native v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64process v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64target v0.0.0-20270104192802-3bedcd21d712
)

require (
	github.com/BurntSushi/toml v1.4.1-0.20240526193622-a339e1f7089c // indirect
	golang.org/x/arch v0.34.0 // indirect
	golang.org/x/exp/typeparams v0.0.0-20231108232855-2478ac86f678 // indirect
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
	honnef.co/go/tools v0.8.2 // indirect
	pgregory.net/rapid v1.3.0 // indirect
)

replace github.com/residua/residua/core => ../core

replace github.com/residua/residua/machineir => ../machineir

replace github.com/residua/residua/x64target => ../x64target

replace github.com/residua/residua/x64image => ../x64image

replace github.com/residua/residua/x64native => ../x64native

replace github.com/residua/residua/x64process => ../x64process

replace github.com/residua/residua/corpus => ../corpus

replace github.com/residua/residua/tools => ../tools

tool (
	github.com/residua/residua/tools/cmd/residua
	honnef.co/go/tools/cmd/staticcheck
)
