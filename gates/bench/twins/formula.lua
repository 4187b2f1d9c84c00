function Formula(out, x, y, a)
	for i = 1, #out do
		local v = y[i]
		out[i] = a * x[i] + v * v - 1.5
	end
end
