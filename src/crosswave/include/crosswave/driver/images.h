/* Reading what a program gives as a module: one of ours, or else one to refuse with the reason. */
#ifndef CROSSWAVE_DRIVER_IMAGES_H
#define CROSSWAVE_DRIVER_IMAGES_H

#include "results.h"

#define CW_BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define CW_TEXT_MAGIC "// Crosswave module "
#define CW_BUILD_AGAIN ", which AMD GPUs cannot run; compile its CUDA source with crosswave-nvcc"

/* The calls that take a module in memory are not told its size. */
#define CW_UNKNOWN_SIZE ((size_t)1 << 40)

typedef struct cw_image {
  const char* data;
  size_t size;
  char* owned;
  int needs_linking;
  const char* problem;
} cw_image;

CW_HOST hipError_t cw_reject_image(cw_image* image, hipError_t error, const char* problem) {
  image->problem = problem;
  return error;
}

/* Binary data compares unequal before its end, as every magic number is free of zeros. */
CW_HOST int cw_starts_with(const cw_image* image, const char* magic) {
  return image->size >= strlen(magic) && strncmp(image->data, magic, strlen(magic)) == 0;
}

/* Zero for one that lies past the end. */
CW_HOST uint64_t cw_number_at(const cw_image* image, uint64_t offset, size_t bytes) {
  uint64_t number = 0;
  if (cw_fits(offset, bytes, image->size)) memcpy(&number, image->data + offset, bytes);
  return number;
}

/* Finds the bundle's true size, from the offset and the size of each entry. */
CW_HOST hipError_t cw_measure_bundle(cw_image* image) {
  enum { elf_type = 16, relocatable = 1 };
  size_t cursor = sizeof CW_BUNDLE_MAGIC - 1 + 8, end = 0;
  uint64_t left = cw_number_at(image, cursor - 8, 8);
  for (; left; left--) {
    const uint64_t offset = cw_number_at(image, cursor, 8);
    const uint64_t size = cw_number_at(image, cursor + 8, 8);
    const uint64_t name_size = cw_number_at(image, cursor + 16, 8);
    if (!cw_fits(cursor + 24, name_size, image->size) || !cw_fits(offset, size, image->size)) break;
    if (size && cw_number_at(image, offset + elf_type, 2) == relocatable) image->needs_linking = 1;
    if (end < offset + size) end = offset + size;
    cursor += 24 + name_size;
  }
  if (left || !end) return cw_reject_image(image, hipErrorInvalidImage, "the module is cut short");
  image->size = end;
  return hipSuccess;
}

/* The form that stands for PTX: a line that names it, then a bundle in base64. */
CW_HOST hipError_t cw_decode_text(cw_image* image, const char* text) {
  const char* digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  unsigned held = 0, bits = 0;
  char* bytes;
  if (atoi(text + sizeof CW_TEXT_MAGIC - 1) != 1) {
    return cw_reject_image(image, cwErrorUnsupportedPtxVersion,
                           "a later Crosswave wrote this module; build the program with that too");
  }
  if (!(bytes = (char*)malloc(strlen(text)))) return hipErrorOutOfMemory;
  image->size = 0;
  for (text += strcspn(text, "\n"); *text; text++) {
    const char* digit = strchr(digits, *text);
    if (!digit) continue;
    held = held << 6 | (unsigned)(digit - digits);
    if ((bits += 6) >= 8) bytes[image->size++] = (char)(held >> (bits -= 8));
  }
  free(image->owned);
  image->data = image->owned = bytes;
  return hipSuccess;
}

/* Leaves in `image` what HIP can load. Text must end with a zero. */
CW_HOST hipError_t cw_recognise_image(cw_image* image) {
  enum { elf_machine = 18, nvidia = 190, amd = 224 };
  const char* text;
  if (cw_starts_with(image, "\177ELF")) {
    const uint64_t machine = cw_number_at(image, elf_machine, 2);
    if (machine == amd) return hipSuccess;
    if (machine == nvidia) {
      return cw_reject_image(image, hipErrorNoBinaryForGpu,
                             "this is NVIDIA's machine code (a cubin)" CW_BUILD_AGAIN);
    }
  }
  if (cw_starts_with(image, "\x50\xed\x55\xba") || cw_starts_with(image, "\xb1\x43\x62\x46")) {
    return cw_reject_image(image, hipErrorNoBinaryForGpu,
                           "this is NVIDIA's fat binary" CW_BUILD_AGAIN);
  }
  if ((text = strstr(image->data, CW_TEXT_MAGIC))) {
    const hipError_t status = cw_decode_text(image, text);
    if (status != hipSuccess) return status;
  } else if (strstr(image->data, ".version") && strstr(image->data, ".target")) {
    return cw_reject_image(image, hipErrorInvalidKernelFile, "this is NVIDIA's PTX" CW_BUILD_AGAIN);
  }
  if (cw_starts_with(image, CW_BUNDLE_MAGIC)) return cw_measure_bundle(image);
  if (cw_starts_with(image, "CCOB")) { /* A compressed bundle, which states its size. */
    const uint64_t size = cw_number_at(image, 8, 4);
    if (size && size <= image->size) return hipSuccess;
  }
  return cw_reject_image(image, hipErrorInvalidImage,
                         "this is not a module; make one with nvcc -fatbin, -cubin or -ptx");
}

CW_HOST cw_image cw_image_in_memory(const void* data) {
  const cw_image image = {(const char*)data, CW_UNKNOWN_SIZE, NULL, 0, NULL};
  return image;
}

CW_HOST hipError_t cw_read_image(cw_image* image, const char* path) {
  FILE* file = path ? fopen(path, "rb") : NULL;
  long size;
  *image = cw_image_in_memory(NULL);
  if (!file) return path ? hipErrorFileNotFound : hipErrorInvalidValue;
  size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  rewind(file);
  if ((size_t)size < CW_UNKNOWN_SIZE) image->owned = (char*)calloc((size_t)size + 1, 1);
  if (image->owned) image->size = fread(image->owned, 1, (size_t)size, file);
  fclose(file);
  image->data = image->owned;
  return image->data ? hipSuccess : hipErrorFileNotFound;
}

#undef CW_BUILD_AGAIN

#endif
