// Keeps the list of buffers, and finds double frees, frees of what was never allocated, and leaks.
#include "checkers.h"

extern "C" bool crosswave_claim_heap(crosswave::WaveContext* wave, size_t size);
extern "C" void crosswave_return_heap(crosswave::WaveContext* wave, size_t size);

namespace crosswave::checks::lifetimes {
namespace {

constexpr size_t kMargin = 64, kQuarantineBytes = 64 << 20;
constexpr char kReset[] = "freed by this reset";

// What kernels have freed waits here, so that its address does not come back at once.
struct Quarantine : std::deque<std::pair<char*, size_t>> {
  size_t bytes = 0;
};

std::pair<const char*, Buffer::Home> nature_of(Memory kind) {
  switch (kind) {
    case Memory::kManaged:
      return {"managed", Buffer::kManaged};
    case Memory::kPinned:
      return {"pinned", Buffer::kPinned};
    case Memory::kRegistered:
      return {"registered", Buffer::kForeign};
    case Memory::kImported:
      return {"imported", Buffer::kForeign};
    default:
      return {"device", Buffer::kDevice};
  }
}

void retire(std::shared_ptr<Buffer> buffer, Party freer) {
  end_contents(*buffer);
  buffer->is_live = false;
  buffer->uses.clear();
  if (!buffer->freer) buffer->freer = std::move(freer);
  buffers().live.erase(buffer->start);
  // Memory that was only registered is the host's again.
  if (std::string_view(buffer->kind) != "registered") {
    buffers().freed.insert_or_assign(buffer->start, *buffer);
  }
}

}  // namespace

void allocate(const Allocation& allocation) {
  Lock lock(state_mutex());
  const auto [kind, home] = nature_of(allocation.kind);
  if (home != Buffer::kForeign && !buffers().first_in_heap) {
    buffers().first_in_heap = allocation.start;
  }
  // Each variable is a buffer.
  if (allocation.kind == Memory::kVariables)
    return bounds::exempt(allocation.start, allocation.size);
  const Label label = {allocation.start, allocation.size, kind, "",
                       Party{"allocated here", call_stack()}};
  auto buffer = std::make_shared<Buffer>(label, home, allocation.device);
  // A managed variable belongs to no device.
  buffer->is_leak_if_kept =
      home != Buffer::kForeign && allocation.device >= 0 && !interpreter::is_host;
  host::protect(*buffer);
  buffers().add(buffer);
}

void place_variable(char* start, size_t size, const std::string& name) {
  Lock lock(state_mutex());
  const Label label = {start, size, "variable", demangle(name)};
  buffers().add(std::make_shared<Buffer>(label, Buffer::kVariable));
}

void release(const char* start, size_t size) {
  Lock lock(state_mutex());
  bounds::exempt(start, 0);
  auto& live = buffers().live;
  const Party freer = {"freed here", call_stack()};
  for (auto entry = live.lower_bound(start); entry != live.end() && entry->first < start + size;) {
    retire(entry++->second, freer);
  }
}

void reset(int device) {
  Lock lock(state_mutex());
  const Party freer = {kReset, call_stack()};
  for (const auto& [start, buffer] : buffers().live) {
    if (buffer->home == Buffer::kKernelHeap) {
      buffer->is_leak_if_kept = false;
    } else if (buffer->device == device && buffer->maker) {
      buffer->freer = freer;
    }
  }
}

void refuse_free(const Party& party, const char* pointer) {
  Lock lock(state_mutex());
  Finding finding = {"invalid-free", party, pointer};
  if (const auto freed = buffers().freed.find(pointer); freed != buffers().freed.end()) {
    // Destructors often run after the reset with which a program ends.
    if (freed->second.freer->deed == kReset) return;
    finding = {"double-free", party, pointer, freed->second};
    finding.party.deed = "second free";
  } else if (const auto buffer = buffers().holder(pointer)) {
    finding.allocation = *buffer;
    finding.party.deed = buffer->start == pointer ? "free by a call for another kind of memory"
                                                  : "free of the middle of an allocation";
  } else {
    finding.party.deed = "free of what was not allocated";
  }
  if (is_news(finding.code, party.place ? party.place : as_place(party.stack))) report(finding);
}

void* allocate_in_kernel(WaveContext& context, Party party, size_t size) {
  if (!crosswave_claim_heap(&context, size)) return nullptr;
  char* start = static_cast<char*>(std::malloc(size + 2 * kMargin));
  if (!start) return crosswave_return_heap(&context, size), nullptr;
  start += kMargin;
  auto buffer = std::make_shared<Buffer>(Label{start, size, "kernel heap", "", std::move(party)},
                                         Buffer::kKernelHeap);
  buffer->is_leak_if_kept = true;
  Lock lock(state_mutex());
  buffers().add(buffer);
  return start;
}

void free_in_kernel(WaveContext& context, Party party, char* pointer) {
  if (!pointer) return;
  Lock lock(state_mutex());
  const auto found = buffers().live.find(pointer);
  if (found == buffers().live.end() || found->second->home != Buffer::kKernelHeap) {
    return refuse_free(party, pointer);
  }
  crosswave_return_heap(&context, found->second->size);
  Quarantine& waiting = lasting<Quarantine>();
  waiting.bytes += waiting.emplace_back(pointer, found->second->size + kPage).second;
  retire(found->second, std::move(party));
  for (; waiting.bytes > kQuarantineBytes; waiting.pop_front()) {
    const auto [oldest, bytes] = waiting.front();
    waiting.bytes -= bytes;
    buffers().freed.erase(oldest);
    std::free(oldest - kMargin);
  }
}

// An interpreter's results all leave by copies, which are checked.
void end_contents(const Buffer& buffer) {
  if (!interpreter::is_host) unwritten::report_computed_garbage(buffer);
}

void report_leaks() {
  struct Total {
    const Buffer* first;
    size_t count, bytes;
  };
  Lock lock(state_mutex());
  std::map<const void*, Total> totals;  // By the place that allocated.
  for (const auto& [start, buffer] : buffers().live) {
    if (!buffer->is_leak_if_kept) continue;
    const Party& maker = *buffer->maker;
    const void* place = maker.place ? maker.place : as_place(maker.stack);
    Total& total = totals.try_emplace(place, buffer.get(), 0, 0).first->second;
    total.count++;
    total.bytes += buffer->size;
  }
  for (const auto& [place, total] : totals) {
    Finding finding = {"leak", *total.first->maker, total.first->start, *total.first};
    finding.count = total.count;
    finding.bytes = total.bytes;
    finding.allocation->maker.reset();
    report(finding);
  }
}

}  // namespace crosswave::checks::lifetimes
