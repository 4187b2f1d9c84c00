module github.com/residua/residua/x64image

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/machineir v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64target v0.0.0-20270104192802-3bedcd21d712
	golang.org/x/arch v0.34.0
)

replace github.com/residua/residua/core => ../core

replace github.com/residua/residua/machineir => ../machineir

replace github.com/residua/residua/x64target => ../x64target
