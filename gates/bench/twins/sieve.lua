-- The flag of the number i is composite[i + 1].
function Sieve(composite)
	local n = #composite
	for i = 1, n do composite[i] = false end
	for i = 2, math.sqrt(n) do
		if not composite[i + 1] then
			for j = i * i + 1, n, i do composite[j] = true end
		end
	end
	local count = 0
	for i = 3, n do
		if not composite[i] then count = count + 1 end
	end
	return count
end
