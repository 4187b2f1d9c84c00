package load

import (
	"context"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"iter"
	"runtime"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/source"
)

// The limits on source.
const (
	MaxSourceSize = 16 << 20 // bytes in all the files of a package
	MaxNesting    = 2000     // levels of statements and expressions
)

func overLimit(at core.Position, what string, limit int64) *core.CompileError {
	return stopped(at, &core.LimitError{What: what, Limit: limit})
}

// limitLength refuses files whose syntax and types would take too much memory, before they are parsed.
// A caller who allows a larger program than usual allows more tokens too.
func limitLength(limits core.Limits, files []File) *core.CompileError {
	size := 0
	for _, file := range files {
		size += len(file.Source)
		if size > MaxSourceSize {
			return overLimit(core.Position{File: file.Name}, "bytes of Go source", MaxSourceSize)
		}
	}
	most := 2 * min(max(limits.MaxSize(), core.DefaultSize), MaxSourceSize)
	if size <= most {
		return nil
	}
	meter, count := core.Meter{Limits: limits}, 0
	for _, file := range files {
		for tok := range tokens(file.Source) {
			if tok != token.COMMA {
				count++
			}
			if count > most {
				return overLimit(core.Position{File: file.Name}, "tokens of Go source", int64(most))
			}
			if err := meter.Grow(0); err != nil {
				return stopped(core.Position{}, err)
			}
		}
	}
	return nil
}

// tokens yields the tokens of Go source with their text, passing over errors.
func tokens(text []byte) iter.Seq2[token.Token, string] {
	return func(yield func(token.Token, string) bool) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
		for {
			_, tok, literal := s.Scan()
			if tok == token.EOF || !yield(tok, literal) {
				return
			}
		}
	}
}

func limitNesting(fset *token.FileSet, file *ast.File) (err *core.CompileError) {
	depth := 0
	ast.Inspect(file, func(n ast.Node) bool {
		switch {
		case n == nil:
			depth--
		case err != nil:
			return false
		case depth == MaxNesting:
			err = overLimit(source.Position(fset.Position(n.Pos())), "levels of nesting", MaxNesting)
			return false
		default:
			depth++
		}
		return true
	})
	return err
}

// interruptibly returns the result of work, or the error of a context as soon as it is done.
// Neither go/parser nor go/types takes a context, so work has a goroutine of its
// own if it may be cancelled, and that goroutine ends at its next call of poll.
func interruptibly(ctx context.Context, work func(poll func()) (source.Loader, *core.CompileError)) (source.Loader, *core.CompileError) {
	if ctx == nil || ctx.Done() == nil {
		return work(func() {})
	}
	var loader source.Loader
	var err *core.CompileError
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		loader, err = work(func() {
			if ctx.Err() != nil {
				runtime.Goexit()
			}
		})
	}()
	select {
	case <-ctx.Done():
	case fault := <-ended:
		if fault != nil {
			panic(fault)
		}
	}
	if cause := ctx.Err(); cause != nil {
		return nil, stopped(core.Position{}, cause)
	}
	return loader, err
}

// pollingSizes polls whenever the type checker asks for a size, which it does for most integer constants.
type pollingSizes struct {
	types.Sizes
	poll func()
}

func (s pollingSizes) Sizeof(t types.Type) int64 {
	s.poll()
	return s.Sizes.Sizeof(t)
}
