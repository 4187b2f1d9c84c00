local source = string.rep("total_1 = (price + 250) * count - tax / 100; ", 200)
local function class(c)
  if c >= "0" and c <= "9" then return "number" end
  if c >= "a" and c <= "z" or c == "_" then return "name" end
  return c == " " and "space" or "symbol"
end

local function tokens(text)
  local list, i = {}, 1
  while i <= #text do
    local kind, start = class(text:sub(i, i)), i
    i = i + 1
    while kind ~= "symbol" and i <= #text do
      local following = class(text:sub(i, i))
      if following ~= kind and not (kind == "name" and following == "number") then break end
      i = i + 1
    end
    if kind ~= "space" then list[#list + 1] = {kind = kind, text = text:sub(start, i - 1)} end
  end
  return list
end

local names, length = 0, 0
for _ = 1, 100 do
  for _, token in ipairs(tokens(source)) do
    if token.kind == "name" then names = names + 1 end
    length = length + #token.text
  end
end
print(names, length)
