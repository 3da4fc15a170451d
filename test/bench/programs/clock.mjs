// A million reads of Date.now(), and one after the loop. A replay prints the same.
let sum = 0;
for (let count = 0; count < 1_000_000; count++) sum = (sum + Date.now()) % 1e9;
console.log(sum, Date.now());
