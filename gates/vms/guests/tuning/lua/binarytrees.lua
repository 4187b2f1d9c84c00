local function build(depth)
  if depth == 0 then return {} end
  return {build(depth - 1), build(depth - 1)}
end

local function size(tree)
  if not tree[1] then return 1 end
  return 1 + size(tree[1]) + size(tree[2])
end

local deepest = 14
local kept, total = build(deepest), 0
for depth = 4, deepest, 4 do
  for _ = 1, 2 ^ (deepest - depth + 4) do
    total = total + size(build(depth))
  end
end
print(total, size(kept))
