local function escapes(cr, ci)
  local zr, zi = 0, 0
  for i = 0, 99 do
    local rr, ii = zr * zr, zi * zi
    if rr + ii > 4 then return i end
    zi = 2 * zr * zi + ci
    zr = rr - ii + cr
  end
  return 100
end

local size, total = 340, 0
for y = 0, size - 1 do
  for x = 0, size - 1 do
    total = total + escapes(2 * x / size - 1.5, 2 * y / size - 1)
  end
end
print(total)
