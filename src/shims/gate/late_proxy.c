// A process that outlives the recording still has our proxy in its variables and its shim. Once the recorder is gone,
// the gate answers in that proxy's place, and passes everything on untouched.
#include "gate.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LARGEST_HEAD = 64 * 1024 };

static struct addrinfo *look_up(const char *host, const char *port) {
  struct addrinfo *found = NULL;
  return getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) == 0 ? found : NULL;
}

// Takes `host`, `host:port` or `[address]:port`. Returns the connection, or -1 with a word for what went wrong.
static int dial(const char *authority, const char **failure) {
  char host[256] = "", port[8] = "80";
  if (sscanf(authority, "[%255[^]]]:%7[0-9]", host, port) < 1) sscanf(authority, "%255[^:]:%7[0-9]", host, port);
  struct addrinfo *found = look_up(host, port);
  *failure = "unresolved";
  int server = -1;
  for (const struct addrinfo *one = found; one && server < 0; one = one->ai_next) {
    server = socket(one->ai_family, SOCK_STREAM, 0);
    if (server < 0 || connect(server, one->ai_addr, one->ai_addrlen) == 0) continue;
    *failure = errno == ECONNREFUSED ? "refused" : errno == ETIMEDOUT ? "timeout" : "unreachable";
    close(server);
    server = -1;
  }
  if (found) freeaddrinfo(found);
  return server;
}

static void answer_lookup(int client, const char *host) {
  struct addrinfo *found = look_up(host, NULL);
  char body[4096] = "{\"addresses\":[", address[INET6_ADDRSTRLEN];
  size_t size = strlen(body);
  for (const struct addrinfo *one = found; one && size + sizeof address + 8 < sizeof body; one = one->ai_next) {
    if (getnameinfo(one->ai_addr, one->ai_addrlen, address, sizeof address, NULL, 0, NI_NUMERICHOST) != 0) continue;
    size += (size_t)snprintf(body + size, sizeof body - size, "%s\"%s\"", body[size - 1] == '[' ? "" : ",", address);
  }
  if (found) freeaddrinfo(found);
  dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s]}", size + 2, body);
}

// `rest` is the head from its HTTP version on.
// The connection ends with this request, since the next one on it could be meant for another server.
static void pass_on_head(int server, const char *rest) {
  bool upgrades = strcasestr(rest, "\nUpgrade:") != NULL;
  for (const char *line = rest; *line && *line != '\r';) {
    size_t size = strcspn(line, "\n") + 1;
    bool is_ours = strncasecmp(line, "Proxy-", 6) == 0 || (!upgrades && strncasecmp(line, "Connection:", 11) == 0);
    if (!is_ours) send_all(server, line, size);
    line += size;
  }
  dprintf(server, "%s\r\n", upgrades ? "" : "Connection: close\r\n");
}

// Returns the connection that the client is to be joined to, or -1 if it has had its answer.
static int serve_request(int client, char *head) {
  char *target = strchr(head, ' '), *rest = target ? strchr(target + 1, ' ') : NULL;
  if (!rest) return -1;
  *target++ = 0;
  *rest = 0;
  char authority[300] = "";
  int path_at = 0;
  if (strncmp(target, "/lookup?host=", 13) == 0) {
    answer_lookup(client, target + 13);
    return -1;
  }
  if (target[0] == '/') {
    dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    return -1;
  }
  bool is_tunnel = strcmp(head, "CONNECT") == 0;
  if (!is_tunnel && sscanf(target, "%*[htpws]://%299[^/?]%n", authority, &path_at) != 1) return -1;
  const char *failure = NULL;
  int server = dial(is_tunnel ? target : authority, &failure);
  if (server < 0) dprintf(client, "HTTP/1.1 502 Bad Gateway\r\nCodeinstances-Failure: %s\r\n\r\n", failure);
  else if (is_tunnel) dprintf(client, "HTTP/1.1 200 Connection established\r\n\r\n");
  else {
    dprintf(server, "%s %s%s ", head, target[path_at] == '/' ? "" : "/", target + path_at);
    pass_on_head(server, rest + 1);
  }
  return server;
}

void late_proxy_serve(int client) {
  char head[LARGEST_HEAD];
  int server = read_head(client, head, sizeof head) ? serve_request(client, head) : -1;
  if (server >= 0) relay(client, server, 0, false);
  else close(client);
}
