module github.com/residua/residua/tools

go 1.26.0

require (
	github.com/residua/residua/core v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/corpus v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/machineir v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64image v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64native v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64process v0.0.0-20270104192802-3bedcd21d712
	github.com/residua/residua/x64target v0.0.0-20270104192802-3bedcd21d712
	golang.org/x/arch v0.34.0
	golang.org/x/mod v0.44.0
)

require (
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools v0.53.0
)
