import { total } from "./basket.mjs";

const found = total([{ price: 4, count: 3 }]);
console.log(found === 12 ? "The test passes." : `The test fails: three books at 4 cost ${found}, not 12.`);
process.exitCode = found === 12 ? 0 : 1;
