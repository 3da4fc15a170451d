// Questions to the recorder. Each is one HTTP request to its proxy.
#include "gate.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Later entries are the more exact.
static const struct {
  const char *text;
  int error;
} FAILURES[] = {
    {": refused", ECONNREFUSED},     {": unreachable", ENETUNREACH}, {": unresolved", EHOSTUNREACH},
    {": timeout", ETIMEDOUT},        {": EHOSTUNREACH", EHOSTUNREACH}, {": EADDRNOTAVAIL", EADDRNOTAVAIL},
    {": EACCES", EACCES},            {": EPERM", EPERM},             {": ENOENT", ENOENT},
};

bool send_all(int connection, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t sent = send(connection, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
    if (sent < 0) return false;
    done += (size_t)sent;
  }
  return true;
}

bool read_head(int connection, char *into, size_t room) {
  for (size_t size = 0; size + 1 < room;) {
    ssize_t seen = recv(connection, into + size, room - size - 1, MSG_PEEK);
    if (seen <= 0) return false;
    into[size + (size_t)seen] = 0;
    const char *end = strstr(into, "\r\n\r\n");
    size_t wanted = end ? (size_t)(end - into) + 4 - size : (size_t)seen;
    if (recv(connection, into + size, wanted, 0) != (ssize_t)wanted) return false;
    size += wanted;
    into[size] = 0;
    if (end) return true;
  }
  return false;
}

void hex_encode(const uint8_t *bytes, size_t size, char *into) {
  into[0] = 0;
  for (size_t index = 0; index < size; index++) snprintf(into + 2 * index, 3, "%02x", bytes[index]);
}

static void put_escaped(FILE *query, const char *text, size_t size) {
  for (size_t index = 0; index < size; index++) {
    unsigned char byte = (unsigned char)text[index];
    fprintf(query, isalnum(byte) || byte == '/' || byte == '.' ? "%c" : "%%%02X", byte);
  }
}

// As /proc/net/unix writes it, with an @ for each zero byte. Some runtimes pad the name with them.
static void put_abstract_name(FILE *query, const char *name, size_t size) {
  while (size > 1 && (name[size - 1] == 0 || name[size - 1] == '@')) size--;
  for (size_t index = 0; index < size; index++) put_escaped(query, name[index] == 0 ? "@" : name + index, 1);
}

static void put_link(FILE *query, const char *link) {
  char target[PATH_MAX];
  ssize_t length = readlink(link, target, sizeof target);
  put_escaped(query, target, length > 1 ? (size_t)length : 0);
}

static void put_unix_path(FILE *query, pid_t thread, const struct address *to) {
  char path[sizeof to->local.sun_path + 1] = "", link[64];
  size_t size = to->size - offsetof(struct sockaddr_un, sun_path);
  memcpy(path, to->local.sun_path, size);
  fputs("unix:", query);
  if (size > 0 && path[0] == 0) {
    put_abstract_name(query, path, size);
    return;
  }
  int found = process_open_path(thread, path);
  bool is_missing = found < 0 && errno == ENOENT;
  // A path that is too long for an address is reached by way of a descriptor, which means nothing to anyone else.
  if (found >= 0 && (strncmp(path, "/proc/", 6) == 0 || strncmp(path, "/dev/fd/", 8) == 0)) {
    snprintf(link, sizeof link, "/proc/self/fd/%d", found);
    put_link(query, link);
  } else {
    if (path[0] != '/') {
      snprintf(link, sizeof link, "/proc/%d/cwd", thread);
      put_link(query, link);
      fputc('/', query);
    }
    put_escaped(query, path, strlen(path));
  }
  if (found >= 0) close(found);
  if (!is_missing) fputs("&exists", query);
}

static void put_destination(FILE *query, pid_t thread, const struct address *to) {
  struct address plain = address_unmapped(to);
  char host[INET6_ADDRSTRLEN], interface[IF_NAMESIZE];
  if (plain.any.sa_family == AF_UNIX) {
    put_unix_path(query, thread, to);
  } else if (!address_is_ip(&plain)) {
    fprintf(query, "address-family-%d:0", plain.any.sa_family);
  } else if (plain.any.sa_family == AF_INET) {
    fprintf(query, "%s:%d", inet_ntop(AF_INET, &plain.v4.sin_addr, host, sizeof host), address_port(to));
  } else {
    fprintf(query, "[%s", inet_ntop(AF_INET6, &plain.v6.sin6_addr, host, sizeof host));
    if (if_indextoname(plain.v6.sin6_scope_id, interface)) fprintf(query, "%%25%s", interface);
    fprintf(query, "]:%d", address_port(to));
  }
}

void recorder_describe(const struct call *call, const struct address *to, struct subject *subject) {
  memset(subject, 0, sizeof *subject);
  // The last byte stays zero even if a path is too long to fit.
  FILE *query = fmemopen(subject->query, sizeof subject->query - 1, "w");
  if (!query) return;
  char name[32];
  pid_t process = process_of(call->thread);
  process_read(process, "comm", name, sizeof name);
  fprintf(query, "pid=%d%s&name=", process, to && address_is_local(to) ? "&local" : "");
  put_escaped(query, name, strcspn(name, "\n"));
  fputs("&to=", query);
  if (to) put_destination(query, call->thread, to);
  else fputs("unknown-address:0", query);
  fclose(query);
}

int recorder_ask(const char *question, const struct subject *subject, const char *more) {
  char request[8192];
  int size = snprintf(request, sizeof request, "GET /gate/%s?%s%s HTTP/1.1\r\nProxy-Authorization: %s\r\n\r\n", question,
                      subject->query, more, settings.authorization);
  int connection = session_over || size >= (int)sizeof request ? -1 : socket(AF_INET, SOCK_STREAM, 0);
  if (connection < 0) return -1;
  struct address proxy = recorder_address();
  if (connect(connection, &proxy.any, proxy.size) == 0 && send_all(connection, request, (size_t)size)) return connection;
  close(connection);
  return -1;
}

struct address recorder_address(void) {
  struct address proxy = address_loopback_like(&(struct address){0});
  address_set_port(&proxy, settings.proxy_port);
  return proxy;
}

struct answer recorder_answer(int connection) {
  char head[512];
  struct answer answer = {NO_ANSWER, ECONNRESET};
  if (connection < 0 || !read_head(connection, head, sizeof head) || strlen(head) < strlen("HTTP/1.1 200")) return answer;
  long status = strtol(head + strlen("HTTP/1.1 "), NULL, 10);
  if (status == LEADING || status == TAKEN || status == LOOK_FIRST || status == PASS || status == REFUSED) {
    answer.verdict = (enum verdict)status;
  }
  for (size_t index = 0; index < sizeof FAILURES / sizeof *FAILURES; index++) {
    if (strstr(head, FAILURES[index].text)) answer.error = FAILURES[index].error;
  }
  return answer;
}

struct answer recorder_decide(const char *question, const struct subject *subject, const char *more) {
  int connection = recorder_ask(question, subject, more);
  struct answer answer = recorder_answer(connection);
  if (connection >= 0) close(connection);
  return answer;
}
