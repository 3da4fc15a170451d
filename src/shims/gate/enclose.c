// Gives a program the copy of its workspace in place of the user's files. The recorder decides every step:
//
//   mounts | bind SOURCE TARGET | read-only SOURCE TARGET | view FOLDER SCRATCH
//   graft FOLDER SCRATCH COUNT NAME... | guard COUNT PATH... | enter FOLDER
//
// With no program after the steps, it only finds out whether they work.
#include "gate.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// As env(1) exits when it fails itself.
enum { FAILED = 125 };

static bool is_step(char **words, size_t left, const char *name, size_t size) {
  return strcmp(words[0], name) == 0 && left >= size;
}

// Returns how many words the step took, or 0 if it failed.
static size_t take_step(char **words, size_t left) {
  if (is_step(words, left, "mounts", 1)) return mounts_begin() ? 1 : 0;
  if (is_step(words, left, "enter", 2)) return chdir(words[1]) == 0 ? 2 : 0;
  if (is_step(words, left, "bind", 3)) return mounts_bind(words[1], words[2]) ? 3 : 0;
  if (is_step(words, left, "read-only", 3)) return mounts_bind_read_only(words[1], words[2]) ? 3 : 0;
  if (is_step(words, left, "view", 3)) return mounts_view(words[1], words[2]) ? 3 : 0;
  if (is_step(words, left, "graft", 4)) {
    size_t count = strtoul(words[3], NULL, 10);
    if (count <= left - 4) return mounts_graft(words[1], words[2], words + 4, count) ? 4 + count : 0;
  }
  if (is_step(words, left, "guard", 2)) {
    size_t count = strtoul(words[1], NULL, 10);
    if (count <= left - 2) return guard_folders(words + 2, count) ? 2 + count : 0;
  }
  errno = EINVAL;
  return 0;
}

int enclose(char **words) {
  size_t left = 0;
  while (words[left]) left++;
  while (left > 0 && strcmp(words[0], "--") != 0) {
    size_t taken = take_step(words, left);
    if (taken == 0) {
      fprintf(stderr, "%s%s%s: %s\n", words[0], left > 1 ? " " : "", left > 1 ? words[1] : "", strerror(errno));
      return FAILED;
    }
    words += taken;
    left -= taken;
  }
  if (left < 3) return 0;
  execv(words[1], words + 2);
  if (errno == ENOEXEC) {
    // A script with no `#!` line is a shell script.
    words[2] = words[1];
    words[1] = "/bin/sh";
    execv(words[1], words + 1);
  }
  fprintf(stderr, "codeinstances: can't start %s: %s\n", words[1], strerror(errno));
  return FAILED;
}
