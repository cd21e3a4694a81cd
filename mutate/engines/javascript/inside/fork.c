// A Node.js addon for fork(2) and for a watchdog, on Linux. It declares what it needs of Node, so it
// builds with no header of Node's.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void *handle;
typedef handle (*callback)(handle env, handle call);

int napi_create_function(handle, const char *, size_t, callback, void *, handle *);
int napi_create_int32(handle, int32_t, handle *);
int napi_create_object(handle, handle *);
int napi_get_cb_info(handle, handle, size_t *, handle *, handle *, void **);
int napi_get_uv_event_loop(handle, handle *);
int napi_get_value_int32(handle, handle, int32_t *);
int napi_set_named_property(handle, handle, const char *, handle);
int napi_throw_error(handle, const char *, const char *);
int uv_loop_fork(handle);

// V8 marks its heap as not to be inherited, which speeds up starting a program.
static void inherit_all_memory(void) {
  FILE *maps = fopen("/proc/self/maps", "re");
  unsigned long start, end;
  while (maps && fscanf(maps, "%lx-%lx%*[^\n]", &start, &end) == 2) {
    madvise((void *)start, end - start, MADV_DOFORK);
  }
  if (maps) fclose(maps);
}

static void set(handle env, handle object, const char *name, int32_t number) {
  handle value;
  napi_create_int32(env, number, &value);
  napi_set_named_property(env, object, name, value);
}

// Gives both processes `{ isChild, pid, socket }`: the child's id, and one end of a socket.
static handle fork_node(handle env, handle call) {
  handle loop, result;
  int ends[2];
  inherit_all_memory();
  pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
  if (pid < 0) {
    napi_throw_error(env, NULL, "fork failed");
    return NULL;
  }
  int is_child = pid == 0;
  close(ends[is_child]);
  napi_get_uv_event_loop(env, &loop);
  if (is_child && (setpgid(0, 0) || uv_loop_fork(loop))) _exit(1);
  napi_create_object(env, &result);
  set(env, result, "isChild", is_child);
  set(env, result, "pid", is_child ? getpid() : pid);
  set(env, result, "socket", ends[!is_child]);
  return result;
}

enum { MOST_ARGUMENTS = 6, TICK_MILLISECONDS = 100 };

static void read_numbers(handle env, handle call, int32_t numbers[MOST_ARGUMENTS]) {
  size_t count = MOST_ARGUMENTS;
  handle arguments[MOST_ARGUMENTS];
  napi_get_cb_info(env, call, &count, arguments, NULL, NULL);
  for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
    numbers[i] = 0;
    if (i < count) napi_get_value_int32(env, arguments[i], &numbers[i]);
  }
}

static handle wait_for(handle env, handle call) {
  int32_t numbers[MOST_ARGUMENTS];
  read_numbers(env, call, numbers);
  waitpid(numbers[0], NULL, 0);
  return NULL;
}

enum { MILLISECONDS, SOCKET, TEST, GROWING_KIB, GROWING_MILLISECONDS, MOST_KIB };
static int32_t watched[MOST_ARGUMENTS], computed;

// A test whose memory is growing may run on, to show which limit it would meet first.
static void on_tick(int number) {
  struct rusage used;
  getrusage(RUSAGE_SELF, &used);
  computed += TICK_MILLISECONDS;
  int runs_on = used.ru_maxrss > watched[GROWING_KIB] && computed < watched[GROWING_MILLISECONDS];
  int is_large = used.ru_maxrss > watched[MOST_KIB];
  if (is_large || (computed > watched[MILLISECONDS] && !runs_on)) {
    char line[64];
    const char *form = "{\"overran\": \"%s\", \"test\": %d}\n";
    int length = snprintf(line, sizeof line, form, is_large ? "memory" : "timeout", watched[TEST]);
    _exit(write(watched[SOCKET], line, length) != length);
  }
}

// Takes the numbers of `watched`, or none to stop. Once the test has computed for that long, or is
// that large, the process says so on the socket and exits. A signal reaches even an endless loop.
static handle watch(handle env, handle call) {
  struct itimerval timer = {0};
  struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
  setitimer(ITIMER_VIRTUAL, &timer, NULL);
  read_numbers(env, call, watched);
  computed = 0;
  if (watched[MILLISECONDS]) {
    timer.it_value.tv_usec = timer.it_interval.tv_usec = 1000 * TICK_MILLISECONDS;
    sigaction(SIGVTALRM, &action, NULL);
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
  }
  return NULL;
}

handle napi_register_module_v1(handle env, handle exports) {
  handle function;
  napi_create_function(env, NULL, 0, fork_node, NULL, &function);
  napi_set_named_property(env, exports, "fork", function);
  napi_create_function(env, NULL, 0, wait_for, NULL, &function);
  napi_set_named_property(env, exports, "waitFor", function);
  napi_create_function(env, NULL, 0, watch, NULL, &function);
  napi_set_named_property(env, exports, "watch", function);
  return exports;
}
