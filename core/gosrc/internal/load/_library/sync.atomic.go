package atomic

type (
	noCopy  struct{}
	align64 struct{}
)

type Int32 struct {
	_ noCopy
	v int32
}

func (x *Int32) Load() int32
func (x *Int32) Store(value int32)
func (x *Int32) Swap(value int32) int32
func (x *Int32) CompareAndSwap(old, value int32) bool
func (x *Int32) Add(delta int32) int32

func LoadInt32(p *int32) int32
func StoreInt32(p *int32, value int32)
func SwapInt32(p *int32, value int32) int32
func CompareAndSwapInt32(p *int32, old, value int32) bool
func AddInt32(p *int32, delta int32) int32

type Int64 struct {
	_ noCopy
	_ align64
	v int64
}

func (x *Int64) Load() int64
func (x *Int64) Store(value int64)
func (x *Int64) Swap(value int64) int64
func (x *Int64) CompareAndSwap(old, value int64) bool
func (x *Int64) Add(delta int64) int64

func LoadInt64(p *int64) int64
func StoreInt64(p *int64, value int64)
func SwapInt64(p *int64, value int64) int64
func CompareAndSwapInt64(p *int64, old, value int64) bool
func AddInt64(p *int64, delta int64) int64

type Uint32 struct {
	_ noCopy
	v uint32
}

func (x *Uint32) Load() uint32
func (x *Uint32) Store(value uint32)
func (x *Uint32) Swap(value uint32) uint32
func (x *Uint32) CompareAndSwap(old, value uint32) bool
func (x *Uint32) Add(delta uint32) uint32

func LoadUint32(p *uint32) uint32
func StoreUint32(p *uint32, value uint32)
func SwapUint32(p *uint32, value uint32) uint32
func CompareAndSwapUint32(p *uint32, old, value uint32) bool
func AddUint32(p *uint32, delta uint32) uint32

type Uint64 struct {
	_ noCopy
	_ align64
	v uint64
}

func (x *Uint64) Load() uint64
func (x *Uint64) Store(value uint64)
func (x *Uint64) Swap(value uint64) uint64
func (x *Uint64) CompareAndSwap(old, value uint64) bool
func (x *Uint64) Add(delta uint64) uint64

func LoadUint64(p *uint64) uint64
func StoreUint64(p *uint64, value uint64)
func SwapUint64(p *uint64, value uint64) uint64
func CompareAndSwapUint64(p *uint64, old, value uint64) bool
func AddUint64(p *uint64, delta uint64) uint64

type Uintptr struct {
	_ noCopy
	v uintptr
}

func (x *Uintptr) Load() uintptr
func (x *Uintptr) Store(value uintptr)
func (x *Uintptr) Swap(value uintptr) uintptr
func (x *Uintptr) CompareAndSwap(old, value uintptr) bool
func (x *Uintptr) Add(delta uintptr) uintptr

func LoadUintptr(p *uintptr) uintptr
func StoreUintptr(p *uintptr, value uintptr)
func SwapUintptr(p *uintptr, value uintptr) uintptr
func CompareAndSwapUintptr(p *uintptr, old, value uintptr) bool
func AddUintptr(p *uintptr, delta uintptr) uintptr

type Bool struct {
	_ noCopy
	v uint32
}

func (x *Bool) Load() bool
func (x *Bool) Store(value bool)
func (x *Bool) Swap(value bool) bool
func (x *Bool) CompareAndSwap(old, value bool) bool

// update sets a cell to change of what it holds, and returns that.
func update[T any](load func() T, compareAndSwap func(old, value T) bool, change func(T) T) T {
	for {
		if old := load(); compareAndSwap(old, change(old)) {
			return old
		}
	}
}

func (x *Int32) And(mask int32) int32 {
	return update(x.Load, x.CompareAndSwap, func(old int32) int32 { return old & mask })
}

func (x *Int32) Or(mask int32) int32 {
	return update(x.Load, x.CompareAndSwap, func(old int32) int32 { return old | mask })
}

func (x *Int64) And(mask int64) int64 {
	return update(x.Load, x.CompareAndSwap, func(old int64) int64 { return old & mask })
}

func (x *Int64) Or(mask int64) int64 {
	return update(x.Load, x.CompareAndSwap, func(old int64) int64 { return old | mask })
}

func (x *Uint32) And(mask uint32) uint32 {
	return update(x.Load, x.CompareAndSwap, func(old uint32) uint32 { return old & mask })
}

func (x *Uint32) Or(mask uint32) uint32 {
	return update(x.Load, x.CompareAndSwap, func(old uint32) uint32 { return old | mask })
}

func (x *Uint64) And(mask uint64) uint64 {
	return update(x.Load, x.CompareAndSwap, func(old uint64) uint64 { return old & mask })
}

func (x *Uint64) Or(mask uint64) uint64 {
	return update(x.Load, x.CompareAndSwap, func(old uint64) uint64 { return old | mask })
}

func (x *Uintptr) And(mask uintptr) uintptr {
	return update(x.Load, x.CompareAndSwap, func(old uintptr) uintptr { return old & mask })
}

func (x *Uintptr) Or(mask uintptr) uintptr {
	return update(x.Load, x.CompareAndSwap, func(old uintptr) uintptr { return old | mask })
}
