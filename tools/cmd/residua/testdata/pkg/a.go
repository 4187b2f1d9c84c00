package pkg

func Twice(x int) int { return add(x, x) }
