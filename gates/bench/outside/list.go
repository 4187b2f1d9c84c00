package outside

import (
	"encoding/ascii85"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/golang/snappy"
)

// All lists the programs. Every third one is held out, so add new ones at the end.
func All() []Program {
	const fips, crypto, gonum = "crypto/internal/fips140/", "golang.org/x/crypto/", "gonum.org/v1/gonum/"
	list := []Program{
		// Hashes.
		{Name: "md5", packages: []string{"crypto/md5"}, args: hashed},
		{Name: "sha256", packages: []string{fips + "sha256"}, args: hashed},
		{Name: "sha1", packages: []string{"crypto/sha1"}, args: hashed},
		{Name: "keccak", packages: []string{crypto + "sha3"}, args: hashed},
		{Name: "blake2b", packages: []string{crypto + "blake2b"}, args: hashed},
		{Name: "sha512", packages: []string{fips + "sha512"}, args: hashed},
		{Name: "crc32", packages: []string{"hash/crc32"}, args: hashed},
		{Name: "adler32", packages: []string{"hash/adler32"}, args: hashed},
		{Name: "xxhash", packages: []string{"github.com/cespare/xxhash/v2"}, args: hashed},
		// Ciphers.
		{Name: "chacha20", packages: []string{crypto + "chacha20", "runtime"}, args: transformed},
		{Name: "poly1305", packages: []string{crypto + "internal/poly1305"}, args: transformed},
		{Name: "salsa20", packages: []string{crypto + "salsa20/salsa"}, args: transformed},
		{Name: "aes", packages: []string{fips + "aes"}, args: transformed},
		{Name: "blowfish", packages: []string{crypto + "blowfish"}, args: transformed},
		{Name: "ghash", packages: []string{fips + "aes/gcm"}, args: transformed},
		// Big numbers.
		{Name: "p256", packages: []string{fips + "nistec/fiat"}, args: wide},
		{Name: "curve25519", packages: []string{fips + "edwards25519/field"}, args: hashed},
		{Name: "uint256", packages: []string{"github.com/holiman/uint256"}, args: wide},
		{Name: "bigmul", packages: []string{"math/big"}, args: wide},
		{Name: "ntt", packages: []string{fips + "mlkem"}, args: wide},
		{Name: "bigdiv", packages: []string{"math/big"}, args: wide},
		// Codecs.
		{Name: "base64", ErrorType: named[base64.CorruptInputError]("base64_CorruptInputError"), packages: []string{"encoding/base64"}, args: transformed},
		{Name: "hex", ErrorType: named[hex.InvalidByteError]("hex_InvalidByteError"), packages: []string{"encoding/hex"}, args: transformed},
		{Name: "ascii85", ErrorType: named[ascii85.CorruptInputError]("ascii85_CorruptInputError"), packages: []string{"encoding/ascii85"}, args: transformed},
		{Name: "utf8", packages: []string{"unicode/utf8"}, args: func(in *Inputs) []any { return []any{in.multilingual(1 << 17)} }},
		{Name: "varint", packages: []string{"encoding/binary"}, args: func(in *Inputs) []any { return []any{make([]byte, 10<<15), in.words(1 << 15)} }},
		{Name: "base32", packages: []string{"encoding/base32"}, args: transformed},
		// Compression.
		{Name: "snappy", packages: []string{"github.com/golang/snappy"}, args: compressed},
		{Name: "unsnappy", packages: []string{"github.com/golang/snappy"}, args: func(in *Inputs) []any { return []any{make([]byte, 1<<17), snappy.Encode(nil, in.text(1<<17))} }},
		{Name: "deflate", packages: []string{"compress/flate"}, args: func(in *Inputs) []any { return []any{in.text(1 << 17)} }},
		{Name: "huffman", packages: []string{"compress/flate", "sort"}, args: compressed},
		{Name: "hpack", packages: []string{"golang.org/x/net/http2/hpack"}, args: func(in *Inputs) []any { return []any{make([]byte, 1<<17), string(in.text(1 << 16))} }},
		{Name: "bwt", packages: []string{"compress/bzip2"}, args: func(in *Inputs) []any { return []any{make([]uint32, 1<<16), in.text(1 << 16)} }},
		// Images.
		{Name: "idct", packages: []string{"image/jpeg"}, args: picture},
		{Name: "pngfilter", packages: []string{"image/png"}, args: picture},
		{Name: "fdct", packages: []string{"image/jpeg"}, args: picture},
		{Name: "paeth", packages: []string{"image/png"}, args: picture},
		{Name: "drawover", packages: []string{"image/draw", "image"}, args: picture},
		{Name: "ycbcr", packages: []string{"image/color"}, args: picture},
		// Parsing.
		{Name: "json", ErrorType: named[*json.SyntaxError]("*json_SyntaxError"), packages: []string{"encoding/json", "strconv"}, args: func(in *Inputs) []any { return []any{in.document(1 << 15)} }},
		{Name: "parsefloat", ErrorType: named[errorCode]("strconv_Error"), packages: []string{"internal/strconv"}, args: func(in *Inputs) []any { return []any{in.decimals(1 << 13)} }},
		{Name: "pathclean", packages: []string{"path"}, args: func(in *Inputs) []any { return []any{strings.ReplaceAll(string(in.text(1<<16)), " ", "/")} }},
		{Name: "itoa", packages: []string{"internal/strconv"}, args: func(in *Inputs) []any { return []any{make([]byte, 20<<14), in.words(1 << 14)} }},
		{Name: "levenshtein", packages: []string{"github.com/agnivade/levenshtein"}, args: func(in *Inputs) []any { return []any{string(in.text(1 << 12))} }},
		{Name: "dates", packages: []string{"time"}, args: wide},
		// Sorting.
		{Name: "pdqsort", packages: []string{"slices", "cmp"}, args: unsorted},
		{Name: "suffixarray", packages: []string{"index/suffixarray"}, args: func(in *Inputs) []any { return []any{make([]int32, 1<<15), in.text(1 << 15)} }},
		{Name: "stablesort", packages: []string{"slices", "cmp"}, args: unsorted},
		// Numerics.
		{Name: "dgemm", packages: []string{gonum + "blas/gonum", gonum + "internal/asm/f64"}, args: func(in *Inputs) []any {
			return []any{make([]float64, 64*64), in.floats(64 * 64), in.floats(64 * 64), 64}
		}},
		{Name: "fft", packages: []string{gonum + "dsp/fourier/internal/fftpack"}, args: func(in *Inputs) []any { return []any{make([]float64, 3*3840), make([]int, 15), in.floats(3840)} }},
		{Name: "quantile", packages: []string{gonum + "mathext"}, args: func(in *Inputs) []any { return []any{in.floats(1 << 13)} }},
		{Name: "pcg", packages: []string{"math/rand/v2"}, args: func(in *Inputs) []any { return []any{make([]uint64, 1<<14), in.words(2)} }},
		{Name: "coverage", packages: []string{"golang.org/x/image/vector"}, args: func(in *Inputs) []any {
			return []any{make([]byte, 1<<14), fill(1<<14, func() uint32 { return uint32(in.random.IntN(2049) - 1024) })}
		}},
		{Name: "argon2", packages: []string{crypto + "argon2"}, args: wide},
	}
	for i := range list {
		list[i].HeldOut = i%3 == 2
	}
	return list
}

func hashed(in *Inputs) []any      { return []any{in.bytes(1 << 15)} }
func transformed(in *Inputs) []any { return []any{make([]byte, 4<<15), in.bytes(1 << 15)} }
func wide(in *Inputs) []any        { return []any{in.words(1 << 12)} }
func compressed(in *Inputs) []any  { return []any{make([]byte, 2<<17), in.text(1 << 17)} }
func picture(in *Inputs) []any     { return []any{make([]byte, 1<<16), in.pixels(1 << 16)} }
func unsorted(in *Inputs) []any    { return []any{make([]uint64, 1<<14), in.words(1 << 14)} }
