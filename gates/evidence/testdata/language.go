package language

import "errors"

type Item struct {
	Name  string
	Price int32
}

var (
	days       = [...]string{"Monday", "Tuesday", "Wednesday"}
	ErrNoItems = errors.New("no such item")
)

func Trim(s string) string {
	for len(s) > 0 && s[0] == ' ' {
		s = s[1:]
	}
	return s
}

func Day(n int) string { return days[n] }

func Dearest(items []Item) *Item {
	var best *Item
	for i := range items {
		if best == nil || items[i].Price > best.Price {
			best = &items[i]
		}
	}
	return best
}

func Discount(items []Item, i int) (Item, error) {
	if i >= len(items) {
		return Item{}, ErrNoItems
	}
	items[i].Price--
	return items[i], nil
}

func Tail(items []Item) []Item { return items[1:] }

// Depth never returns for a negative n, and its recursion cannot become a loop.
func Depth(n int) int {
	if n == 0 {
		return 0
	}
	return max(Depth(n-1), 0)>>40 + n
}
