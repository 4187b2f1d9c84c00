function BranchMix(x, reps)
	local state, sum = 0, 0
	for _ = 1, reps do
		for i = 1, #x do
			state = state + 17
			if state >= 97 then state = state - 97 end
			if state < 48 then sum = sum + x[i] else sum = sum - x[i] end
		end
	end
	return sum
end
