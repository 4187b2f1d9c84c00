module github.com/residua/residua/corpus

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
	pgregory.net/rapid v1.3.0
)

replace github.com/residua/residua/core => ../core
