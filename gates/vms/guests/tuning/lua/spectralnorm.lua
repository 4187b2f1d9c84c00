local function entry(i, j)
  return 1 / ((i + j - 2) * (i + j - 1) / 2 + i)
end

local function times(u, transposed)
  local n, v = #u, {}
  for i = 1, n do
    local sum = 0
    for j = 1, n do
      sum = sum + u[j] * (transposed and entry(j, i) or entry(i, j))
    end
    v[i] = sum
  end
  return v
end

local u, v = {}, nil
for i = 1, 250 do u[i] = 1 end
for _ = 1, 10 do
  v = times(times(u, false), true)
  u = times(times(v, false), true)
end
local uv, vv = 0, 0
for i, x in ipairs(v) do
  uv = uv + u[i] * x
  vv = vv + x * x
end
print(string.format("%.12f", math.sqrt(uv / vv)))
