local capacity, total = 5000, 0
for round = 1, 5 do
  local best = {}
  for i = 1, capacity + 1 do best[i] = 0 end
  for item = 1, 150 do
    local weight, value = (item * 53 + round) % 97 + 3, item * 71 % 113
    for room = capacity + 1, weight + 1, -1 do
      best[room] = math.max(best[room], best[room - weight] + value)
    end
  end
  total = total + best[capacity + 1]
end
print(total)
