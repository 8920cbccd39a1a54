#include "ranges.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>
#include <span>

#include "process.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

enum Type : uint32_t {
  kPreferredPlace,
  kPrefetchedPlace,
  kAccess,
  kAccessInPlace,
  kNoAccess,
  kSetFlags,
  kClearedFlags,
  kGranularity,
};

constexpr uint32_t kNowhere = ~0u, kCoherentForHost = 3, kUsualGranularity = 9;

struct Range {
  bool operator==(const Range&) const = default;

  // Keeps what holds for both.
  void join(const Range& other) {
    for (Type place : {kPreferredPlace, kPrefetchedPlace}) {
      if (places[place] != other.places[place]) places[place] = kNowhere;
    }
    reaching &= other.reaching, in_place &= other.in_place;
    set &= other.set, cleared &= other.cleared;
    granularity = std::min(granularity, other.granularity);
  }

  void change(RangeAttributes::Attribute attribute) {
    const auto [type, value] = attribute;
    if (type <= kPrefetchedPlace) {
      places[type] = value;
    } else if (type <= kNoAccess) {
      const uint64_t bit = uint64_t(1) << device_of(value);
      reaching = type == kAccess ? reaching | bit : reaching & ~bit;
      in_place = type == kAccessInPlace ? in_place | bit : in_place & ~bit;
    } else if (type <= kClearedFlags) {
      set = type == kSetFlags ? set | value : set & ~value;
      cleared = ~set;
    } else {
      granularity = value;
    }
  }

  void answer(RangeAttributes::Attribute& attribute) const {
    auto& [type, value] = attribute;
    if (type <= kPrefetchedPlace) {
      value = places[type];
    } else if (type <= kNoAccess) {
      const int device = device_of(value);
      type = reaching >> device & 1 ? kAccess : in_place >> device & 1 ? kAccessInPlace : kNoAccess;
    } else {
      value = type == kSetFlags ? set : type == kClearedFlags ? cleared : granularity;
    }
  }

  uint32_t places[2] = {kNowhere, kNowhere};
  uint64_t reaching = 0, in_place = 0;  // A bit for each device.
  uint32_t set = kCoherentForHost, cleared = ~kCoherentForHost, granularity = kUsualGranularity;
};

// Each range lasts until the next one starts. An allocator may unmap memory under the lock.
struct Ranges : std::recursive_mutex {
  using Map = std::map<uint64_t, Range>;

  void visit(uint64_t start, uint64_t size, auto action) {
    std::lock_guard<std::recursive_mutex> lock(*this);
    if (std::exchange(is_visited, true)) return;
    const auto first = cut_at(start), last = cut_at(start + size);
    for (auto range = first; range != last; ++range) action(range->second);
    for (auto range = first, end = std::next(last); range != end;) {
      const bool repeats = range != all.begin() && std::prev(range)->second == range->second;
      range = repeats ? all.erase(range) : std::next(range);
    }
    is_visited = false;
  }

  Map::iterator cut_at(uint64_t address) {
    return all.emplace(address, std::prev(all.upper_bound(address))->second).first;
  }

  Map all = {{0, {}}};
  bool is_visited = false;
};

bool is_valid(RangeAttributes::Attribute attribute) {
  const bool names_device = attribute.type >= kAccess && attribute.type <= kNoAccess;
  return attribute.type <= kGranularity && (!names_device || device_of(attribute.value) >= 0);
}

}  // namespace

int range_attributes(RangeAttributes& request) {
  const std::span attributes(request.attributes, request.count);
  const auto start = reinterpret_cast<void*>(request.start);
  if (!request.size || (request.start | request.size) % kPage) return EINVAL;
  if (!std::ranges::all_of(attributes, is_valid)) return EINVAL;
  if (msync(start, request.size, MS_ASYNC) != 0) return EFAULT;  // Some of it is not mapped.
  std::optional<Range> common;
  of_process<Ranges>().visit(request.start, request.size, [&](Range& range) {
    if (request.is_query) return common ? common->join(range) : void(common = range);
    for (const auto attribute : attributes) range.change(attribute);
  });
  if (common) std::ranges::for_each(attributes, [&](auto& each) { common->answer(each); });
  return 0;
}

void forget_range(const void* start, size_t size) {
  const auto reset = [](Range& range) { range = {}; };
  of_process<Ranges>().visit(reinterpret_cast<uint64_t>(start), align_up(size, kPage), reset);
}

}  // namespace crosswave::kfd
