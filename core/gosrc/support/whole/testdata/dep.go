package dep

var hidden = [...]string{"a", "b"}

func Name(i int) string { return name(i) }

func name(i int) string { return hidden[i] }

func Twice(n int) int { return 2 * n }
