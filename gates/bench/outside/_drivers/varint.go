package binary

func Run(out []byte, in []uint64) (sum uint64) {
	end := 0
	for _, x := range in {
		end += PutUvarint(out[end:], x>>(x%64))
	}
	for rest := out[:end]; len(rest) > 0; {
		x, size := Uvarint(rest)
		sum, rest = sum+x, rest[size:]
	}
	return sum
}
