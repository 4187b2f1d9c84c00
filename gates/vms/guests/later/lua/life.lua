local size = 48
local function grid(fill)
  local rows = {}
  for y = 1, size do
    rows[y] = {}
    for x = 1, size do rows[y][x] = fill(x, y) end
  end
  return rows
end

local cells = grid(function(x, y) return (x * x + 3 * y * x + y) % 7 < 3 and 1 or 0 end)
local alive = 0
for _ = 1, 160 do
  local old = cells
  cells = grid(function(x, y)
    local around = -old[y][x]
    for dy = -2, 0 do
      for dx = -2, 0 do around = around + old[(y + dy) % size + 1][(x + dx) % size + 1] end
    end
    local lives = around == 3 or around == 2 and old[y][x] == 1
    if lives then alive = alive + 1 end
    return lives and 1 or 0
  end)
end
print(alive)
