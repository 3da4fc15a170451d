// Linked into the gate for its tests. The gate has no stderr, and its environment is the program's.
const char *__asan_default_options(void) { return "log_path=" REPORTS; }
const char *__ubsan_default_options(void) { return "print_stacktrace=1:log_path=" REPORTS; }
