// Streams that write a word of memory, or wait for one.
#include <atomic>
#include <chrono>
#include <thread>

#include "capture.h"
#include "heap.h"
#include "observer.h"
#include "stream.h"
#include "threads.h"

namespace crosswave {
namespace {

// CUDA's comparison, which HIP lacks. include/crosswave/driver/stream_values.h asks for it.
constexpr unsigned kWaitCyclically = 0x100;

template <class Word>
hipError_t enqueue_on_word(hipStream_t handle, void* address, Timing timing, auto work) {
  const auto stream = find_stream(handle);
  const auto memory = heap().find(address);
  if (!stream) return fail(hipErrorInvalidHandle);
  if (!memory || !memory->holds(address, sizeof(Word)) || size_t(address) % sizeof(Word)) {
    return fail(hipErrorInvalidValue);
  }
  if (hipError_t error = check_not_capturing(*stream)) return error;
  stream->enqueue([=] { work(std::atomic_ref(*static_cast<Word*>(address))); }, timing);
  return hipSuccess;
}

template <class Word>
hipError_t wait_for_word(hipStream_t stream, void* address, Word value, unsigned test, Word mask) {
  if (test > hipStreamWaitValueNor && test != kWaitCyclically) return fail(hipErrorInvalidValue);
  const auto holds = [=](Word word) -> bool {
    if (test == kWaitCyclically) return std::make_signed_t<Word>((word & mask) - value) >= 0;
    if (test == hipStreamWaitValueGte) return (word & mask) >= value;
    if (test == hipStreamWaitValueEq) return (word & mask) == value;
    return test == hipStreamWaitValueAnd ? word & mask & value : ~(word | value) & mask;
  };
  return enqueue_on_word<Word>(stream, address, Timing::kMayWait, [=](auto word) {
    const StalledThread stalled;
    while (!holds(word.load())) std::this_thread::sleep_for(std::chrono::microseconds(50));
  });
}

template <class Word>
hipError_t write_word(hipStream_t stream, void* address, Word value) {
  return enqueue_on_word<Word>(stream, address, Timing::kEndsAlone, [=](auto word) {
    if (observer) observer->fills(address, sizeof value);
    word.store(value);
  });
}

}  // namespace
}  // namespace crosswave

using namespace crosswave;

hipError_t hipStreamWaitValue32(hipStream_t stream, void* address, uint32_t value, unsigned test,
                                uint32_t mask) {
  return wait_for_word(stream, address, value, test, mask);
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void* address, uint64_t value, unsigned test,
                                uint64_t mask) {
  return wait_for_word(stream, address, value, test, mask);
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void* address, uint32_t value, unsigned) {
  return write_word(stream, address, value);
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void* address, uint64_t value, unsigned) {
  return write_word(stream, address, value);
}
