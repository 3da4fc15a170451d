// Usage: get HOST PORT. One HTTP request on a bare socket.
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

int main(int count, char **words) {
  struct addrinfo *found;
  if (count < 3 || getaddrinfo(words[1], words[2], &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0) {
    puts("no such name");
    return 1;
  }
  int server = -1;
  for (struct addrinfo *one = found; one && server < 0; one = one->ai_next) {
    server = socket(one->ai_family, SOCK_STREAM, 0);
    if (connect(server, one->ai_addr, one->ai_addrlen) != 0) server = -1;
  }
  if (server < 0) {
    perror("connect");
    return 1;
  }
  dprintf(server, "GET /c HTTP/1.1\r\nHost: %s:%s\r\n\r\n", words[1], words[2]);
  // The answer is a UUID.
  char answer[512] = "", *body = NULL;
  for (ssize_t size = 0, more = 1; more > 0 && !(body && strlen(body) == 4 + 36); body = strstr(answer, "\r\n\r\n")) {
    size += more = read(server, answer + size, sizeof answer - 1 - size);
  }
  puts(body ? body + 4 : "no answer");
  return 0;
}
