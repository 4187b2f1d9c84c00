package p

import "errors"

type Config struct {
	//residua:const
	Limit int
}

var (
	Strict bool
	config = Config{3}
	ErrBad = errors.New("bad")

	//residua:const
	Table = [2]int{1, 2}
	//residua:const
	defaults = Config{4}
)

func Settings() *Config { return &config }
func Defaults() *Config { return &defaults }

func Entry() (int, error) {
	_ = Strict       // ERROR Strict, which other packages can change through the declaration at exported.go:11
	_ = config.Limit // ERROR exported.go:21:6, is not supported: pass it in as a parameter, or mark it with //residua:const
	return Table[1] + defaults.Limit, ErrBad
}
