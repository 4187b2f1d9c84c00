module github.com/residua/residua/x64process

go 1.26.0

require (
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64native v0.0.0-20270104192802-3bedcd21d712
	golang.org/x/sys v0.51.0
)

require (
	github.com/residua/residua/machineir v0.0.0-20270104192802-3bedcd21d712 // indirect
	github.com/residua/residua/x64image v0.0.0-20270104192802-3bedcd21d712 // indirect
	github.com/residua/residua/x64target v0.0.0-20270104192802-3bedcd21d712 // indirect
	golang.org/x/arch v0.34.0 // indirect
)

replace github.com/residua/residua/core => ../core

replace github.com/residua/residua/machineir => ../machineir

replace github.com/residua/residua/x64target => ../x64target

replace github.com/residua/residua/x64image => ../x64image

replace github.com/residua/residua/x64native => ../x64native
