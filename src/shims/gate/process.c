// What /proc tells of a caller.
#include "gate.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The same on every architecture. Older C libraries don't name it.
enum { OPENAT2 = 437 };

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

// The first number on a line of /proc/THREAD/status, or -1.
static long status_number(pid_t thread, const char *field) {
  char line[256];
  return process_find_line(thread, "status", field, line) ? strtol(line + strlen(field), NULL, 10) : -1;
}

pid_t process_of(pid_t thread) {
  long process = status_number(thread, "Tgid:\t");
  return process < 0 ? 0 : (pid_t)process;
}

// Only this call gives back the rights over files that a thread loses with another user's id.
void process_regain_own_files(void) { syscall(SYS_setfsuid, (long)geteuid()); }

// The C library's functions would change every thread. The effective ids stay, and with them the right to change again.
bool process_borrow_user(pid_t thread) {
  int error = errno;
  long user = geteuid() == 0 ? status_number(thread, "Uid:\t") : -1;
  long group = user >= 0 ? status_number(thread, "Gid:\t") : -1;
  if (group >= 0) process_regain_own_files();
  bool is_borrowed =
      group >= 0 && syscall(SYS_setresgid, group, -1L, -1L) == 0 && syscall(SYS_setresuid, user, -1L, -1L) == 0;
  if (is_borrowed) {
    syscall(SYS_setfsgid, group);
    syscall(SYS_setfsuid, user);
  }
  errno = error;
  return is_borrowed;
}

bool process_shares_namespace(pid_t thread, const char *kind) {
  char name[32];
  snprintf(name, sizeof name, "ns/%s", kind);
  struct stat ours, theirs;
  // A kernel that was built without such namespaces has no entry for anyone.
  if (!stat_entry(getpid(), name, &ours)) return true;
  return stat_entry(thread, name, &theirs) && ours.st_ino == theirs.st_ino;
}

bool process_has_own_network(pid_t thread) {
  struct stat ours, theirs;
  return stat_entry(getpid(), "ns/net", &ours) && stat_entry(thread, "ns/net", &theirs) && ours.st_ino != theirs.st_ino;
}

bool process_shares_files(pid_t thread) {
  struct stat ours, theirs;
  return process_shares_namespace(thread, "mnt") && stat("/", &ours) == 0 && stat_entry(thread, "root", &theirs) &&
         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

int process_open_path(pid_t thread, const char *path) {
  static const char *const OWN_FOLDERS[][2] = {{"/proc/self/", ""}, {"/proc/thread-self/", ""}, {"/dev/fd/", "fd/"}};
  char ours[256];
  for (size_t index = 0; index < sizeof OWN_FOLDERS / sizeof *OWN_FOLDERS; index++) {
    size_t size = strlen(OWN_FOLDERS[index][0]);
    if (strncmp(path, OWN_FOLDERS[index][0], size) != 0) continue;
    snprintf(ours, sizeof ours, "/proc/%d/%s%s", thread, OWN_FOLDERS[index][1], path + size);
    return open(ours, O_PATH);
  }
  bool is_absolute = path[0] == '/';
  snprintf(ours, sizeof ours, "/proc/%d/%s", thread, is_absolute ? "root" : "cwd");
  int start = open(ours, O_PATH);
  if (start < 0) return -1;
  // Under another root, a link to an absolute path must be followed from that root.
  struct open_how how = {.flags = O_PATH, .resolve = RESOLVE_IN_ROOT};
  int found = is_absolute && !process_shares_files(thread) ? (int)syscall(OPENAT2, start, path, &how, sizeof how)
                                                           : openat(start, path, O_PATH);
  int error = errno;
  close(start);
  errno = error;
  return found;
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

bool process_environment_lacks(pid_t thread, const char *text) {
  FILE *file = open_entry(thread, "environ");
  if (!file) return false;
  char *entry = NULL;
  size_t room = 0;
  bool lacks = true;
  // A process that gives itself a title writes over these entries, which then say nothing.
  while (lacks && getdelim(&entry, &room, 0, file) > 0) lacks = strchr(entry, '=') && !strstr(entry, text);
  free(entry);
  fclose(file);
  return lacks;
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
  bool is_found = stat_entry(thread, name, &found) ||
                  (errno == EACCES && process_borrow_user(thread) && stat_entry(thread, name, &found));
  return is_found && S_ISSOCK(found.st_mode) ? found.st_ino : 0;
}
