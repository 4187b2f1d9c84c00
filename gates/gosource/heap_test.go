//go:build amd64 || arm64

package gosource

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

const heapSource = `package p

import (
	"errors"
	"fmt"
	"io"
)

var ErrEmpty = errors.New("empty")

type Shape interface{ Area() int }

type square struct{ Side int }

func (s square) Area() int { return s.Side * s.Side }

type failure struct{ Code int }

func (f *failure) Error() string { return fmt.Sprintf("code %d", f.Code) }

type stack struct {
	Items []string
	Err   error
}

//residua:host
func split(s string) []string

func Push(st *stack, s string) { st.Items, st.Err = append(st.Items, split(s+"!")...), errors.New("pushed "+s) }

func Parse(s string) error {
	if s == "" {
		return fmt.Errorf("parsing: %w", ErrEmpty)
	}
	return nil
}

func Classify(err error) string {
	switch {
	case errors.Is(err, io.EOF):
		return "end: " + err.Error()
	case errors.Is(err, ErrEmpty):
		return "empty"
	}
	return "other"
}

func Fail(code int) error { return &failure{code} }

func Larger(s Shape) Shape {
	if s.Area() < 9 {
		return square{3}
	}
	return s
}
`

type (
	shape   interface{ Area() int }
	square  struct{ Side int }
	strip   int
	failure struct{ Code int }
	stack   struct {
		Items []string
		Err   error
	}
)

func (s square) Area() int       { return s.Side * s.Side }
func (s strip) Area() int        { return int(s) }
func (f *failure) Error() string { return fmt.Sprint("code ", f.Code) }

func TestHeapValuesCrossToGoAndBack(t *testing.T) {
	errEmpty := errors.New("empty")
	for _, engine := range engines {
		compile := func(entry string, options ...jit.Option) (*jit.Unit, error) {
			prog, err := gosrc.Compile("p.go", []byte(heapSource), entry)
			if err != nil {
				t.Fatal(err)
			}
			return jit.Compile(prog, entry, append(options, engine.options...)...)
		}
		call := func(entry string, options []jit.Option, args ...any) any {
			unit, err := compile(entry, options...)
			if err != nil {
				t.Fatalf("%s, %s: %v", engine.name, entry, err)
			}
			defer unit.Close()
			results, err := unit.Call(t.Context(), args...)
			if err != nil {
				t.Fatalf("%s, %s: %v", engine.name, entry, err)
			}
			return append(results, nil)[0]
		}
		expect := func(what string, got, want any) {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: got %#v, want %#v", engine.name, what, got, want)
			}
		}

		st := &stack{Items: []string{"first"}}
		call("Push", []jit.Option{jit.Grant("split", strings.Fields)}, st, "a b")
		expect("pointer stores", st, &stack{[]string{"first", "a", "b!"}, errors.New("pushed a b")})

		bound := []jit.Option{jit.Error("ErrEmpty", errEmpty)}
		expect("a wrapped error", call("Parse", bound, ""), fmt.Errorf("parsing: %w", errEmpty))
		sentinel, _ := errors.AsType[*jit.Sentinel](call("Parse", nil, "").(error))
		expect("an error that is not bound", sentinel != nil && sentinel.Name == "ErrEmpty", true)
		expect("an error from Go", call("Classify", bound, fmt.Errorf("at 3: %w", io.EOF)), "end: at 3: EOF")
		expect("joined errors", call("Classify", bound, errors.Join(io.ErrClosedPipe, errEmpty)), "empty")
		expect("a namesake", call("Classify", bound, errors.New("empty")), "other")
		expect("an own error type", call("Fail", []jit.Option{jit.Type("failure", reflect.TypeFor[failure]())}, 7), &failure{7})

		shapes := []jit.Option{jit.Type("Shape", reflect.TypeFor[shape]()), jit.Type("square", reflect.TypeFor[square]())}
		expect("an own type in an interface", call("Larger", shapes, square{2}), square{3})
		expect("a method of Go's", call("Larger", shapes, strip(10)), strip(10))

		for entry, option := range map[string]string{"Classify": "jit.Error", "Fail": "jit.Type", "Larger": "jit.Type"} {
			if _, err := compile(entry); err == nil || !strings.Contains(err.Error(), option) {
				t.Errorf("%s, %s without %s: got %v", engine.name, entry, option, err)
			}
		}
	}
}
