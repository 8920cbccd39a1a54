/* Has a Python process of Crosswave's do jobs for the running program. toolchain/service.py is the
 * other side.
 *
 * The files in this folder are linked into users' programs, which may be in C. They are also valid
 * C++, for the emulator's runtime.
 */
#ifndef CROSSWAVE_SERVICE_H
#define CROSSWAVE_SERVICE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A list of fields. Each is a line with its key and its size, then that many bytes, then a zero. */
typedef struct cw_message {
  char* data;
  size_t size;
  int lacks_memory;
} cw_message;

typedef struct cw_field {
  char* data;
  size_t size;
} cw_field;

#pragma GCC visibility push(hidden)

void cw_add_bytes(cw_message* message, const char* key, const void* data, size_t size);
void cw_add_text(cw_message* message, const char* key, const char* text);

/* The field that follows `index` others with its key. Its data is null if there is none. */
cw_field cw_find_field(const cw_message* message, const char* key, size_t index);

/* Gives the socket to it, or a negated errno. The service lasts until that is closed. */
int cw_start_service(const char* const* command);

/* Adds to `reply`, which then has a "log". Returns 0 if the service has stopped. */
int cw_exchange(int service, const char* job, const cw_message* request, cw_message* reply);

/* One job of run/services. Without a reply, this makes one whose "log" says why. Each job has a
 * process of its own, so threads compile at once, and each job sees the present folder. */
cw_message cw_ask(const char* job, const cw_message* request);

/* The same, for jobs that are many and need no folder. Their process stays. */
cw_message cw_ask_again(const char* job, const cw_message* request);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
