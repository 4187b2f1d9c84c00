package main

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
	"github.com/tetratelabs/wazero/api"
)

// signatureSection compares the cost of a call for scalar signatures of several kinds.
// Result i of each function is parameter i, and every argument is 1. Each is also timed with a loop that does not
// run, which makes our code ready to yield; wazero's function stays without it.
func signatureSection() section {
	type (
		int32s struct{ A, B int32 }
		mixed  struct {
			A uint8
			B float64
			C int16
			D bool
		}
		eight  struct{ A, B, C, D, E, F, G, H int32 }
		twelve struct{ A, B, C, D, E, F, G, H, I, J, K, L int64 }
		three  struct{ A, B, C int64 }
	)
	signatures := []signature{
		signatureOf[struct{}, struct{}](), signatureOf[struct{ A, B int64 }, struct{ A int64 }](),
		signatureOf[struct{ A float64 }, struct{ A float64 }](), signatureOf[struct{ A float32 }, struct{ A float32 }](),
		signatureOf[int32s, struct{ A int32 }](), signatureOf[mixed, struct{ A uint8 }](), signatureOf[eight, struct{ A int32 }](),
		signatureOf[twelve, struct{ A int64 }](), signatureOf[int32s, int32s](), signatureOf[three, three](), signatureOf[mixed, mixed](),
	}
	for _, s := range signatures[1:] {
		s.loops = true
		signatures = append(signatures, s)
	}
	names := []string{"wazero", "residua"}
	return section{"signatures", names, func(c *config) error {
		t := newTable(c, "Calls by signature", names)
		for _, s := range signatures {
			err := t.measure(s.String(), func(engine string) (task, error) {
				if engine == "wazero" {
					return s.inWazero()
				}
				return s.inResidua()
			})
			if err != nil {
				return err
			}
		}
		return nil
	}}
}

type signature struct {
	params, results []reflect.Kind
	bind            func(*jit.Unit) (repeat func(n int) error, err error)
	loops           bool
}

func signatureOf[In, Out comparable]() signature {
	in, params := ones[In]()
	want, results := ones[Out]()
	return signature{params: params, results: results, bind: func(unit *jit.Unit) (func(int) error, error) {
		f, err := jit.Bind[In, Out](unit)
		return func(n int) (err error) {
			ctx, got := context.Background(), want
			for ; n > 0 && err == nil; n-- {
				got, err = f.Call(ctx, in)
			}
			if err == nil && got != want {
				return fmt.Errorf("the results are %v, want %v", got, want)
			}
			return err
		}, err
	}}
}

// ones returns the struct whose fields are all 1, and their kinds.
func ones[T any]() (value T, kinds []reflect.Kind) {
	for _, field := range reflect.ValueOf(&value).Elem().Fields() {
		kinds = append(kinds, field.Kind())
		if field.Kind() == reflect.Bool {
			field.SetBool(true)
		} else {
			field.Set(reflect.ValueOf(1).Convert(field.Type()))
		}
	}
	return value, kinds
}

func (s signature) String() string {
	name := fmt.Sprint(s.params, " to ", s.results)
	if s.loops {
		name += ", with a loop"
	}
	return name
}

func (s signature) inResidua() (task, error) {
	var params, results, returned []string
	for i, k := range s.params {
		params = append(params, fmt.Sprint("p", i, " ", k))
	}
	for i, k := range s.results {
		results, returned = append(results, k.String()), append(returned, fmt.Sprint("p", i))
	}
	loop := ""
	if s.loops {
		loop = "for p0 > 1 { p0 -= p0 / 2 };"
	}
	src := fmt.Sprintf("package p; func f(%s) (%s) { %s return %s }", strings.Join(params, ","), strings.Join(results, ","), loop, strings.Join(returned, ","))
	prog, err := gosrc.Compile("signature.go", []byte(src), "f")
	if err != nil {
		return task{}, err
	}
	unit, err := jit.Compile(prog, "f")
	if err != nil {
		return task{}, err
	}
	repeat, err := s.bind(unit)
	return task{close: func() { unit.Close() }, repeat: repeat}, err
}

func (s signature) inWazero() (task, error) {
	ctx, runtime := context.Background(), newWazero()
	module, err := runtime.Instantiate(ctx, s.module())
	if err != nil {
		return task{}, err
	}
	f, stack := module.ExportedFunction("f"), make([]uint64, len(s.params))
	return task{close: func() { runtime.Close(ctx) }, repeat: func(n int) (err error) {
		for ; n > 0 && err == nil; n-- {
			err = f.CallWithStack(ctx, stack)
		}
		return err
	}}, nil
}

// module returns the function in WebAssembly, where integers under 32 bits are i32.
func (s signature) module() []byte {
	sized := func(content ...byte) []byte { return append([]byte{byte(len(content))}, content...) }
	types := func(kinds []reflect.Kind) (list []byte) {
		for _, k := range kinds {
			t, ok := map[reflect.Kind]byte{reflect.Int64: api.ValueTypeI64, reflect.Float32: api.ValueTypeF32, reflect.Float64: api.ValueTypeF64}[k]
			if !ok {
				t = api.ValueTypeI32
			}
			list = append(list, t)
		}
		return sized(list...)
	}
	const function, localGet, end = 0x60, 0x20, 0x0b
	body := []byte{0} // It has no locals.
	for i := range s.results {
		body = append(body, localGet, byte(i))
	}
	return bytes.Join([][]byte{
		[]byte("\x00asm\x01\x00\x00\x00"),
		{1}, sized(bytes.Join([][]byte{{1, function}, types(s.params), types(s.results)}, nil)...),
		{3}, sized(1, 0),
		{7}, sized(1, 1, 'f', 0, 0),
		{10}, sized(append([]byte{1}, sized(append(body, end)...)...)...),
	}, nil)
}
