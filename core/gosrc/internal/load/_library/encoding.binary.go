package binary

type (
	littleEndian struct{}
	bigEndian    struct{}
)

var (
	LittleEndian, NativeEndian littleEndian
	BigEndian                  bigEndian
)

func (littleEndian) Uint16(b []byte) uint16
func (littleEndian) PutUint16(b []byte, v uint16)
func (littleEndian) Uint32(b []byte) uint32
func (littleEndian) PutUint32(b []byte, v uint32)
func (littleEndian) Uint64(b []byte) uint64
func (littleEndian) PutUint64(b []byte, v uint64)

func (bigEndian) Uint16(b []byte) uint16
func (bigEndian) PutUint16(b []byte, v uint16)
func (bigEndian) Uint32(b []byte) uint32
func (bigEndian) PutUint32(b []byte, v uint32)
func (bigEndian) Uint64(b []byte) uint64
func (bigEndian) PutUint64(b []byte, v uint64)

const MaxVarintLen16, MaxVarintLen32, MaxVarintLen64 = 3, 5, 10

func PutUvarint(buf []byte, x uint64) (n int) {
	for ; x > 0x7f; x, n = x>>7, n+1 {
		buf[n] = 0x80 | byte(x)
	}
	buf[n] = byte(x)
	return n + 1
}

func Uvarint(buf []byte) (x uint64, n int) {
	for _, b := range buf {
		last := b <= 0x7f
		n++
		if n > MaxVarintLen64 || n == MaxVarintLen64 && last && b > 1 {
			return 0, -n
		}
		x |= uint64(b&0x7f) << uint(7*(n-1))
		if last {
			return x, n
		}
	}
	return 0, 0
}

func PutVarint(buf []byte, x int64) int { return PutUvarint(buf, uint64(x<<1^x>>63)) }

func Varint(buf []byte) (int64, int) {
	zigzag, n := Uvarint(buf)
	return int64(zigzag>>1) ^ -int64(zigzag&1), n
}
