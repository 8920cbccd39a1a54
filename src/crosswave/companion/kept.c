#include "kept.h"

#include <string.h>
#include <sys/stat.h>

#include "cache_folder.h"

uint32_t cw_crc32(const char* data, size_t size) {
  uint32_t table[256], crc = ~0u;
  for (uint32_t byte = 0; byte < 256; byte++) {
    table[byte] = byte;
    for (int bit = 0; bit < 8; bit++)
      table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
  }
  while (size--) crc = crc >> 8 ^ table[(crc ^ (unsigned char)*data++) & 0xff];
  return ~crc;
}

/* The file holds the product, then its CRC-32, then the bundle that it was made from. */
static const char* from_cache(const char* kind, const char* key, const char* bundle, size_t size) {
  char name[96], path[PATH_MAX];
  struct stat status;
  uint32_t crc;
  snprintf(name, sizeof name, "%s/%s/bundles", kind, key);
  FILE* file = cw_path_in_cache(name, path) ? fopen(path, "rbe") : NULL;
  if (!file) return NULL;
  const size_t whole = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
  char* content = whole > size + sizeof crc ? (char*)malloc(whole) : NULL;
  const int is_read = content && fread(content, 1, whole, file) == whole;
  fclose(file);
  if (is_read && memcmp(content + whole - size, bundle, size) == 0) {
    const size_t new_size = whole - size - sizeof crc;
    memcpy(&crc, content + new_size, sizeof crc);
    if (crc == cw_crc32(content, new_size)) return (const char*)realloc(content, new_size + 1);
  }
  free(content);
  return NULL;
}

const char* cw_kept(const char* job, const char* kind, const char* bundle, size_t size,
                    const char* part, const char* targets, cw_message* refusal) {
  char key[64];
  snprintf(key, sizeof key, "%08x%08zx%08x%08x", cw_crc32(bundle, size), size,
           cw_crc32(part, strlen(part)), cw_crc32(targets, strlen(targets)));
  const char* kept = from_cache(kind, key, bundle, size);
  if (kept) return kept;
  cw_message request = {NULL, 0, 0};
  cw_add_bytes(&request, "bundle", bundle, size);
  cw_add_text(&request, "part", part);
  cw_add_text(&request, "targets", targets);
  cw_add_text(&request, "key", key);
  const cw_message reply = cw_ask_again(job, &request);
  const cw_field made = cw_find_field(&reply, "module", 0);
  free(request.data);
  /* Code objects are aligned from its start. */
  if (made.data) return (const char*)memmove(reply.data, made.data, made.size);
  *refusal = reply;
  return NULL;
}
