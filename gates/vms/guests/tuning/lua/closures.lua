local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end

local function compose(f, g)
  return function(x) return g(f(x)) end
end

local Account = {}
Account.__index = Account

function Account.new(balance)
  return setmetatable({balance = balance}, Account)
end

function Account:deposit(amount)
  self.balance = self.balance + amount
end

function Account:withdraw(amount)
  if amount > self.balance then return false end
  self.balance = self.balance - amount
  return true
end

local total = 0
for round = 1, 14000 do
  local next = counter(round % 7 + 1)
  local scale = compose(function(x) return x + round end, function(x) return x * 3 % 101 end)
  local savings = Account.new(100)
  for _ = 1, 100 do
    savings:deposit(scale(next()))
    if savings:withdraw(60) then total = total + 1 end
  end
  total = total + savings.balance
end
print(total)
