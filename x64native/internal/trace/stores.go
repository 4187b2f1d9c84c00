package trace

import "unsafe"

// A storeBuffer holds the stores of a dry run, in chains by the low bits of their addresses.
type storeBuffer struct {
	list   []bufferedStore
	chains [128]int32 // the index of the latest, plus one
}

type bufferedStore struct {
	at      unsafe.Pointer
	value   Words
	earlier int32 // in its chain
}

func (b *storeBuffer) chain(at unsafe.Pointer) *int32 {
	return &b.chains[uintptr(at)>>3%uintptr(len(b.chains))]
}

func (b *storeBuffer) reset() {
	for i := range b.list {
		*b.chain(b.list[i].at) = 0
	}
	b.list = b.list[:0]
}

func (b *storeBuffer) add(at unsafe.Pointer, value Words) {
	b.list = append(b.list, bufferedStore{at, value, *b.chain(at)})
	*b.chain(at) = int32(len(b.list))
}

// find returns what was last stored at an address, or nil.
func (b *storeBuffer) find(at unsafe.Pointer) *Words {
	for i := *b.chain(at); i != 0; i = b.list[i-1].earlier {
		if b.list[i-1].at == at {
			return &b.list[i-1].value
		}
	}
	return nil
}
