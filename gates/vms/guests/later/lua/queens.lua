local function place(n, row, columns, rising, falling)
  if row > n then return 1 end
  local count = 0
  for column = 1, n do
    if not (columns[column] or rising[row + column] or falling[row - column + n]) then
      columns[column], rising[row + column], falling[row - column + n] = true, true, true
      count = count + place(n, row + 1, columns, rising, falling)
      columns[column], rising[row + column], falling[row - column + n] = false, false, false
    end
  end
  return count
end

local function flags(n)
  local list = {}
  for i = 1, n do list[i] = false end
  return list
end

local total = 0
for _ = 1, 12 do total = total + place(10, 1, flags(10), flags(20), flags(20)) * 10 + place(10, 2, flags(10), flags(20), flags(20)) end
print(total)
