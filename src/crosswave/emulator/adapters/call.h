// One call of a library's routine: its checks, its status, and its work in the stream.
//
// A routine is a function with the parameters that AMD declares. It checks them at once, throwing
// what becomes its status, and leaves all that touches device memory to the work that it queues.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "adapters.h"
#include "numbers.h"
#include "support.h"

namespace adapter {

// Each adapter defines these, with its library's codes.
struct Statuses {
  int no_handle, invalid_value, not_supported, no_memory, failed;
};
extern const Statuses kStatuses;

[[gnu::format(printf, 1, 2)]] std::string text(const char* pattern, ...);
// Says it on standard error, once, and keeps it.
void tell(const std::string& message);
std::string last_message();

// Ends the call with a status. Programs often leave those unchecked, so it also says why.
[[noreturn, gnu::format(printf, 2, 3)]] void refuse(int status, const char* reason, ...);
[[noreturn]] void end_with(int status);
[[gnu::format(printf, 2, 3)]] void require(bool is_valid, const char* reason, ...);
void require_enum(const char* what, int value, int first, int last);
void require_size(const char* name, int64_t size);
void require_success(hipError_t error);

// Ends the program, for a use of a routine that AMD's library has and the emulator does not.
[[noreturn]] void lacks(const char* what);
// Ends the program, as a GPU would, unless that much of an allocation is there.
void expect_on_device(const char* name, const void* address, size_t bytes);
// The bytes from there to the end of the allocation, for a check at the time of the call.
size_t room_at(const void* address);

// Whether it has E4M3 and E5M2. The other GPUs have no such numbers, or another format.
bool has_fp8(int device);

template <class T>
void answer(T* place, std::type_identity_t<T> value) {
  require(place, "the place for the result is null");
  *place = value;
}

// The objects behind handles and descriptors. A stale one is an error and not a crash.
template <class T, class Handle>
void create(Handle* place, T object = {}) {
  require(place, "the place for the result is null");
  *place = reinterpret_cast<Handle>(crosswave::handles<T>().add(std::make_shared<T>(object)));
}

template <class T>
T& find(const void* handle) {
  const auto object = crosswave::handles<T>().find(handle);
  if (!object) refuse(kStatuses.no_handle, "a handle is null, destroyed or of another kind");
  return *object;
}

template <class T, class Handle>
void destroy(Handle handle) {
  find<T>(handle);
  crosswave::handles<T>().remove(handle);
}

// What the handle of a library holds.
struct Context {
  hipStream_t stream = nullptr;
  bool scalars_on_device = false;
  int math_mode = 0;  // These two are only kept, to be read back.
  bool allows_atomics = false;
  std::set<std::string_view> sized_families = {};  // Those whose workspace it was asked about.
};

void create_context(void** handle);
void set_stream(void* handle, hipStream_t stream);
void get_stream(void* handle, hipStream_t* stream);

// One on the host is read at the call, and one on the device when the stream gets there.
template <class T>
struct Scalar {
  T operator*() const { return address ? *address : value; }
  T value;
  const T* address;
};

// Holds a lambda. Every routine has its own, and std::function is slow to compile for each.
class Work {
 public:
  template <class Lambda>
  Work(Lambda lambda)
      : Work(
            new Lambda(lambda), [](void* held) { (*static_cast<Lambda*>(held))(); },
            [](void* held) { delete static_cast<Lambda*>(held); }) {}
  void operator()() const { call_(held_.get()); }

 private:
  using Action = void (*)(void*);
  Work(void* held, Action call, Action release) : held_(held, release), call_(call) {}

  std::shared_ptr<void> held_;
  Action call_;
};

class Call {
 public:
  explicit Call(const Context& context)
      : stream_(context.stream), scalars_on_device_(context.scalars_on_device) {}
  explicit Call(const void* handle) : Call(find<Context>(handle)) {}

  bool scalars_on_device() const { return scalars_on_device_; }

  // These check an operand's shape now, and its memory before the work starts.
  void bytes(const char* name, const void* address, size_t size);
  void array(const char* name, const auto* data, int64_t size) {
    require_size(name, size);
    bytes(name, data, size * sizeof *data);
  }
  void vector(const char* name, const auto* data, int64_t size, int64_t step) {
    array(name, data, size > 0 ? (size - 1) * std::abs(step) + 1 : size);
  }
  void matrix(const char* name, const auto* data, int64_t rows, int64_t columns, int64_t ld) {
    array(name, data, matrix_extent(name, rows, columns, ld));
  }
  template <class T>
  Scalar<T> scalar(const char* name, const T* address) {
    note_scalar(name, address, sizeof(T));
    return scalars_on_device() ? Scalar<T>{{}, address} : Scalar<T>{*address, nullptr};
  }
  void note_scalar(const char* name, const void* address, size_t size);

  void run(Work work);
  void run_and_wait(Work work);
  // For work that writes scalars. If they are the host's, they must be there on return.
  void run_for_scalars(Work work);

  static int64_t matrix_extent(const char* name, int64_t rows, int64_t columns, int64_t ld);

 private:
  struct Operand {
    const char* name;
    const void* address;
    size_t size;
  };

  hipStream_t stream_;
  bool scalars_on_device_;
  std::vector<Operand> operands_;
};

void enter(const char* routine);
const char* routine_name();
int status_of_exception();

template <class Declaration>
struct Entry;

template <class Status, class... Parameters>
struct Entry<Status(Parameters...)> {
  template <const char* name, void (*routine)(Parameters...)>
  static Status call(Parameters... arguments) {
    try {
      enter(name);
      routine(arguments...);
      return Status(0);
    } catch (...) {
      return Status(status_of_exception());
    }
  }
};

}  // namespace adapter

// Where hip/adapters.cpp looks for a routine. AMD's headers give some names a suffix by macro.
#define EXPORT(name, ...) \
  extern "C" [[gnu::visibility("default")]] decltype(name)* const adapted_##name = __VA_ARGS__

// AMD's declaration checks the function's parameters, and chooses among a template's types.
#define PROVIDE(name, ...) PROVIDE_EXPANDED(name, __VA_ARGS__)
#define PROVIDE_EXPANDED(name, ...)            \
  static constexpr char name_##name[] = #name; \
  EXPORT(name, adapter::Entry<decltype(name)>::call<name_##name, __VA_ARGS__>)

#define PROVIDE_REAL(prefix, name, ...)  \
  PROVIDE(prefix##S##name, __VA_ARGS__); \
  PROVIDE(prefix##D##name, __VA_ARGS__)
#define PROVIDE_COMPLEX(prefix, name, ...) \
  PROVIDE(prefix##C##name, __VA_ARGS__);   \
  PROVIDE(prefix##Z##name, __VA_ARGS__)
#define PROVIDE_ALL(prefix, name, ...)     \
  PROVIDE_REAL(prefix, name, __VA_ARGS__); \
  PROVIDE_COMPLEX(prefix, name, __VA_ARGS__)
