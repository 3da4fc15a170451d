// What /proc tells of a caller.
#include "gate.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *open_entry(pid_t thread, const char *name) {
  char path[96];
  snprintf(path, sizeof path, "/proc/%d/%s", thread, name);
  return fopen(path, "re");
}

static bool stat_entry(pid_t thread, const char *name, struct stat *into) {
  char path[96];
  snprintf(path, sizeof path, "/proc/%d/%s", thread, name);
  return stat(path, into) == 0;
}

bool process_read(pid_t thread, const char *name, char *into, size_t room) {
  FILE *file = open_entry(thread, name);
  size_t size = file ? fread(into, 1, room - 1, file) : 0;
  if (file) fclose(file);
  into[size] = 0;
  return size > 0;
}

bool process_find_line(pid_t thread, const char *name, const char *text, char line[static 256]) {
  FILE *file = open_entry(thread, name);
  if (!file) return false;
  bool found = false;
  while (!found && fgets(line, 256, file)) found = strstr(line, text) != NULL;
  fclose(file);
  return found;
}

pid_t process_of(pid_t thread) {
  char line[256];
  return process_find_line(thread, "status", "Tgid:\t", line) ? (pid_t)strtol(line + strlen("Tgid:"), NULL, 10) : 0;
}

bool process_shares_namespace(pid_t thread, const char *kind) {
  char name[32];
  snprintf(name, sizeof name, "ns/%s", kind);
  struct stat ours, theirs;
  // A kernel that was built without such namespaces has no entry for anyone.
  if (!stat_entry(getpid(), name, &ours)) return true;
  return stat_entry(thread, name, &theirs) && ours.st_ino == theirs.st_ino;
}

bool process_has_our_identity(pid_t thread) {
  static const char *const FIELDS[] = {"Uid:\t", "Gid:\t", "Groups:\t"};
  for (size_t index = 0; index < sizeof FIELDS / sizeof *FIELDS; index++) {
    char ours[256], theirs[256];
    if (!process_find_line(getpid(), "status", FIELDS[index], ours)) return false;
    if (!process_find_line(thread, "status", FIELDS[index], theirs) || strcmp(ours, theirs) != 0) return false;
  }
  return true;
}

// With no route in its main table, a namespace can reach only its own loopback.
bool process_has_way_out(pid_t thread) {
  char line[256];
  if (process_find_line(thread, "net/route", "\t0", line)) return true;
  FILE *routes = open_entry(thread, "net/ipv6_route");
  bool found = false;
  while (routes && !found && fgets(line, sizeof line, routes)) found = strstr(line, " lo\n") == NULL;
  if (routes) fclose(routes);
  return found;
}

ino_t process_inode(pid_t thread, int descriptor) {
  char name[32];
  snprintf(name, sizeof name, "fd/%d", descriptor);
  struct stat found;
  return stat_entry(thread, name, &found) && S_ISSOCK(found.st_mode) ? found.st_ino : 0;
}
