def price(item):
    cents = item["cents"] * item["quantity"]
    return cents * 9 // 10 if item["quantity"] > 5 else cents

def main():
    totals = {}
    for i in range(600):
        item = {"group": "group%d" % (i % 7), "cents": 100 + i * 37 % 900, "quantity": 1 + i % 9}
        totals[item["group"]] = totals.get(item["group"], 0) + price(item)
    print(totals["group0"], totals["group6"])

main()
