package values

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Write writes a value as a Reader reads it, with NaN and the infinities unquoted. The writer keeps any error.
func Write(w *bufio.Writer, value any) {
	formatter{Writer: w, nonFinite: "%v"}.value(reflect.ValueOf(value))
}

// WriteStandard is Write for standard JSON, in which NaN and the infinities are strings.
func WriteStandard(w *bufio.Writer, value any) {
	formatter{Writer: w, nonFinite: `"%v"`}.value(reflect.ValueOf(value))
}

func writeTo(w io.Writer, value any) {
	buffered := bufio.NewWriter(w)
	Write(buffered, value)
	buffered.Flush()
}

// Text returns what Write writes.
func Text(value any) string {
	var text strings.Builder
	writeTo(&text, value)
	return text.String()
}

// Prefix returns about the first n bytes of a value's text, and whether that is all of it.
func Prefix(value any, n int) (text string, whole bool) {
	first := prefix{room: n + 1}
	writeTo(&first, value)
	return strings.ToValidUTF8(string(first.text[:min(n, len(first.text))]), ""), len(first.text) <= n
}

// A prefix is a writer that fails once it is full.
type prefix struct {
	text []byte
	room int
}

func (p *prefix) Write(data []byte) (int, error) {
	n := min(len(data), p.room-len(p.text))
	p.text = append(p.text, data[:n]...)
	if n < len(data) {
		return n, io.ErrShortWrite
	}
	return n, nil
}

// Digest returns a hash of all that a value's text would show, for comparing values of any size.
func Digest(value any) [sha256.Size]byte {
	hash := sha256.New()
	w := bufio.NewWriter(hash)
	formatter{Writer: w, nonFinite: "%v", rawBytes: true}.value(reflect.ValueOf(value))
	w.Flush()
	return [sha256.Size]byte(hash.Sum(nil))
}

type formatter struct {
	*bufio.Writer
	nonFinite string // the format of NaN and the infinities
	rawBytes  bool   // whether a list of bytes is its length and the bytes themselves
}

func (f formatter) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		f.Write(strconv.AppendInt(f.AvailableBuffer(), v.Int(), 10))
	case v.CanUint():
		f.Write(strconv.AppendUint(f.AvailableBuffer(), v.Uint(), 10))
	case v.CanFloat():
		f.float(v)
	case kind == reflect.Bool:
		f.WriteString(strconv.FormatBool(v.Bool()))
	case !v.IsValid() || kind == reflect.Slice && v.IsNil():
		f.WriteString("null")
	case v.NumMethod() > 0 && v.Type().Implements(reflect.TypeFor[error]()) && v.Interface() != nil:
		f.quote(v.Interface().(error).Error())
	case kind == reflect.Pointer || kind == reflect.Interface:
		f.value(v.Elem())
	case kind == reflect.String && utf8.ValidString(v.String()):
		f.quote(v.String())
	case f.rawBytes && (kind == reflect.Slice || kind == reflect.Array && v.CanAddr()) && v.Type().Elem().Kind() == reflect.Uint8:
		fmt.Fprintf(f, "<%d>", v.Len())
		f.Write(v.Bytes())
	case kind == reflect.Struct:
		f.list('{', v.NumField(), '}', func(i int) {
			f.quote(fieldName(v.Type().Field(i)))
			f.WriteByte(':')
			f.value(v.Field(i))
		})
	default:
		f.list('[', v.Len(), ']', func(i int) { f.value(v.Index(i)) })
	}
}

// list writes n items between brackets, and stops early if the writer has failed.
func (f formatter) list(opening byte, n int, closing byte, item func(i int)) {
	f.WriteByte(opening)
	for i := range n {
		if i > 0 && f.WriteByte(',') != nil {
			return
		}
		item(i)
	}
	f.WriteByte(closing)
}

func (f formatter) float(v reflect.Value) {
	switch x := v.Float(); {
	case math.Float64bits(x) == 0:
		f.WriteByte('0')
	case math.IsNaN(x) || math.IsInf(x, 0):
		fmt.Fprintf(f, f.nonFinite, x)
	default:
		number, _ := json.Marshal(v.Interface()) // A finite number cannot fail.
		f.Write(number)
	}
}

func (f formatter) quote(s string) {
	var quoted bytes.Buffer
	e := json.NewEncoder(&quoted)
	e.SetEscapeHTML(false)
	_ = e.Encode(s) // Neither a string nor a buffer can fail.
	f.Write(bytes.TrimSuffix(quoted.Bytes(), []byte("\n")))
}
