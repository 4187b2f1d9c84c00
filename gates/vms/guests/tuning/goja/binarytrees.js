function build(depth) {
  if (depth === 0) return {left: null, right: null};
  return {left: build(depth - 1), right: build(depth - 1)};
}

function size(tree) {
  if (tree.left === null) return 1;
  return 1 + size(tree.left) + size(tree.right);
}

const deepest = 13;
const kept = build(deepest);
let total = 0;
for (let depth = 4; depth <= deepest; depth += 4) {
  for (let i = 0; i < 1 << (deepest - depth + 4); i++) {
    total += size(build(depth));
  }
}
print(total, size(kept));
