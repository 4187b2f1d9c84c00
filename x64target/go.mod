module github.com/residua/residua/x64target

go 1.26.0

require (
	github.com/residua/residua/core v0.0.0-20270102141040-f96fd0fc0dd5
	github.com/residua/residua/machineir v0.0.0-20270102141040-f96fd0fc0dd5
	golang.org/x/arch v0.34.0
)

replace github.com/residua/residua/core => ../core

replace github.com/residua/residua/machineir => ../machineir
