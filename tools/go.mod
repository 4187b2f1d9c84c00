module github.com/residua/residua/tools

go 1.26.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/residua/residua/core v0.0.0-00010101000000-000000000000
	github.com/residua/residua/corpus v0.0.0-00010101000000-000000000000
	github.com/residua/residua/machineir v0.0.0-00010101000000-000000000000
	github.com/residua/residua/x64image v0.0.0-00010101000000-000000000000
	github.com/residua/residua/x64native v0.0.0-00010101000000-000000000000
	github.com/residua/residua/x64process v0.0.0-00010101000000-000000000000
	github.com/residua/residua/x64target v0.0.0-00010101000000-000000000000
	golang.org/x/arch v0.34.0
	golang.org/x/mod v0.44.0
	golang.org/x/sys v0.51.0
)
