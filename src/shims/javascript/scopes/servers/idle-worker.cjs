// Runs in the place of a cluster's further workers on replay. It ends when the primary does.
require("node:cluster");
process.on("message", () => {});
