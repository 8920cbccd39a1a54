// The copy engine, from version 4 on. Source: ROCr's sdma_registers.h.

#include <algorithm>

#include "events.h"
#include "queue.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

// The opcode, and above it the second one.
enum Command : uint16_t {
  kNothing = 0,
  kCopy = 1,
  kCopyBox = 0x401,
  kFence = 5,
  kTrap = 6,
  kPoll = 8,
  kAtomic = 10,
  kFill = 11,
  kTime = 0x20d,
  kFlushCaches = 0x111,
};

constexpr uint32_t kAdd64 = 47;

class SdmaQueue final : public Queue {
 public:
  using Queue::Queue;

 private:
  uint32_t word(size_t index) const {
    return read_at<uint32_t>(ring + (position + sizeof(uint32_t) * index) % ring_bytes);
  }

  template <class T = char>
  T* address(size_t index) const {
    return reinterpret_cast<T*>(word(index) | uint64_t(word(index + 1)) << 32);
  }

  void step() override {
    const size_t words = execute();
    if (!is_stopped) advance(sizeof(uint32_t) * words);
  }

  // Gives the command's length.
  size_t execute() {
    const uint32_t header = word(0);
    switch (uint16_t(header)) {
      case kNothing:
        return 1 + field_of(header, 16, 14);
      case kCopy:
        return move(address(5), address(3), field_of(word(1), 0, 30) + 1), 7;
      case kCopyBox:
        return copy_box(), 13;
      case kFence:
        return *address<std::atomic<uint32_t>>(1) = word(3), wake_queues(), 4;
      case kTrap:
        return interrupt(field_of(word(1), 0, 28)), 2;
      case kPoll:
        if (header >> 31) wait_until([&] { return has_arrived(); });  // A register is ready.
        return 6;
      case kAtomic:
        if (header >> 25 != kAdd64) break;
        *address<std::atomic<uint64_t>>(1) += reinterpret_cast<uint64_t>(address(3));
        return wake_queues(), 8;
      case kFill:
        return fill(), 5;
      case kTime:
        return *address<uint64_t>(1) = ticks_at(gpu(device).wall_clock_mhz()), 3;
      case kFlushCaches:
        return 5;
    }
    refuse(Exception::kBadPacket, format("SDMA command %#x, which is not supported", header));
    return 0;
  }

  bool has_arrived() const {
    const uint32_t value = *address<std::atomic<uint32_t>>(1) & word(4), goal = word(3);
    const bool tests[] = {
        true, value<goal, value <= goal, value == goal, value != goal, value >= goal, value> goal,
        true};
    return tests[field_of(word(0), 28, 3)];
  }

  void move(char* target, const char* source, size_t size) {
    keeps_memory_still.lock();
    std::memmove(target, source, size);
    keeps_memory_still.unlock();
  }

  void fill() {
    const size_t unit = size_t(1) << (word(0) >> 30), count = field_of(word(4), 0, 30) / unit + 1;
    keeps_memory_still.lock();
    if (unit == 1) {
      std::memset(address(1), word(3), count);
    } else {
      std::fill_n(address<uint32_t>(1), count * unit / sizeof(uint32_t), word(3));
    }
    keeps_memory_still.unlock();
  }

  // Its sizes count elements, and are one less than they mean.
  void copy_box() {
    const bool is_wide = gpu(device).major >= 12;
    const int side = is_wide ? 16 : 14, depth = is_wide ? 14 : 11;
    const size_t element = size_t(1) << (word(0) >> 29);
    const auto row_of = [&](size_t at, size_t y, size_t z) {
      const size_t pitch = (word(at + 3) >> (is_wide ? 16 : 13)) + 1;
      const size_t slice = size_t(field_of(word(at + 4), 0, is_wide ? 32 : 28)) + 1;
      y += field_of(word(at + 2), 16, side), z += field_of(word(at + 3), 0, depth);
      return address(at) + element * (field_of(word(at + 2), 0, side) + y * pitch + z * slice);
    };
    for (size_t z = 0; z <= field_of(word(12), 0, depth); z++) {
      for (size_t y = 0; y <= field_of(word(11), 16, side); y++) {
        move(row_of(6, y, z), row_of(1, y, z), element * (field_of(word(11), 0, side) + 1));
      }
    }
  }
};

}  // namespace

std::shared_ptr<Queue> sdma_queue(const CreateQueue& request, volatile uint32_t* doorbell) {
  return std::make_shared<SdmaQueue>(request, doorbell);
}

}  // namespace crosswave::kfd
