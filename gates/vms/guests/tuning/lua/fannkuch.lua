local function fannkuch(n)
  local order, work, count = {}, {}, {}
  for i = 1, n do order[i], count[i] = i, i end
  local most, checksum, sign = 0, 0, 1
  while true do
    for i = 1, n do work[i] = order[i] end
    local flips = 0
    while work[1] ~= 1 do
      local low, high = 1, work[1]
      while low < high do
        work[low], work[high] = work[high], work[low]
        low, high = low + 1, high - 1
      end
      flips = flips + 1
    end
    if flips > most then most = flips end
    checksum = checksum + sign * flips
    sign = -sign

    -- Rotate ever longer prefixes until one has turns left.
    for r = 2, n + 1 do
      if r > n then return checksum, most end
      local first = order[1]
      for i = 1, r - 1 do order[i] = order[i + 1] end
      order[r] = first
      count[r] = count[r] - 1
      if count[r] > 0 then break end
      count[r] = r
    end
  end
end

print(fannkuch(9))
