package cemit_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/support/cemit"
)

const square = `func "*/ #include <evil>"
b0(v1: i64):
	v2: i64 = mul v1, v1
	ctxstore v2 #0
	return
`

func source(text string) ([]byte, error) {
	p, err := machineir.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return cemit.Source(p)
}

func ExampleSource() {
	c, _ := source(square)
	_, function, _ := strings.Cut(string(c), "b0:;\n")
	function, _, _ = strings.Cut(function, "}")
	fmt.Print(strings.ReplaceAll(function, "\t", ""))
	// Output:
	// v2 = u64(v1 * v1);
	// store((word)m->context + 0, v2, 8);
	// return RETURNED;
}

func TestNamesStayOutOfTheSource(t *testing.T) {
	if c, err := source(square); err != nil || bytes.Contains(c, []byte("evil")) {
		t.Errorf("%v\n%s", err, c)
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{"service host 0\n" + square, strings.Replace(square, "\treturn", "\tv3: i64x2 = splat v1\n\treturn", 1)} {
		if _, err := source(text); !errors.Is(err, cemit.ErrUnsupported) {
			t.Errorf("got %v for\n%s", err, text)
		}
	}
	_, err := source(strings.Replace(square, "mul v1, v1", "mul v1, v2", 1))
	if _, ok := errors.AsType[*machineir.CheckError](err); !ok {
		t.Errorf("an ill-formed program gave %v", err)
	}
}
