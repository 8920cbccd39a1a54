// The packet processor. Packets run one after another, which is an order that AQL allows.
// Source: the HSA platform specification, and ROCr's hsa_ext_amd.h and amd_hsa_signal.h.

#include <algorithm>

#include "dispatch.h"
#include "events.h"
#include "loaded_code.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

enum PacketType : uint8_t { kVendor, kInvalid, kKernel, kBarrierAnd, kAgent, kBarrierOr };
enum VendorFormat : uint16_t { kIndirectBuffer = 1, kBarrierOnValue };
enum Condition : uint32_t { kEqual, kUnequal, kLess, kNotLess };
enum Pm4 : uint8_t { kNop = 0x10, kCall = 0x3f, kRelease = 0x49, kAcquire = 0x58 };

struct Signal {
  int64_t kind;
  std::atomic<int64_t> value;
  std::atomic<uint64_t>* mailbox;
  uint32_t event;
  uint64_t start_time, end_time;
};

union Packet {
  struct {
    uint8_t type, fences;
    uint16_t format;
    union {
      Signal* awaited[5];
      struct {
        Signal* signal;
        int64_t value, mask;
        Condition condition;
      } test;
    };
    uint64_t reserved;
    Signal* completion;
  };
  DispatchPacket kernel;
  uint32_t words[16];
};
static_assert(sizeof(Packet) == 64);

class AqlQueue final : public Queue {
 public:
  using Queue::Queue;

 private:
  void step() override {
    // On gfx8 the ring is said to be twice its size, as it is mapped twice.
    const size_t slots = ring_bytes / sizeof(Packet) / (gpu(device).major < 9 ? 2 : 1);
    Packet& slot = reinterpret_cast<Packet*>(ring)[position % slots];
    const std::atomic_ref type(slot.type);
    if (!wait_until([&] { return type.load(std::memory_order_acquire) != kInvalid; })) return;
    const Packet packet = slot;
    const int megahertz = gpu(device).wall_clock_mhz();
    const uint64_t start = ticks_at(megahertz);
    Signal* completion = execute(packet);
    if (is_stopped) return;
    type = kInvalid;
    advance(1);
    if (!completion) return;
    completion->start_time = start, completion->end_time = ticks_at(megahertz);
    // Once its value changes, the signal may be destroyed.
    const auto [mailbox, event] = std::pair(completion->mailbox, completion->event);
    completion->value--;
    if (mailbox) *mailbox = event, interrupt(event);
    wake_queues();
  }

  // Gives the signal of its completion.
  Signal* execute(const Packet& packet) {
    const auto is_zero = [](const Signal* signal) { return signal && signal->value == 0; };
    if (packet.type == kKernel) {
      dispatch(*this, packet.kernel);
    } else if (packet.type == kBarrierAnd) {
      for (const Signal* each : packet.awaited) wait_until([&] { return !each || is_zero(each); });
    } else if (packet.type == kBarrierOr) {
      wait_until([&] { return std::ranges::any_of(packet.awaited, is_zero); });
    } else if (packet.type != kVendor) {
      refuse(Exception::kBadPacket, format("a packet of type %d", packet.type));
    } else if (packet.format == kBarrierOnValue) {
      wait_until([&] { return !packet.test.signal || passes(packet); });
    } else if (packet.format == kIndirectBuffer) {
      run_pm4(packet.words + 1, 4, true);
    } else if (gpu(device).major < 9 && packet.words[0] >> 30 == 3) {
      return run_pm4(packet.words, std::size(packet.words), true), nullptr;
    } else {
      refuse(Exception::kBadVendorPacket, format("a vendor's packet of format %d", packet.format));
    }
    return packet.completion;
  }

  static bool passes(const Packet& packet) {
    const auto [signal, expected, mask, condition] = packet.test;
    const int64_t value = signal->value & mask;
    if (condition == kEqual || condition == kUnequal) {
      return (value == expected) == (condition == kEqual);
    }
    return (value < expected) == (condition == kLess);
  }

  // The runtime uses these commands to empty the caches after it loads code.
  void run_pm4(const uint32_t* words, size_t count, bool may_call) {
    for (size_t at = 0; at < count && !is_stopped; at += (words[at] >> 16 & 0x3fff) + 2) {
      const uint8_t opcode = words[at] >> 8;
      if (opcode == kCall && may_call && at + 4 <= count) {
        run_pm4(read_at<const uint32_t*>(words + at + 1), words[at + 3] & 0xfffff, false);
      } else if (opcode == kAcquire) {
        forget_code();
      } else if (opcode != kNop && opcode != kRelease) {
        refuse(Exception::kBadVendorPacket,
               format("PM4 command %#x, which is not supported", opcode));
      }
    }
  }
};

}  // namespace

std::shared_ptr<Queue> aql_queue(const CreateQueue& request, volatile uint32_t* doorbell) {
  return std::make_shared<AqlQueue>(request, doorbell);
}

}  // namespace crosswave::kfd
