// Package values reads and writes Go values as JSON, guided by their types.
//
// It goes beyond encoding/json where a program's values need it: NaN and the
// infinities, 64-bit integers exactly, bytes as text or numbers, structs as
// objects or as arrays of their fields, and memory in proportion to the text.
package values

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Error is a value that does not parse or does not fit its type.
type Error struct {
	Path      string // where in the value, such as "[2].Name"
	Line, Col int    // where in the text, for an error of syntax
	Msg       string
}

func (e *Error) Error() string {
	switch {
	case e.Line > 0:
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Col, e.Msg)
	case e.Path != "":
		return fmt.Sprintf("at %s: %s", e.Path, e.Msg)
	}
	return e.Msg
}

// IsText reports whether t is a string or a slice of bytes.
func IsText(t reflect.Type) bool {
	return t.Kind() == reflect.String || t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// FromText returns the given bytes as a value of a type that IsText.
func FromText(text []byte, t reflect.Type) any { return reflect.ValueOf(text).Convert(t).Interface() }

// The fields that an object leaves out are zero, so `{}` can stand for a value of any size.
// All the values of one Reader may therefore take only so much memory.
const (
	allowance = 128 << 20 // bytes, however short the text is
	expansion = 4         // further bytes for each byte of text: "0," is enough for an int64
)

// A Reader makes values, and limits the memory that they take together. The zero Reader is ready for use.
type Reader struct {
	spent int64 // bytes allocated, less what the text has paid for
}

// Parse reads a value of type t from text.
func (r *Reader) Parse(text []byte, t reflect.Type) (any, error) {
	j, err := Check(text)
	if err != nil {
		return nil, err
	}
	return r.Read(j, t)
}

// Read makes a value of type t.
func (r *Reader) Read(j JSON, t reflect.Type) (any, error) {
	r.spent -= expansion * int64(len(j))
	if err := r.reserve(t, 1); err != nil {
		return nil, err
	}
	v := reflect.New(t).Elem()
	if err := r.set(v, j); err != nil {
		return nil, err
	}
	return v.Interface(), nil
}

// reserve accounts for n values of a type before they are allocated.
func (r *Reader) reserve(t reflect.Type, n int) *Error {
	if n == 0 {
		return nil
	}
	size := float64(n) * weight(t)
	if float64(r.spent)+size > allowance {
		return &Error{Msg: fmt.Sprintf("the value needs %.0f bytes, and all values together may take only %d MiB more than %d times their text", size, allowance>>20, expansion)}
	}
	r.spent += int64(size)
	return nil
}

// weight is the size of a type, but counts a byte for each empty part, which takes time to visit though it takes no memory.
func weight(t reflect.Type) float64 {
	parts := 0.0
	switch t.Kind() {
	case reflect.Array:
		parts = float64(t.Len()) * weight(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			parts += weight(field.Type)
		}
	}
	return max(1, parts, float64(t.Size()))
}

func (r *Reader) set(v reflect.Value, j JSON) *Error {
	switch kind := v.Kind(); {
	case string(j) == "null" && (kind == reflect.Slice || kind == reflect.Pointer || kind == reflect.Interface):
		return nil
	case kind == reflect.Pointer:
		if err := r.reserve(v.Type().Elem(), 1); err != nil {
			return err
		}
		v.Set(reflect.New(v.Type().Elem()))
		return r.set(v.Elem(), j)
	case kind == reflect.Bool && (string(j) == "true" || string(j) == "false"):
		v.SetBool(string(j) == "true")
		return nil
	case j[0] == '"' || isNonFinite(j):
		if text := []byte(j.unquoted()); IsText(v.Type()) {
			v.Set(reflect.ValueOf(text).Convert(v.Type()))
			return nil
		} else if v.CanFloat() && isNonFinite(text) {
			return setNumber(v, string(text))
		}
	case (j[0] == '-' || '0' <= j[0] && j[0] <= '9') && (v.CanInt() || v.CanUint() || v.CanFloat()):
		return setNumber(v, string(j))
	case j.IsList() && kind == reflect.String: // Bytes that are not UTF-8 have no other spelling.
		var text []byte
		err := r.setItems(reflect.ValueOf(&text).Elem(), j)
		v.SetString(string(text))
		return err
	case j.IsList() && (kind == reflect.Slice || kind == reflect.Array || kind == reflect.Struct):
		return r.setItems(v, j)
	case j.IsObject() && kind == reflect.Struct:
		return r.setFields(v, j)
	}
	shown := strings.Join(strings.Fields(fmt.Sprintf("%.40s", []byte(j))), " ")
	return &Error{Msg: fmt.Sprintf("%s is not %s", shown, describe(v.Type()))}
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		return "an object, or a list of its fields"
	case reflect.Slice, reflect.Array:
		return "a list"
	}
	return "a value of type " + t.Kind().String()
}

func (r *Reader) setItems(v reflect.Value, list JSON) *Error {
	n := list.Len()
	if v.Kind() == reflect.Slice {
		if err := r.reserve(v.Type().Elem(), n); err != nil {
			return err
		}
		v.Set(reflect.MakeSlice(v.Type(), n, n))
	}
	count, item := v.Len, v.Index
	if v.Kind() == reflect.Struct {
		count, item = v.NumField, v.Field
	}
	if count() != n {
		return &Error{Msg: fmt.Sprintf("the list has %d items, and needs %d", n, count())}
	}
	for i, j := range list.Items() {
		if err := r.set(item(i), j); err != nil {
			err.Path = fmt.Sprintf("[%d]%s", i, err.Path)
			return err
		}
	}
	return nil
}

// fieldName returns the name that a struct's field has in the user's program.
func fieldName(f reflect.StructField) string {
	if name := f.Tag.Get("json"); name != "" {
		return name
	}
	return f.Name
}

// setFields leaves the fields that are not named at zero.
func (r *Reader) setFields(v reflect.Value, object JSON) *Error {
	var names []string
	for f := range v.Type().Fields() {
		names = append(names, fieldName(f))
	}
	given := make([]bool, len(names))
	for key, j := range object.Members() {
		i := slices.Index(names, key)
		if i < 0 {
			i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		}
		if i < 0 {
			return &Error{Msg: fmt.Sprintf("there is no field %.40q; the fields are %s", key, strings.Join(names, ", "))}
		}
		if given[i] {
			return &Error{Msg: fmt.Sprintf("the field %s is there twice", names[i])}
		}
		given[i] = true
		if err := r.set(v.Field(i), j); err != nil {
			err.Path = "." + key + err.Path
			return err
		}
	}
	return nil
}
