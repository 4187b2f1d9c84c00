module github.com/residua/residua/x64target

go 1.26.0

require (
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/machineir v0.0.0-20270104192802-3bedcd21d712
	golang.org/x/arch v0.34.0
)

replace github.com/residua/residua/core => ../core

replace github.com/residua/residua/machineir => ../machineir
