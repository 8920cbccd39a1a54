// What generated and hand-written functions are made with. Each failure has been through `finish`.
#pragma once

namespace nv {

struct CUstream_st;

static inline Status result(Status status) { return finish(status); }
static inline Status invalid() { return finish(kInvalid); }

static inline Status unsupported(const char* call, const char* what, const char* way_forward) {
  fprintf(stderr, "crosswave: %s: %s is not supported; %s\n", call, what, way_forward);
  return finish(kUnsupported);
}

static inline void tell_unsupported(char& is_told, const char* name, const char* way_forward) {
  if (__atomic_test_and_set(&is_told, __ATOMIC_RELAXED)) return;
  fprintf(stderr, "crosswave: %s is not supported; %s\n", name,
          *way_forward ? way_forward : "AMD's libraries have nothing like it, so leave it out");
}

static inline Status unsupported(const char* name) {
  char is_told = 0;
  tell_unsupported(is_told, name, "");
  return finish(kUnsupported);
}

// HIP's null stream is the legacy one, and several of its calls crash on hipStreamLegacy.
static inline hipStream_t hip_stream(const void* stream) {
  return (size_t)stream == 1 ? nullptr : (hipStream_t)stream;
}

static inline CUstream_st* or_per_thread(CUstream_st* stream) {
  return stream ? stream : (CUstream_st*)2;
}

template <class From, class To>
void copy_bits(const From& from, To& to) {
  static_assert(sizeof from == sizeof to);
  __builtin_memcpy((void*)&to, (const void*)&from, sizeof to);
}

template <class To, class From>
To bits(const From& from) {
  To to;
  copy_bits(from, to);
  return to;
}

// Becomes any pointer.
struct untyped {
  explicit untyped(void* pointer) : pointer(pointer) {}
  template <class T>
  operator T*() const {
    return (T*)pointer;
  }
  void* pointer;
};

template <class From, class To>
Status resize(From from, To& to) {
  to = (To)from;
  return (From)to == from && (to > 0) == (from > 0) ? Status() : invalid();
}

template <class T>
Status require_zero(const T& field, const char* name) {
  static const char zeros[sizeof field] = {};
  return memcmp(&field, zeros, sizeof field) == 0 ? Status() : unsupported(name);
}

// Zeroed. `data` is null only if there is no memory.
template <class T>
struct Array {
  explicit Array(size_t length) : length(length), data((T*)calloc(length ?: 1, sizeof(T))) {}
  Array(const Array&) = delete;
  ~Array() { free(data); }
  const size_t length;
  T* const data;
};

// The caller may keep the array while it asks for another, so none is ever freed.
template <class T>
static const T* lasting_zeros(size_t count) {
  static __thread void* zeros;
  static __thread size_t length;
  if (count >= length) {
    void* more = calloc(2 * count + 1, sizeof(T));
    if (!more) return nullptr;
    zeros = more, length = 2 * count + 1;
  }
  return static_cast<const T*>(zeros);
}

// A constant on both sides. If HIP has none, `missing` is its name; those come last in a table.
struct Pair {
  long cuda, hip;
  const char* missing;
};

struct Pairs {
  const Pair* begin() const { return first; }
  const Pair* end() const { return first + count; }
  const Pair* first;
  size_t count;
};

#define CW_PAIRS(name, ...)                                         \
  [[maybe_unused]] static const Pair name##_rows[] = {__VA_ARGS__}; \
  [[maybe_unused]] static const Pairs name = {name##_rows, sizeof name##_rows / sizeof(Pair)}

CW_PAIRS(only_zero, {0, 0, nullptr});

// Where several of NVIDIA's constants share one of HIP's, the one with its number is meant.
static inline const Pair* find_hip(Pairs pairs, int hip) {
  const Pair* found = nullptr;
  for (const Pair& pair : pairs) {
    if (!pair.missing && (int)pair.hip == hip && (!found || pair.cuda == hip)) found = &pair;
  }
  return found;
}

static inline Status status_from(Pairs pairs, int hip) {
  if (hip == 0) return Status();
  const Pair* pair = find_hip(pairs, hip);
  return pair ? (Status)pair->cuda : kUnknown;
}

template <class To>
Status choice_to_hip(Pairs pairs, int from, To& to) {
  for (const Pair& pair : pairs) {
    if ((int)pair.cuda != from) continue;
    to = (To)pair.hip;
    return pair.missing ? unsupported(pair.missing) : Status();
  }
  return invalid();
}

template <class To>
Status choice_from_hip(Pairs pairs, int from, To& to) {
  const Pair* pair = find_hip(pairs, from);
  if (pair) to = (To)pair->cuda;
  return pair ? Status() : finish(kUnknown);
}

template <class To>
Status bits_to_hip(Pairs pairs, unsigned long from, To& to) {
  unsigned long bits = 0;
  for (const Pair& pair : pairs) {
    if (!pair.cuda || pair.cuda & ~from) continue;
    if (pair.missing) return unsupported(pair.missing);
    bits |= pair.hip;
    from &= ~pair.cuda;
  }
  to = (To)bits;
  return from ? invalid() : Status();
}

// HIP may have set flags of its own, which mean nothing to a CUDA program.
template <class To>
Status bits_from_hip(Pairs pairs, unsigned long from, To& to) {
  unsigned long bits = 0;
  for (const Pair& pair : pairs) {
    if (pair.hip && !(pair.hip & ~from)) bits |= pair.cuda;
  }
  to = (To)bits;
  return Status();
}

struct Export {
  const char* name;
  void* address;
  int since;  // The version of CUDA that brought it.
};

// Null if the library has no such function.
[[maybe_unused]] static const Export* exported_function(const char* name);

}  // namespace nv
