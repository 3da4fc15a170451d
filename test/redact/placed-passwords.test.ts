import { expect, test } from "bun:test";
import { KEPT_COMMAND_PLACES, withFedPasswords, withPasswords } from "../../src/redact/placed-passwords.ts";

const hide = () => "*";
const hidden = (words: string[]) => withFedPasswords(withPasswords(words, KEPT_COMMAND_PLACES, hide), hide);
const sh = (line: string) => ["sh", "-c", line];

const WITH_PASSWORD = [
  "sshpass -p PW ssh -p 22 host",
  "sshpass -pPW ssh host",
  "/usr/bin/mysql -uroot -pPW shop",
  "mongosh -u bob -p PW",
  "sudo docker login -u bob -p PW registry",
  "curl -u bob:PW https://example.test",
  "aws configure set aws_secret_access_key PW",
  "openssl rsa -in key.pem -passin pass:PW",
  "curl -b session=PW https://example.test",
  "tool --password PW",
  "tool --password=PW",
];

test("a password is found by its place, in words and in a script", () => {
  const commands = [
    ...WITH_PASSWORD.flatMap((line) => [line.split(" "), sh(`cd x && ${line} | tail`)]),
    ["psql", "host=db password=PW dbname=shop"],
    ["isql", "Driver={SQL Server};Uid=bob;Pwd=PW;"],
    ["git", "-c", "http.extraHeader=Authorization: Basic PW", "fetch"],
    sh("mysql -p'PW'"),
    sh("echo PW | sudo -S true"),
    sh(`printf '%s' "PW" | docker login --password-stdin`),
    sh("gh auth login --with-token <<< 'PW'"),
  ];
  for (const words of commands)
    expect(hidden(words).join(" ").replaceAll("'", "")).toBe(words.join(" ").replace("PW", "*").replaceAll("'", ""));
});

test("what only looks like such a place stays, so that a change to it shows", () => {
  const commands = [
    ...["docker run -p 80:80 app", "mysql -p shop", "psql --password shop", "grep password=x file"].map((line) =>
      line.split(" "),
    ),
    ...["docker run --name mongo -p 27017:27017 mongo", "docker run --name mysql -p3306:3306 mysql"].map(sh),
    ...['mysql -p"$PW"', "mysql; mkdir -pv x", "A=1 grep password=x file", "echo text | sudo tee file"].map(sh),
  ];
  expect(commands.map(hidden)).toEqual(commands);
});
