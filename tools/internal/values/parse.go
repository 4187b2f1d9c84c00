// Package values reads and writes Go values as JSON, guided by their types.
//
// It goes beyond encoding/json where a program's values need it: NaN and the
// infinities, 64-bit integers exactly, bytes as text or numbers, and structs as
// objects or as arrays of their fields.
package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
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

// tokens matches what the standard syntax lacks, and strings, so as to pass over them.
var tokens = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(?i)[-+]?\b(?:nan|inf(?:inity)?)\b`)

// Decode reads one JSON value, in which NaN and the infinities may stand unquoted.
// The result holds json.Number, string, bool, nil, []any and map[string]any.
func Decode(text []byte) (any, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	text = tokens.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return strconv.AppendQuote(nil, string(token))
	})
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	var tree any
	err := d.Decode(&tree)
	offset := int64(len(text))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset - 1
	} else if err == io.EOF {
		err = errors.New("there is no value")
	} else if rest := bytes.TrimSpace(text[d.InputOffset():]); err == nil && len(rest) > 0 {
		offset, err = int64(len(bytes.TrimRight(text, " \t\r\n"))-len(rest)), errors.New("more text follows the value; a list needs [brackets, and commas]")
	}
	if err == nil && !utf8.Valid(text) { // Package json would put U+FFFD in its place.
		offset, err = 0, errors.New("the text is not UTF-8; save it so, or write such bytes as a list of numbers")
		for r, size := utf8.DecodeRune(text); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(text[offset:]) {
			offset += int64(size)
		}
	}
	if err == nil && bytes.ContainsRune(text, '{') { // Package json would keep only the last of equal keys.
		d = json.NewDecoder(bytes.NewReader(text))
		d.UseNumber()
		err = distinctKeys(d)
		offset = d.InputOffset() - 1
	}
	if err != nil {
		before := text[:max(offset, 0)]
		return nil, &Error{Line: 1 + bytes.Count(before, []byte("\n")), Col: len(before) - bytes.LastIndexByte(before, '\n'), Msg: "bad JSON: " + err.Error()}
	}
	return tree, nil
}

// distinctKeys reads one value, and stops after a key that its object already has.
func distinctKeys(d *json.Decoder) error {
	opening, err := d.Token()
	if _, nested := opening.(json.Delim); err != nil || !nested {
		return err
	}
	for keys := map[json.Token]bool{}; d.More(); {
		if opening == json.Delim('{') {
			key, _ := d.Token() // The text is known to be JSON.
			if keys[key] {
				return fmt.Errorf("the key %q is there twice", key)
			}
			keys[key] = true
		}
		if err := distinctKeys(d); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

// Parse reads a value of type t.
func Parse(text []byte, t reflect.Type) (any, error) {
	tree, err := Decode(text)
	if err != nil {
		return nil, err
	}
	return Convert(tree, t)
}

// Convert makes a value of type t from what Decode gave.
func Convert(tree any, t reflect.Type) (any, error) {
	v := reflect.New(t).Elem()
	if err := set(v, tree); err != nil {
		return nil, err
	}
	return v.Interface(), nil
}

func set(v reflect.Value, tree any) *Error {
	switch kind := v.Kind(); {
	case tree == nil && (kind == reflect.Slice || kind == reflect.Pointer || kind == reflect.Interface):
		return nil
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return set(v.Elem(), tree)
	}
	switch x := tree.(type) {
	case bool:
		if v.Kind() == reflect.Bool {
			v.SetBool(x)
			return nil
		}
	case json.Number:
		if v.CanInt() || v.CanUint() || v.CanFloat() {
			return setNumber(v, string(x))
		}
	case string:
		if IsText(v.Type()) {
			v.Set(reflect.ValueOf(x).Convert(v.Type()))
			return nil
		}
		if v.CanFloat() && x != "" && tokens.FindString(x) == x {
			return setNumber(v, x)
		}
	case []any:
		if v.Kind() == reflect.String { // Bytes that are not UTF-8 have no other spelling.
			var text []byte
			err := setItems(reflect.ValueOf(&text).Elem(), x)
			v.SetString(string(text))
			return err
		}
		if v.Kind() == reflect.Slice || v.Kind() == reflect.Array || v.Kind() == reflect.Struct {
			return setItems(v, x)
		}
	case map[string]any:
		if v.Kind() == reflect.Struct {
			return setFields(v, x)
		}
	}
	shown, _ := json.Marshal(tree)
	return &Error{Msg: fmt.Sprintf("%.40s is not %s", shown, describe(v.Type()))}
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

func setNumber(v reflect.Value, text string) *Error {
	if v.CanFloat() {
		if f, err := strconv.ParseFloat(text, v.Type().Bits()); err == nil {
			v.SetFloat(f)
			return nil
		}
	} else if f, _, err := big.ParseFloat(text, 10, 256, big.ToZero); err == nil && f.IsInt() {
		// Going by way of a wide float lets 1e6 and 3.0 be the integers that they are.
		if n, exact := f.Int64(); exact == big.Exact && v.CanInt() && !v.OverflowInt(n) {
			v.SetInt(n)
			return nil
		}
		if n, exact := f.Uint64(); exact == big.Exact && v.CanUint() && !v.OverflowUint(n) {
			v.SetUint(n)
			return nil
		}
	}
	return &Error{Msg: fmt.Sprintf("%.40s does not fit type %v", text, v.Kind())}
}

func setItems(v reflect.Value, items []any) *Error {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	}
	count, item := v.Len, v.Index
	if v.Kind() == reflect.Struct {
		count, item = v.NumField, v.Field
	}
	if count() != len(items) {
		return &Error{Msg: fmt.Sprintf("the list has %d items, and needs %d", len(items), count())}
	}
	for i, tree := range items {
		if err := set(item(i), tree); err != nil {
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
func setFields(v reflect.Value, object map[string]any) *Error {
	var names []string
	for f := range v.Type().Fields() {
		names = append(names, fieldName(f))
	}
	given := make([]bool, len(names))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		i := slices.Index(names, key)
		if i < 0 {
			i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		}
		if i < 0 {
			return &Error{Msg: fmt.Sprintf("there is no field %q; the fields are %s", key, strings.Join(names, ", "))}
		}
		if given[i] {
			return &Error{Msg: fmt.Sprintf("the field %s is there twice", names[i])}
		}
		given[i] = true
		if err := set(v.Field(i), object[key]); err != nil {
			err.Path = "." + key + err.Path
			return err
		}
	}
	return nil
}
