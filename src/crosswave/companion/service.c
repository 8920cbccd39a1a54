#include "service.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cache_folder.h"

#define CW_SERVICE_VERSION "3"

static void append(cw_message* message, const void* data, size_t size) {
  char* grown = (char*)realloc(message->data, message->size + size + 1);
  message->lacks_memory |= !grown;
  if (!grown) return;
  memcpy(grown + message->size, data, size);
  message->data = grown;
  message->size += size;
  grown[message->size] = 0;
}

void cw_add_bytes(cw_message* message, const char* key, const void* data, size_t size) {
  char line[64];
  append(message, line, (size_t)snprintf(line, sizeof line, "%s %zu\n", key, size));
  append(message, data, size);
  append(message, "", 1);
}

void cw_add_text(cw_message* message, const char* key, const char* text) {
  cw_add_bytes(message, key, text, strlen(text));
}

cw_field cw_find_field(const cw_message* message, const char* key, size_t index) {
  const cw_field none = {NULL, 0};
  for (size_t at = 0; at < message->size;) {
    char* line = message->data + at;
    const size_t key_size = strcspn(line, " ");
    cw_field field;
    field.size = strtoull(line + key_size, &field.data, 10);
    at = (size_t)(++field.data - message->data);
    if (at >= message->size || field.size >= message->size - at) break;
    if (key_size == strlen(key) && memcmp(line, key, key_size) == 0 && index-- == 0) return field;
    at += field.size + 1;
  }
  return none;
}

/* What is preloaded into the program is not meant for the compiler. */
static char** service_environment(void) {
  size_t count = 0, kept = 0;
  while (environ && environ[count]) count++;
  char** entries = (char**)calloc(count + 1, sizeof *entries);
  for (size_t index = 0; entries && index < count; index++) {
    if (strstr(environ[index], "LD_PRELOAD=") != environ[index]) entries[kept++] = environ[index];
  }
  return entries;
}

int cw_start_service(const char* const* command) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return -errno;
  char** environment = service_environment();
  posix_spawn_file_actions_t actions;
  pid_t child;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const int error = posix_spawnp(&child, *command, &actions, NULL, (char**)command, environment);
  posix_spawn_file_actions_destroy(&actions);
  free(environment);
  close(ends[1]);
  if (error) close(ends[0]);
  while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR) { /* It forks, and this leaves. */
  }
  return error ? -error : ends[0];
}

static int send_all(int service, const cw_message* message) {
  for (size_t done = 0; done < message->size && !message->lacks_memory;) {
    const ssize_t count = send(service, message->data + done, message->size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return 0;
    if (count > 0) done += (size_t)count;
  }
  return !message->lacks_memory;
}

/* A request ends with its job, and a reply with its log. */
int cw_exchange(int service, const char* job, const cw_message* request, cw_message* reply) {
  cw_message ending = {NULL, 0, 0};
  cw_add_text(&ending, "version", CW_SERVICE_VERSION);
  cw_add_text(&ending, "job", job);
  const int is_sent = send_all(service, request) && send_all(service, &ending);
  free(ending.data);
  while (is_sent && !reply->lacks_memory) {
    char buffer[1 << 14];
    const ssize_t count = recv(service, buffer, sizeof buffer, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    append(reply, buffer, (size_t)count);
    if (cw_find_field(reply, "log", 0).data) return 1;
  }
  return 0;
}

/* That of the command which started the program, or else the one that last linked with this cache.
 * The link is not followed further, as a virtual environment is known by the name of its Python. */
static const char* find_python(char linked[PATH_MAX]) {
  const char* named = cw_variable("CROSSWAVE_PYTHON");
  char link[PATH_MAX];
  if (named) return named;
  const ssize_t size =
      cw_path_in_cache("crosswave-python", link) ? readlink(link, linked, PATH_MAX - 1) : 0;
  if (size <= 0) return "python3";
  linked[size] = 0;
  return linked;
}

/* Takes `service`, or starts one if that is negative. It is negative again after a failure. */
static cw_message ask(int* service, const char* job, const cw_message* request) {
  char linked[PATH_MAX], text[PATH_MAX + 256];
  /* -P keeps a file in the program's folder from standing in for a module. */
  const char* command[] = {find_python(linked), "-P", "-m", "crosswave.run.services", NULL};
  cw_message reply = {NULL, 0, 0};
  if (*service < 0) *service = cw_start_service(command);
  if (*service >= 0 && cw_exchange(*service, job, request, &reply)) return reply;
  if (*service >= 0) close(*service);
  *service = -1;
  reply.size = 0;
  snprintf(text, sizeof text,
           "the program compiles as it runs, and got no answer from Crosswave in %s\n"
           "  hint: install Crosswave on this machine, and start the program with "
           "'crosswave run'\n",
           command[0]);
  cw_add_text(&reply, "log", text);
  return reply;
}

cw_message cw_ask(const char* job, const cw_message* request) {
  int service = -1;
  const cw_message reply = ask(&service, job, request);
  if (service >= 0) close(service);
  return reply;
}

/* The program may have forked since, or closed the descriptor and got its number again. */
cw_message cw_ask_again(const char* job, const cw_message* request) {
  static char is_busy;
  static int service = -1;
  static pid_t owner;
  static ino_t inode;
  struct stat status;
  if (__atomic_test_and_set(&is_busy, __ATOMIC_ACQUIRE)) return cw_ask(job, request);
  if (owner != getpid() || fstat(service, &status) != 0 || status.st_ino != inode) service = -1;
  const cw_message reply = ask(&service, job, request);
  owner = getpid();
  inode = fstat(service, &status) == 0 ? status.st_ino : 0;
  __atomic_clear(&is_busy, __ATOMIC_RELEASE);
  return reply;
}
