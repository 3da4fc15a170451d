// A client with a file of roots of its own ignores the variables that name our authority. As it opens that file, it is
// given a copy in memory with our authority added. The file itself is never changed.
#include "gate.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SLOTS = 4096, LARGEST_BUNDLE = 4 << 20, LARGEST_KEY = 16 << 10 };
// The CONNECT and the ClientHello.
enum { PACKETS_BEFORE_HANDSHAKE = 2 };

static const char CERTIFICATE[] = "-----BEGIN CERTIFICATE-----";

// Each thread's latest connection. Only the dispatching thread uses these.
static struct connection {
  pid_t thread;
  int descriptor;
  bool is_to_proxy;
} connections[SLOTS];

struct opening {
  struct call call;
  char path[512];
  // The socket on which the caller is about to shake hands.
  ino_t socket;
};

void trust_note_connection(const struct call *call, bool is_to_proxy) {
  connections[call->thread % SLOTS] = (struct connection){call->thread, (int)call->args[0], is_to_proxy};
}

// Clients load their roots between connecting and shaking hands. A program that reads the file at any other time may
// print it, send it or write it back, and so must see it as it is. Returns the socket's inode, or 0.
static ino_t socket_shaking_hands(pid_t thread) {
  const struct connection *latest = &connections[thread % SLOTS];
  ino_t inode = latest->thread == thread ? process_inode(thread, latest->descriptor) : 0;
  if (inode == 0) return 0;
  if (!latest->is_to_proxy) return peers_may_shake_hands(inode) ? inode : 0;
  return socket_packets_sent(thread, latest->descriptor, inode) <= PACKETS_BEFORE_HANDSHAKE ? inode : 0;
}

// Java and curl are given our authority as they open their roots. Most other clients have read theirs by now.
bool trust_is_out_of_reach(pid_t thread) {
  char line[256];
  return process_environment_lacks(thread, settings.folder) && !process_find_line(thread, "maps", "/libjvm.so", line) &&
         !process_find_line(thread, "maps", "/libcurl.so", line);
}

static bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

// Returns text that the caller frees, or NULL.
static char *read_file(const char *path, size_t most) {
  FILE *file = fopen(path, "re");
  char *text = file ? malloc(most + 1) : NULL;
  if (text) text[fread(text, 1, most, file)] = 0;
  if (file) fclose(file);
  return text;
}

static void find_file(const struct opening *opening, char path[static PATH_MAX]) {
  const char *written = opening->path;
  snprintf(path, PATH_MAX, "/proc/%d/%s/%s", opening->call.thread, written[0] == '/' ? "root" : "cwd", written);
}

// Appends a line on the caller's connection to the file `clients`: see docs/shim-protocol.md. `roots` may be NULL.
static void report(const struct opening *opening, const char *members, const char *roots) {
  char path[PATH_MAX], line[6 * PATH_MAX + 256];
  int size = sprintf(line, "{\"connection\":\"socket-%llu\",%s", (unsigned long long)opening->socket, members);
  if (roots) {
    size += sprintf(line + size, ",\"roots\":[\"");
    for (const unsigned char *at = (const unsigned char *)roots; *at; at++) {
      if (*at < ' ' || *at == '"' || *at == '\\') size += sprintf(line + size, "\\u%04x", *at);
      else line[size++] = (char)*at;
    }
    size += sprintf(line + size, "\"]");
  }
  size += sprintf(line + size, "}\n");
  snprintf(path, sizeof path, "%s/clients", settings.folder);
  int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  // A line that is lost leaves the client unknown, and the recorder is then careful with it.
  (void)!write(file, line, (size_t)size);
  close(file);
}

// The recorder is to hold the server to the same roots. Whether the client also checks the name doesn't show here.
static void report_roots(const struct opening *opening) {
  char path[PATH_MAX];
  find_file(opening, path);
  report(opening, "\"tolerates\":\"name\",\"isGuess\":true", path);
}

// A client that reads a private key or a list of revoked certificates needs the real server.
static void report_obstacle(const struct opening *opening) {
  char path[PATH_MAX];
  find_file(opening, path);
  struct stat found;
  char *text = stat(path, &found) == 0 && S_ISREG(found.st_mode) ? read_file(path, LARGEST_KEY) : NULL;
  if (text && strstr(text, "PRIVATE KEY-----")) report(opening, "\"obstacle\":\"client-certificate\"", NULL);
  else if (text && strstr(text, "BEGIN X509 CRL")) report(opening, "\"obstacle\":\"own-checks\"", NULL);
  free(text);
}

