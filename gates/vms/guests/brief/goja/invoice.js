function price(item) {
  const cents = item.cents * item.quantity;
  return item.quantity > 5 ? Math.floor(cents * 9 / 10) : cents;
}

const totals = {};
for (let i = 0; i < 400; i++) {
  const item = {group: "group" + i % 7, cents: 100 + i * 37 % 900, quantity: 1 + i % 9};
  totals[item.group] = (totals[item.group] || 0) + price(item);
}
print(totals.group0, totals.group6);
