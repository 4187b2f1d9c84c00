def counter(step):
    count = [0]

    def next():
        count[0] += step
        return count[0]

    return next

def compose(f, g):
    return lambda x: g(f(x))

def account(balance):
    self = {"balance": balance}

    def deposit(amount):
        self["balance"] += amount

    def withdraw(amount):
        if amount > self["balance"]:
            return False
        self["balance"] -= amount
        return True

    self.update(deposit = deposit, withdraw = withdraw)
    return self

def main():
    total = 0
    for round in range(9000):
        next = counter(round % 7 + 1)
        scale = compose(lambda x: x + round, lambda x: x * 3 % 101)
        savings = account(100)
        for _ in range(100):
            savings["deposit"](scale(next()))
            if savings["withdraw"](60):
                total += 1
        total += savings["balance"]
    print(total)

main()
