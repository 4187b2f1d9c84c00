function Filter(x, y, t, u)
	local count = 0
	for i = 1, #x do
		if x[i] > t and y[i] < u then count = count + 1 end
	end
	return count
end
