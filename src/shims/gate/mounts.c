// Mounts in a namespace that only the program and its descendants are in. They end with the last of those.
#include "gate.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool write_text(const char *path, const char *text) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool is_written = write(file, text, strlen(text)) >= 0;
  close(file);
  return is_written;
}

static bool map_to_itself(const char *path, unsigned id) {
  char line[40];
  snprintf(line, sizeof line, "%u %u 1", id, id);
  return write_text(path, line);
}

static bool join(char path[PATH_MAX], const char *folder, const char *name) {
  if (snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX) return true;
  errno = ENAMETOOLONG;
  return false;
}

bool mounts_begin(void) {
  unsigned user = geteuid(), group = getegid();
  bool is_apart = unshare(CLONE_NEWNS) == 0 ||
                  (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_text("/proc/self/setgroups", "deny") &&
                   map_to_itself("/proc/self/uid_map", user) && map_to_itself("/proc/self/gid_map", group));
  // Otherwise our mounts could spread back to the namespace that we left.
  return is_apart && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

bool mounts_bind(const char *source, const char *target) {
  return mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0;
}

bool mounts_bind_read_only(const char *source, const char *target) {
  struct statvfs system;
  if (!mounts_bind(source, target) || statvfs(target, &system) != 0) return false;
  // A user namespace may not drop these, and both calls number them alike.
  unsigned long kept = system.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  return mount(NULL, target, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL) == 0;
}

// The options name each folder from the current one or by a descriptor, since a path may hold their separators.
static bool overlay(int lower, const char *scratch) {
  if (chdir(scratch) != 0) return false;
  static const char *const PARTS[] = {"upper", "work", "view"};
  for (size_t index = 0; index < 3; index++) {
    if (mkdir(PARTS[index], 0755) != 0 && errno != EEXIST) return false;
  }
  char options[100];
  snprintf(options, sizeof options, "lowerdir=/proc/self/fd/%d,upperdir=upper,workdir=work,userxattr", lower);
  return mount("overlay", "view", "overlay", 0, options) == 0;
}

bool mounts_view(const char *folder, const char *scratch) {
  int lower = open(folder, O_PATH | O_CLOEXEC);
  if (lower < 0) return false;
  // An overlay can't keep its writes on another overlay, which is what a container's own disk is.
  bool is_shown = overlay(lower, scratch) ||
                  (mount("tmpfs", scratch, "tmpfs", 0, "mode=0700") == 0 && overlay(lower, scratch)) ||
                  mounts_bind_read_only(folder, "view");
  close(lower);
  return is_shown;
}

// An entry that has just gone, or that we may not look at, is left out.
static void bring_over(const char *folder, const char *scratch, const char *name) {
  char source[PATH_MAX], target[PATH_MAX];
  struct stat status;
  if (!join(source, folder, name) || !join(target, scratch, name) || lstat(source, &status) != 0) return;
  if (S_ISLNK(status.st_mode)) {
    char pointed[PATH_MAX] = {0};
    if (readlink(source, pointed, sizeof pointed - 1) <= 0 || symlink(pointed, target) != 0) errno = 0;
    return;
  }
  int made = S_ISDIR(status.st_mode) ? mkdir(target, 0700) : mknod(target, S_IFREG | 0600, 0);
  if (made == 0 || errno == EEXIST) mounts_bind(source, target);
}

static bool is_among(const char *name, char **names, size_t count) {
  for (size_t index = 0; index < count; index++) {
    if (strcmp(name, names[index]) == 0) return true;
  }
  return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

bool mounts_graft(const char *folder, const char *scratch, char **names, size_t count) {
  struct stat before;
  DIR *entries = stat(scratch, &before) == 0 ? opendir(folder) : NULL;
  if (!entries) return false;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    if (!is_among(entry->d_name, names, count)) bring_over(folder, scratch, entry->d_name);
  }
  closedir(entries);
  utimensat(AT_FDCWD, scratch, (struct timespec[]){before.st_atim, before.st_mtim}, 0);
  if (strcmp(folder, "/") != 0) return mounts_bind(scratch, folder);
  // A mount on top of the root is never seen. `chroot` would do, but after it no user namespace can be made, and an
  // agent's own sandbox needs one.
  return mounts_bind(scratch, scratch) && chdir(scratch) == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
         umount2(".", MNT_DETACH) == 0 && chdir("/") == 0;
}
