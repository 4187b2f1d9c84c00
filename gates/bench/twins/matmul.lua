function MatMul(c, a, b, n)
	for i = 1, #c do c[i] = 0 end
	for i = 0, n - 1 do
		for k = 0, n - 1 do
			local to, from = i * n, k * n
			local scale = a[to + k + 1]
			for j = 1, n do
				c[to + j] = c[to + j] + scale * b[from + j]
			end
		end
	end
end
