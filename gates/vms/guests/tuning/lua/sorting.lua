local function quicksort(a, low, high, less)
  while low < high do
    local pivot, i, j = a[math.floor((low + high) / 2)], low, high
    while i <= j do
      while less(a[i], pivot) do i = i + 1 end
      while less(pivot, a[j]) do j = j - 1 end
      if i <= j then
        a[i], a[j] = a[j], a[i]
        i, j = i + 1, j - 1
      end
    end
    quicksort(a, low, j, less)
    low = i
  end
end

local seed, checksum = 42, 0
for _ = 1, 14 do
  local a = {}
  for i = 1, 20000 do
    seed = seed * 16807 % 2147483647
    a[i] = seed % 100000
  end
  quicksort(a, 1, #a, function(x, y) return x < y end)
  for _, x in ipairs(a) do checksum = (checksum * 31 + x) % 1000003 end
end
print(checksum)
