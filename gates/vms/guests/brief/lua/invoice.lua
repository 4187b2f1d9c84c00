local function price(item)
  local cents = item.cents * item.quantity
  return item.quantity > 5 and math.floor(cents * 9 / 10) or cents
end

local totals = {}
for i = 0, 299 do
  local item = {group = "group" .. i % 7, cents = 100 + i * 37 % 900, quantity = 1 + i % 9}
  totals[item.group] = (totals[item.group] or 0) + price(item)
end
print(totals.group0, totals.group6)
