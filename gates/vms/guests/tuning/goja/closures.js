function counter(step) {
  let count = 0;
  return () => count += step;
}

const compose = (f, g) => x => g(f(x));

class Account {
  constructor(balance) {
    this.balance = balance;
  }

  deposit(amount) {
    this.balance += amount;
  }

  withdraw(amount) {
    if (amount > this.balance) return false;
    this.balance -= amount;
    return true;
  }
}

let total = 0;
for (let round = 0; round < 14000; round++) {
  const next = counter(round % 7 + 1);
  const scale = compose(x => x + round, x => x * 3 % 101);
  const savings = new Account(100);
  for (let i = 0; i < 100; i++) {
    savings.deposit(scale(next()));
    if (savings.withdraw(60)) total++;
  }
  total += savings.balance;
}
print(total);
