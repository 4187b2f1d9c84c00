local floor = math.floor

local function sort_between(a, lo, hi)
	if lo >= hi then return end
	local pivot = a[floor((lo + hi) / 2)]
	local i, j = lo, hi
	while i <= j do
		while a[i] < pivot do i = i + 1 end
		while a[j] > pivot do j = j - 1 end
		if i <= j then
			local held = a[i]
			a[i] = a[j]
			a[j] = held
			i = i + 1
			j = j - 1
		end
	end
	sort_between(a, lo, j)
	sort_between(a, i, hi)
end

function Quicksort(a)
	sort_between(a, 1, #a)
end