static char *read_roots(const struct opening *opening) {
  const char *written = opening->path;
  pid_t thread = opening->call.thread;
  char path[PATH_MAX];
  find_file(opening, path);
  struct stat found;
  if (stat(path, &found) != 0 || !S_ISREG(found.st_mode) || found.st_size > LARGEST_BUNDLE) return NULL;
  if (!(found.st_mode & S_IROTH) && !process_has_our_identity(thread)) return NULL;
  // Source code may hold a certificate too, so the name or the first line must say that this is a file of them.
  if (!ends_with(written, ".pem") && !ends_with(written, ".crt")) {
    char *start = read_file(path, strlen(CERTIFICATE));
    bool is_certificate = start && strcmp(start, CERTIFICATE) == 0;
    free(start);
    if (!is_certificate) return NULL;
  }
  char *text = read_file(path, (size_t)found.st_size);
  if (text && strstr(text, CERTIFICATE) && !strstr(text, "PRIVATE KEY")) return text;
  free(text);
  return NULL;
}

// Takes the descriptor, which may be -1 for the file as it is.
static void answer_with(const struct call *call, int descriptor) {
  int given = descriptor < 0 ? -1 : call_give_descriptor(call, descriptor, -1, false);
  if (descriptor >= 0) close(descriptor);
  if (given >= 0) call_return(call, given);
  else call_continue(call);
}

static void add_authority(const void *argument) {
  const struct opening *opening = argument;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/authority.pem", settings.folder);
  char *roots = read_roots(opening);
  process_regain_own_files();
  char *authority = roots ? read_file(path, 8192) : NULL;
  int copy = authority ? memfd_create("roots", 0) : -1;
  if (copy >= 0 && (dprintf(copy, "%s\n%s", roots, authority) < 0 || lseek(copy, 0, SEEK_SET) != 0)) {
    close(copy);
    copy = -1;
  }
  if (copy >= 0) report_roots(opening);
  else report_obstacle(opening);
  free(roots);
  free(authority);
  answer_with(&opening->call, copy);
}

static void note_usual_roots(const void *argument) {
  const struct opening *opening = argument;
  process_regain_own_files();
  report(opening, "\"isGuess\":true", NULL);
  call_continue(&opening->call);
}

// keytool would write what it had read back into the real store.
static void swap_java_roots(const void *argument) {
  const struct call *call = &((const struct opening *)argument)->call;
  char text[256], path[PATH_MAX];
  bool is_java = process_find_line(call->thread, "maps", "/libjvm.so", text);
  bool is_keytool = process_read(process_of(call->thread), "comm", text, sizeof text) && starts_with(text, "keytool");
  process_regain_own_files();
  snprintf(path, sizeof path, "%s/trust.jks", settings.folder);
  answer_with(call, is_java && !is_keytool ? open(path, O_RDONLY) : -1);
}

void trust_open(const struct call *call) {
  struct opening opening = {.call = *call};
  const char *path = opening.path;
  bool is_openat = call->number == SYS_openat;
  void (*task)(const void *) = NULL;
  if (!session_over && call_read_text(call, call->args[is_openat ? 1 : 0], opening.path, sizeof opening.path)) {
    bool is_findable = path[0] == '/' || !is_openat || (int)call->args[0] == AT_FDCWD;
    // Our own files have the authority already, and /dev and /proc mean something else to us than to the caller.
    bool is_ordinary = !starts_with(path, settings.folder) && !starts_with(path, "/dev/") && !starts_with(path, "/proc/");
    bool is_our_bundle = starts_with(path, settings.folder) && ends_with(path, "/bundle.pem");
    if (ends_with(path, "/lib/security/cacerts")) task = swap_java_roots;
    else if (is_findable && (is_ordinary || is_our_bundle) && (opening.socket = socket_shaking_hands(call->thread)))
      task = is_ordinary ? add_authority : note_usual_roots;
  }
  if (!task || !run_apart(task, &opening, sizeof opening)) call_continue(call);
}
