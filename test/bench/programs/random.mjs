// A million reads of Math.random(), and one after the loop. A replay prints the same.
let sum = 0;
for (let count = 0; count < 1_000_000; count++) sum = (sum + Math.random()) % 1e9;
console.log(sum, Math.random());
