package xxhash

func Run(in []byte) uint64 { return Sum64(in) }
