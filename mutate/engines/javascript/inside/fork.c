// A Node.js addon for fork(2), on Linux. It declares what it needs of Node, so it builds with no
// header of Node's.
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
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

static handle wait_for(handle env, handle call) {
  size_t count = 1;
  handle argument;
  int32_t pid;
  napi_get_cb_info(env, call, &count, &argument, NULL, NULL);
  napi_get_value_int32(env, argument, &pid);
  waitpid(pid, NULL, 0);
  return NULL;
}

handle napi_register_module_v1(handle env, handle exports) {
  handle function;
  napi_create_function(env, NULL, 0, fork_node, NULL, &function);
  napi_set_named_property(env, exports, "fork", function);
  napi_create_function(env, NULL, 0, wait_for, NULL, &function);
  napi_set_named_property(env, exports, "waitFor", function);
  return exports;
}
