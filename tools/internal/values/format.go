package values

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"
)

// Text returns a value as Parse reads it, with NaN and the infinities unquoted.
func Text(value any) string { return string(format(nil, reflect.ValueOf(value), "%v")) }

// JSON returns a value as standard JSON, in which NaN and the infinities are strings.
func JSON(value any) json.RawMessage { return format(nil, reflect.ValueOf(value), `"%v"`) }

func format(out []byte, v reflect.Value, nonFinite string) []byte {
	if !v.IsValid() || v.Kind() == reflect.Slice && v.IsNil() {
		return append(out, "null"...)
	}
	if err, ok := v.Interface().(error); ok {
		return quote(out, err.Error())
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return format(out, v.Elem(), nonFinite)
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			return format(out, reflect.ValueOf([]byte(v.String())), nonFinite)
		}
		return quote(out, v.String())
	case reflect.Slice, reflect.Array:
		out = append(out, '[')
		for i := range v.Len() {
			out = format(separate(out, i), v.Index(i), nonFinite)
		}
		return append(out, ']')
	case reflect.Struct:
		out = append(out, '{')
		for i := range v.NumField() {
			out = append(quote(separate(out, i), fieldName(v.Type().Field(i))), ':')
			out = format(out, v.Field(i), nonFinite)
		}
		return append(out, '}')
	}
	if v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)) {
		return fmt.Appendf(out, nonFinite, v.Float())
	}
	number, _ := json.Marshal(v.Interface()) // A bool or a finite number cannot fail.
	return append(out, number...)
}

func separate(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func quote(out []byte, s string) []byte {
	b := bytes.NewBuffer(out)
	e := json.NewEncoder(b)
	e.SetEscapeHTML(false)
	_ = e.Encode(s) // Neither a string nor a buffer can fail.
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
