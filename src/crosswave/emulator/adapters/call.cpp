#include "call.h"

#include <cstdarg>
#include <cstdio>
#include <string>

namespace adapter {
namespace {

struct Refusal {
  int status;
};

thread_local const char* current_routine = "";

struct LastMessage : std::mutex {
  std::string text;
};

std::string text_of(const char* pattern, va_list arguments) {
  char text[512];
  std::vsnprintf(text, sizeof text, pattern, arguments);
  return text;
}

std::string about_routine(const char* pattern, va_list arguments) {
  const std::string text = text_of(pattern, arguments);
  const std::string name = current_routine;
  return name.substr(0, std::min(name.rfind("_v2"), name.rfind("_64"))) + ": " + text;
}

[[noreturn, gnu::format(printf, 2, 3)]] void stop(const char* hint, const char* reason, ...) {
  va_list arguments;
  va_start(arguments, reason);
  crosswave_die(about_routine(reason, arguments).c_str(), hint);
}

}  // namespace

std::string text(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const std::string made = text_of(pattern, arguments);
  va_end(arguments);
  return made;
}

void tell(const std::string& message) {
  LastMessage& last = crosswave::lasting<LastMessage>();
  std::lock_guard<std::mutex> lock(last);
  crosswave_warn((last.text = message).c_str());
}

std::string last_message() {
  LastMessage& last = crosswave::lasting<LastMessage>();
  std::lock_guard<std::mutex> lock(last);
  return last.text;
}

void enter(const char* routine) { current_routine = routine; }

const char* routine_name() { return current_routine; }

int status_of_exception() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const std::bad_alloc&) {
    return kStatuses.no_memory;
  }
}

void refuse(int status, const char* reason, ...) {
  va_list arguments;
  va_start(arguments, reason);
  tell(about_routine(reason, arguments));
  va_end(arguments);
  throw Refusal{status};
}

void end_with(int status) { throw Refusal{status}; }

void require(bool is_valid, const char* reason, ...) {
  if (is_valid) return;
  va_list arguments;
  va_start(arguments, reason);
  tell(about_routine(reason, arguments));
  va_end(arguments);
  throw Refusal{kStatuses.invalid_value};
}

void require_enum(const char* what, int value, int first, int last) {
  require(value >= first && value <= last, "%d is no %s", value, what);
}

void require_size(const char* name, int64_t size) {
  require(size >= 0, "the size of %s is negative", name);
}

void require_success(hipError_t error) {
  if (error) refuse(kStatuses.failed, "%s", hipGetErrorString(error));
}

void lacks(const char* what) {
  stop("run the program on a real GPU", "the emulator does not support %s", what);
}

void expect_on_device(const char* name, const void* address, size_t bytes) {
  const size_t room = crosswave_bytes_at(address, current_routine);
  if (bytes <= room) return;
  if (room == 0) {
    stop("pass memory from cudaMalloc; for a scalar, check the pointer mode",
         "%s is at %p, which is not memory that the device can reach", name, address);
  }
  stop("check its sizes, its leading dimension and its stride",
       "%s takes %zu bytes, and its allocation ends after %zu", name, bytes, room);
}

size_t room_at(const void* address) {
  hipPointerAttribute_t kind;
  void* start;
  size_t size;
  // The first call leaves no error behind for memory that it does not know.
  if (hipPointerGetAttributes(&kind, address) || !kind.devicePointer ||
      hipMemGetAddressRange(&start, &size, kind.devicePointer)) {
    return 0;
  }
  return static_cast<char*>(start) + size - static_cast<const char*>(address);
}

bool has_fp8(int device) {
  hipDeviceProp_t properties;
  require_success(hipGetDeviceProperties(&properties, device));
  const std::string_view name = properties.gcnArchName;
  return name.starts_with("gfx95") || name.starts_with("gfx12");
}

void create_context(void** handle) { create<Context>(handle); }
void set_stream(void* handle, hipStream_t stream) { find<Context>(handle).stream = stream; }
void get_stream(void* handle, hipStream_t* stream) { answer(stream, find<Context>(handle).stream); }

int64_t Call::matrix_extent(const char* name, int64_t rows, int64_t columns, int64_t ld) {
  require_size(name, std::min(rows, columns));
  require(ld >= std::max<int64_t>(rows, 1), "the leading dimension of %s is %ld, less than %ld",
          name, ld, std::max<int64_t>(rows, 1));
  return rows && columns ? (columns - 1) * ld + rows : 0;
}

void Call::bytes(const char* name, const void* address, size_t size) {
  operands_.push_back({name, address, size});
}

void Call::note_scalar(const char* name, const void* address, size_t size) {
  require(address, "%s is null", name);
  if (scalars_on_device()) bytes(name, address, size);
}

void Call::run(Work work) {
  const auto checked = [work = std::move(work), operands = operands_, routine = current_routine] {
    enter(routine);
    for (const auto& [name, address, size] : operands) expect_on_device(name, address, size);
    try {
      work();
    } catch (const std::bad_alloc&) {
      stop("use smaller operands", "the host has run out of memory");
    } catch (const Refusal&) {
      stop("correct the operands", "the call cannot be completed");
    }
  };
  require_success(crosswave_submit(stream_, checked));
}

void Call::run_and_wait(Work work) {
  run(std::move(work));
  require_success(hipStreamSynchronize(stream_));
}

void Call::run_for_scalars(Work work) {
  scalars_on_device() ? run(std::move(work)) : run_and_wait(std::move(work));
}

}  // namespace adapter
