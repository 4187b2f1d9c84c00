module github.com/residua/residua/corpus

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/residua/residua/core v0.0.0-20270104185807-0b4405b1d3c0
	pgregory.net/rapid v1.3.0
)

replace github.com/residua/residua/core => ../core
