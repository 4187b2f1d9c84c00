//go:build amd64 || arm64

package gosource

import (
	"bytes"
	"encoding/ascii85"
	"encoding/binary"
	"encoding/hex"
	"go/build"
	"hash/adler32"
	"image/color"
	"math/bits"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"sort"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/residua/residua/core/gosrc"
)

// nameOf returns the import path and name of a package-level function.
func nameOf(fn any) (pkg, name string) {
	full := runtime.FuncForPC(reflect.ValueOf(fn).Pointer()).Name()
	dot := strings.LastIndexByte(full, '.')
	return full[:dot], full[dot+1:]
}

// Go's own source of each function, with the whole of its package, is compiled as if it were the user's.
func TestStandardLibrarySourceAgreesWithItsPackage(t *testing.T) {
	needAMD64(t)
	root := goRoot(t)
	for _, funcs := range [][]any{
		{adler32.Checksum},
		{ascii85.Encode, ascii85.MaxEncodedLen},
		{binary.PutUvarint, binary.PutVarint, binary.Uvarint, binary.Varint},
		{bits.Len64, bits.Mul64, bits.OnesCount64, bits.Reverse32, bits.RotateLeft16, bits.TrailingZeros64},
		{bytes.EqualFold, bytes.TrimSpace},
		{color.CMYKToRGB, color.RGBToCMYK, color.RGBToYCbCr, color.YCbCrToRGB},
		{hex.Encode},
		{path.Ext, path.IsAbs},
		{sort.SearchFloat64s, sort.SearchInts, sort.SearchStrings},
		{strings.EqualFold, strings.TrimSpace},
		{utf16.DecodeRune, utf16.EncodeRune},
		{utf8.DecodeLastRune, utf8.DecodeRuneInString, utf8.EncodeRune, utf8.FullRune, utf8.RuneCountInString, utf8.Valid},
	} {
		importPath, _ := nameOf(funcs[0])
		pkg, err := build.ImportDir(filepath.Join(root, "src", importPath), 0)
		if err != nil {
			t.Fatal(err)
		}
		var files []gosrc.File
		for _, name := range pkg.GoFiles {
			files = append(files, gosrc.File{Name: name, Source: readFile(t, filepath.Join(pkg.Dir, name))})
		}
		for _, fn := range funcs {
			_, name := nameOf(fn)
			t.Run(pkg.Name+"."+name, func(t *testing.T) {
				prog, err := gosrc.CompileFiles(files, name)
				if err != nil {
					t.Fatal(err)
				}
				agree(t, prog, name, reflect.ValueOf(fn), 300)
			})
		}
	}
}
