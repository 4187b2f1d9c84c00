package pkg

func add(x, y int) int { return x + y }
