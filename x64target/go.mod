module github.com/residua/residua/x64target

go 1.26.0

require (
	github.com/residua/residua/core v0.0.0-20270104154753-d1bacd0259ed
	github.com/residua/residua/machineir v0.0.0-20270104154753-d1bacd0259ed
	golang.org/x/arch v0.34.0
)

replace github.com/residua/residua/core => ../core

replace github.com/residua/residua/machineir => ../machineir
