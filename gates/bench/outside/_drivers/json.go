package json

func Run(in []byte) bool { return checkValid(in, new(scanner)) == nil }
