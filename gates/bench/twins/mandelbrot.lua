function Mandelbrot(out, width, height, limit)
	for row = 0, height - 1 do
		local ci = 2 * row / height - 1
		for col = 0, width - 1 do
			local cr = 3 * col / width - 2
			local zr, zi, n = 0, 0, 0
			while n < limit and zr * zr + zi * zi <= 4 do
				local real = zr * zr - zi * zi + cr
				zi = 2 * zr * zi + ci
				zr = real
				n = n + 1
			end
			out[row * width + col + 1] = n
		end
	end
end
