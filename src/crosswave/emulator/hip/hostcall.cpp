// A wave takes a packet from one stack, fills it, puts it on another, and interrupts the host.
// Source of the layouts: devhostcall.hpp in AMD's runtime, and amd_hsa_signal.h.
#include "hostcall.h"

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

#include "errors.h"
#include "observer.h"
#include "print.h"
#include "support.h"

namespace crosswave {
namespace {

constexpr size_t kPackets = 1024, kHeapBytes = 128 << 10;
constexpr size_t kSlabAlignment = 2 << 20;  // The library finds a slab by masking an address.
enum Service : uint32_t { kFunctionCall = 1, kPrintf, kDeviceMemory };

struct Header {
  uint64_t next, lanes;
  Service service;
  std::atomic<uint32_t> is_waiting;
};

using Slot = uint64_t[8];
using Payload = Slot[64];

struct Signal {
  int64_t kind = 1, value = 0;
  uint64_t* mailbox;  // If there is one, a change of the value interrupts.
  uint32_t event = 1;
};

struct Buffer {
  Header* headers;
  Payload* payloads;
  Signal* doorbell;
  // The low bits of a link are a packet's number. Those above count, and keep it from being zero.
  uint64_t free_stack;
  std::atomic<uint64_t> ready_stack;
  uint64_t number_mask = kPackets - 1;
};

class Services {
 public:
  Services() {
    for (size_t number = 1; number < kPackets; number++) {
      headers_[number - 1].next = kPackets | number;
    }
    if (!observer) return;
    observer->lent(this, sizeof *this);
    observer->lent(buffer.payloads, kPackets * sizeof(Payload));
    observer->lent(heap, kHeapBytes);
  }

  void serve_all() {
    std::lock_guard lock(mutex_);
    for (uint64_t link = buffer.ready_stack.exchange(0); link;) {
      Header& header = headers_[link % kPackets];
      Payload& payload = buffer.payloads[link % kPackets];
      link = header.next;
      for (int lane = 0; lane < 64; lane++) {
        if (header.lanes >> lane & 1) serve(header.service, payload[lane]);
      }
      header.is_waiting = 0;
    }
  }

  Buffer buffer = {headers_, static_cast<Payload*>(std::calloc(kPackets, sizeof(Payload))),
                   &doorbell_, kPackets, 0};
  void* const heap = std::calloc(kHeapBytes, 1);

 private:
  void serve(Service service, Slot& slot) {
    if (service == kFunctionCall) {
      uint64_t results[2] = {};
      reinterpret_cast<HostFunction>(slot[0])(results, slot + 1);
      std::copy_n(results, 2, slot);
    } else if (service == kPrintf) {
      add_to_message(slot);
    } else if (service != kDeviceMemory) {
      die(format("a kernel asks the host for service %u, which the emulator lacks", service));
    } else if (slot[0]) {
      if (observer) observer->lent(reinterpret_cast<void*>(slot[0]), 0);
      std::free(reinterpret_cast<void*>(slot[0]));
    } else {
      const size_t size = align_up(slot[1], kSlabAlignment);
      if (size < slot[1]) return;
      slot[0] = reinterpret_cast<uint64_t>(std::aligned_alloc(kSlabAlignment, size));
      if (observer && slot[0]) observer->lent(reinterpret_cast<void*>(slot[0]), size);
    }
  }

  // The first word has flags for the start and the end, a count of words, and the message's number.
  void add_to_message(Slot& slot) {
    if (slot[0] & 1) slot[0] = (slot[0] & 0xfe) | ++last_message_ << 8;
    const uint64_t number = slot[0] >> 8;
    std::vector<uint64_t>& words = messages_[number];
    words.insert(words.end(), slot + 1, slot + 1 + (slot[0] >> 5 & 7));
    if (!(slot[0] & 2)) return;
    slot[0] = print_packed(words);
    messages_.erase(number);
  }

  Header headers_[kPackets] = {};
  uint64_t mailbox_ = 0, last_message_ = 0;
  Signal doorbell_ = {.mailbox = &mailbox_};
  std::mutex mutex_;
  std::map<uint64_t, std::vector<uint64_t>> messages_;
};

Services& services_of(int device) {
  struct All {
    std::mutex mutex;
    std::map<int, Services> by_device;
  };
  All& all = lasting<All>();
  std::lock_guard lock(all.mutex);
  return all.by_device[device];
}

}  // namespace

void* hostcall_buffer(int device) { return &services_of(device).buffer; }
void* device_heap(int device) { return services_of(device).heap; }
void serve_hostcalls(int device) { services_of(device).serve_all(); }

}  // namespace crosswave
