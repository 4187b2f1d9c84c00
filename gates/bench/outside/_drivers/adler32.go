package adler32

func Run(in []byte) uint32 { return Checksum(in) }
