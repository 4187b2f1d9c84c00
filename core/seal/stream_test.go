package seal

import "testing"

func TestStreamHashesAsAnEncoderDoes(t *testing.T) {
	whole, stream := New("domain"), NewStream("domain")
	for i := range uint64(10_000) {
		whole.U64(i)
		stream.U64(i)
		stream.Drain()
	}
	if held := len(stream.Encoded()); stream.Sum() != whole.Sum() || held > 20_000 {
		t.Errorf("got %v, holding %d bytes; want %v", stream.Sum(), held, whole.Sum())
	}
}
