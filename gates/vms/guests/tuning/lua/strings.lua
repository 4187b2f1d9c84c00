local syllables = {"ka", "lo", "mi", "ren", "tu", "sha", "vo", "ne", "pri", "da", "el", "os"}
local seed = 7
local function random(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local counts, letters = {}, 0
for _ = 1, 20000 do
  local words = {}
  for i = 1, 20 do
    local word = ""
    for _ = 0, random(3) do word = word .. syllables[random(12) + 1] end
    words[i] = word
  end
  local line, start = table.concat(words, " ") .. " ", 1
  while start <= #line do
    local space = line:find(" ", start, true)
    local word = line:sub(start, space - 1)
    counts[word] = (counts[word] or 0) + 1
    if word:sub(1, 1) == "k" then letters = letters + #word end
    start = space + 1
  end
end
local distinct, weighted = 0, 0
for word, count in pairs(counts) do
  distinct, weighted = distinct + 1, weighted + #word * count
end
print(distinct, letters, weighted)
