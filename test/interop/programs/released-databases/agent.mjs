// Says the first words of Redis and of PostgreSQL to a server of each, and prints the first byte of each answer.
import { once } from "node:events";
import { connect } from "node:net";

const startUp = Buffer.from("\0\0\0\x14\0\x03\0\0user\0agent\0\0");
for (const [host, port, words] of [
  ["cache.example.test", 6379, "*2\r\n$4\r\nINCR\r\n$4\r\nruns\r\n"],
  ["db.example.test", 5432, startUp],
]) {
  const socket = connect({ host, port });
  socket.write(words);
  console.log(
    await once(socket, "data").then(
      ([answer]) => String(answer)[0],
      ({ code }) => code,
    ),
  );
  socket.destroy();
}
