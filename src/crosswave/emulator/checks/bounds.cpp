// Accesses that leave their buffer, find it freed, are misaligned, or reach the host's memory.
//
// Buffers lie far apart and their addresses are not used again soon, so the nearest is the one
// that was meant.
#include <dlfcn.h>
#include <sys/mman.h>

#include "checkers.h"

namespace crosswave::checks::bounds {
namespace {

// As hip/heap.cpp and device/block.cpp lay memory out.
constexpr size_t kHeapRange = size_t(8) << 40, kHeapReach = 32 << 20;
constexpr size_t kSharedReach = size_t(2) << 30;
constexpr size_t kKernelHeapReach = 64, kNullReach = 1 << 20;

bool is_within(const void* address, const void* start, size_t size) {
  return size_t(static_cast<const char*>(address) - static_cast<const char*>(start)) < size;
}

char* page_of(const char* address) { return reinterpret_cast<char*>(size_t(address) & -kPage); }

bool is_in_heap(const char* address) {
  const char* first = buffers().first_in_heap;
  return first && is_within(address, first - 2 * kHeapReach, kHeapRange);
}

bool is_mapped(const char* address) {
  unsigned char resident;
  return mincore(page_of(address), 1, &resident) == 0;
}

// The stack, the launch's arguments, and the constants of AMD's libraries.
bool is_kernels_own(const WaveContext& context, const Running& launch, const char* address) {
  if (is_within(address, context.private_base, context.private_bytes) ||
      is_within(address, context.arguments, launch.argument_bytes) ||
      is_within(address, context.implicit_arguments, sizeof(ImplicitArguments)) ||
      is_within(address, context.dispatch_packet, sizeof(DispatchPacket))) {
    return true;
  }
  if (is_in_heap(address) ||
      is_within(address, context.shared_base - kSharedReach, 2 * kSharedReach)) {
    return false;
  }
  Dl_info data, code;
  return dladdr(address, &data) && dladdr(reinterpret_cast<void*>(launch.code.entry), &code) &&
         data.dli_fbase == code.dli_fbase;
}

struct Exempt : std::map<const char*, size_t> {};

// What machine code reaches although no source names it. The caller holds the lock.
bool is_compilers_own(const WaveContext& context, const Site& site, const char* address,
                      size_t bytes) {
  const void* sync = static_cast<const ImplicitArguments*>(context.implicit_arguments)->grid_sync;
  if (sync && is_within(address, sync, sizeof(GridSync))) return true;
  const auto buffer = buffers().holder(address);
  if (buffer) {  // A compiler may widen a load to the end of its word.
    return !site.has(Site::kWrites) && address + bytes <= buffer->start + kWord * buffer->words();
  }
  // A module's data also has constants without a name.
  const auto after = lasting<Exempt>().upper_bound(address);
  return after != lasting<Exempt>().begin() &&
         is_within(address, std::prev(after)->first, std::prev(after)->second);
}

const Label* closer(const char* address, const Label* a, const Label* b) {
  return !a || (b && b->distance(address) < a->distance(address)) ? b : a;
}

const Label& label_of(const Label& label) { return label; }
const Label& label_of(const std::shared_ptr<Buffer>& buffer) { return *buffer; }

const Label* nearest_in(const auto& map, const char* address) {
  const auto after = map.upper_bound(address);
  return closer(address, after == map.begin() ? nullptr : &label_of(std::prev(after)->second),
                after == map.end() ? nullptr : &label_of(after->second));
}

const Label* nearest(const char* address) {
  const Label* label =
      closer(address, nearest_in(buffers().live, address), nearest_in(buffers().freed, address));
  const size_t reach = is_in_heap(address) ? kHeapReach : kKernelHeapReach;
  return label && label->distance(address) <= reach ? label : nullptr;
}

void map_again(const char* address, size_t bytes) {
  if (!is_in_heap(address)) return;
  mprotect(page_of(address), address + bytes - page_of(address), PROT_READ | PROT_WRITE);
}

struct Verdict {
  const char* code;
  const char* phrase;
};

Verdict judge(const char* address, const Label* label) {
  if (label && label->freer && label->holds(address)) return {"use-after-free", "after free"};
  if (label || is_in_heap(address)) return {"out-of-bounds", "out of bounds"};
  if (size_t(address) < kNullReach) return {"out-of-bounds", "through a null pointer"};
  if (is_mapped(address)) return {"host-pointer", "through a pointer to the host's memory"};
  return {"out-of-bounds", "through a wild pointer"};
}

std::string describe(bool writes, size_t bytes) {
  return format("%s of %zu byte%s", verb(writes), bytes, bytes == 1 ? "" : "s");
}

std::optional<Label> copy_of(const Label* label) {
  return label ? std::optional(*label) : std::nullopt;
}

}  // namespace

[[gnu::noinline]] static void report_misaligned(Access access) {
  const auto& [wave, site, view, offset, bytes, element, lane, lane_count] = access;
  if (!is_news("misaligned", wave.place(site))) return;
  const std::string deed =
      format("%s that is not aligned to %u", describe(site.has(Site::kWrites), element).c_str(),
             site.alignment);
  Lock lock(state_mutex());
  report({"misaligned", wave.party(deed, site, lane), view.start + offset, *view.buffer});
}

void check_alignment(const Access& access) {
  const size_t address = size_t(access.view.start) + access.offset;
  if (address & (access.site.alignment - 1)) report_misaligned(access);
}

void check_stray(const WaveContext& context, const Site& site, unsigned lane, char* address,
                 size_t bytes) {
  WaveState& wave = *static_cast<WaveState*>(context.observed_wave);
  BlockState& block = *wave.block;
  if (block.work.facts->is_machine_code) {
    Lock lock(state_mutex());
    if (is_compilers_own(context, site, address, bytes)) return;
  }
  if (is_kernels_own(context, block.launch, address)) return;
  Lock lock(state_mutex());
  const Label* label = nullptr;
  if (site.has(Site::kShared) ||
      is_within(address, block.shared_base - kSharedReach, 2 * kSharedReach)) {
    for (const View* view : block.shared_views) label = closer(address, label, view->buffer.get());
  } else if ((label = nearest(address))) {
    block.find(label->start);
    map_again(address, bytes);
  }
  const auto [code, phrase] = judge(address, label);
  if (!is_news(code, wave.place(site))) return;
  const std::string deed = describe(site.has(Site::kWrites), bytes) + " " + phrase;
  report({code, wave.party(deed, site, lane), address, copy_of(label)});
}

void check_stray(const Party& party, const char* address, size_t bytes) {
  Lock lock(state_mutex());
  const Label* label = nearest(address);
  const auto [code, phrase] = judge(address, label);
  if (!is_news(code, as_place(party.stack))) return;
  const std::string deed = format("%s of %zu bytes %s", party.deed.c_str(), bytes, phrase);
  report({code, {deed, party.stack}, address, copy_of(label)});
}

void report_local(const WaveState& wave, const Site& site, unsigned lane, int64_t offset) {
  if (!is_news("out-of-bounds", wave.place(site))) return;
  const std::string deed = describe(site.has(Site::kWrites), site.bytes) + " out of bounds";
  report(
      {"out-of-bounds", wave.party(deed, site, lane), reinterpret_cast<void*>(offset),
       Label{nullptr, site.extent, wave.block->work.facts->is_machine_code ? "scratch" : "local"}});
}

void exempt(const char* start, size_t size) {
  Lock lock(state_mutex());
  lasting<Exempt>().erase(start);
  if (size) lasting<Exempt>()[start] = size;
}

bool check_freed(const Party& party, const char* address, size_t bytes) {
  const Label* label = at_or_before(buffers().freed, address);
  if (!label || !label->holds(address) || !is_in_heap(address)) return false;
  if (is_news("use-after-free", as_place(party.stack))) {
    report({"use-after-free", {party.deed + " after free", party.stack}, address, *label});
  }
  map_again(address, bytes);
  return true;
}

}  // namespace crosswave::checks::bounds
