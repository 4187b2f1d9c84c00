package time

func Run(in []uint64) (sum int) {
	for _, x := range in {
		seconds := absSeconds(x >> 8)
		year, month, day := seconds.days().date()
		hour, minute, second := seconds.clock()
		sum += year ^ int(month)*day + hour*minute ^ second
	}
	return sum
}
