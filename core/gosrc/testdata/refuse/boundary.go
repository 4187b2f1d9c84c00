package p

func Entry(a [1 << 16]byte) { // ERROR passing a value as large as
	println() // ERROR print
}
