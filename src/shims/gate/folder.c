// While recording, the gate removes the run's folder, because processes that outlive the recorder still need the files
// that their variables name.
#include "gate.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

enum { OPEN_FOLDERS = 8 };

// Roots, and the settings files of curl and wget. None holds anything from the run.
static bool is_still_needed(const char *name) {
  const char *end = name + strlen(name);
  return end - name > 4 && (strcmp(end - 4, ".pem") == 0 || strcmp(end - 2, "rc") == 0);
}

static int remove_if_private(const char *path, const struct stat *found, int kind, struct FTW *place) {
  (void)found, (void)kind;
  if (place->level > 1 || (place->level == 1 && !is_still_needed(path + place->base))) remove(path);
  return 0;
}

static int remove_entry(const char *path, const struct stat *found, int kind, struct FTW *place) {
  (void)found, (void)kind, (void)place;
  remove(path);
  return 0;
}

void folder_remove_private_files(void) { nftw(settings.folder, remove_if_private, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

void folder_remove(void) { nftw(settings.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }
