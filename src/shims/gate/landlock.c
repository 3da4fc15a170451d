// Landlock can only allow, and a rule covers all that is below its path. So to keep writes from one folder, we allow
// them in every other entry of each folder above it. See https://docs.kernel.org/userspace-api/landlock.html.
#include "gate.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

// From linux/landlock.h, which older systems lack. The calls have these numbers on every processor that we build for.
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446, ASK_VERSION = 1, PATH_BENEATH = 1 };
// Before version 3, Linux 6.2, `truncate` wasn't covered.
enum { LEAST_VERSION = 3 };
// Writing and truncating a file. The rights from bit 4 to bit 13 are those to remove, make and move entries.
enum { FILE_WRITES = 1 << 1 | 1 << 14, ALL_WRITES = FILE_WRITES | 0x3ff0 };

struct __attribute__((packed)) rule {
  uint64_t allowed;
  int32_t descriptor;
};

enum relation { APART, ABOVE, GUARDED };

static enum relation relation_of(const char *path, char **paths, size_t count) {
  enum relation found = APART;
  size_t size = strlen(path);
  for (size_t index = 0; index < count; index++) {
    if (strncmp(paths[index], path, size) != 0) continue;
    if (paths[index][size] == '\0') return GUARDED;
    if (paths[index][size] == '/') found = ABOVE;
  }
  return found;
}

static void allow(int ruleset, const char *path) {
  struct stat status;
  int descriptor = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return;
  if (fstat(descriptor, &status) == 0 && !S_ISLNK(status.st_mode)) {
    struct rule rule = {S_ISDIR(status.st_mode) ? ALL_WRITES : FILE_WRITES, descriptor};
    syscall(ADD_RULE, ruleset, PATH_BENEATH, &rule, 0);
  }
  close(descriptor);
}

// `folder` is empty for the root.
static void allow_the_rest(int ruleset, const char *folder, char **paths, size_t count) {
  DIR *entries = opendir(*folder ? folder : "/");
  if (!entries) return;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    char path[PATH_MAX];
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    if (snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) >= PATH_MAX) continue;
    enum relation relation = relation_of(path, paths, count);
    if (relation == APART) allow(ruleset, path);
    else if (relation == ABOVE) allow_the_rest(ruleset, path, paths, count);
  }
  closedir(entries);
}

bool guard_folders(char **paths, size_t count) {
  if (syscall(CREATE_RULESET, NULL, 0, ASK_VERSION) < LEAST_VERSION) {
    errno = ENOTSUP;
    return false;
  }
  uint64_t handled = ALL_WRITES;
  int ruleset = (int)syscall(CREATE_RULESET, &handled, sizeof handled, 0);
  if (ruleset < 0) return false;
  allow_the_rest(ruleset, "", paths, count);
  bool is_guarded = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(RESTRICT_SELF, ruleset, 0) == 0;
  close(ruleset);
  return is_guarded;
}
