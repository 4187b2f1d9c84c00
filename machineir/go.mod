module github.com/residua/residua/machineir

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
)

replace github.com/residua/residua/core => ../core
