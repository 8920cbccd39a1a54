#include "running.h"

#include "checkers.h"

extern "C" void crosswave_expect_access(const void* address);

namespace crosswave::checks {
namespace {

const KernelFacts* facts_from(const char* description) {
  return &lasting<std::map<const char*, KernelFacts>>()
              .try_emplace(description, description)
              .first->second;
}

}  // namespace

Party WaveState::party(std::string deed, const Site& site, unsigned lane) const {
  return block->work.party(std::move(deed), site.place, block->index, first_thread + lane);
}

const void* WaveState::place(const Site& site) const {
  return &block->work.facts->places[site.place];
}

BlockState::BlockState(Running& launch, const WaveContext& context)
    : launch(launch),
      work(*launch.work),
      shared_base(context.shared_base),
      is_lockstep(!work.facts->warp_lanes) {
  static View nothing;
  latest_view.assign(work.facts->sites, &nothing);
  const unsigned width = launch.code.traits.width;
  waves.resize(divide_up(context.block_threads, width));
  released.resize(waves.size() * width / kWarp);
  for (unsigned n = 0; WaveState& wave : waves) {
    wave.block = this;
    wave.index = n++;
    wave.first_thread = wave.index * width;
    wave.lanes = lane_range(0, std::min(width, context.block_threads - wave.first_thread));
  }
  const auto add_shared = [&](size_t offset, size_t size, const char* kind, std::string name) {
    char* start = shared_base + offset;
    auto buffer = std::make_shared<Buffer>(Label{start, size, kind, name}, Buffer::kShared);
    shared_views.push_back(&(views[start] = {start, size, buffer}));
  };
  for (const auto& [offset, size, name] : work.facts->shared) {
    add_shared(offset, size, work.facts->is_machine_code ? "static shared" : "shared", name);
  }
  for (const auto& [offset, size, name] : interpreter::local_arguments()) {
    add_shared(offset, size, "shared", name);
  }
  if (!interpreter::local_arguments().empty()) return;
  add_shared(launch.code.traits.shared_bytes, launch.dynamic_shared_bytes, "dynamic shared", "");
}

void BlockState::begin(uint64_t new_index) {
  index = new_index;
  races::begin_block(*this);
  unwritten::begin_block(*this);
  convergence::begin_block(*this);
}

View* BlockState::find(const char* address) {
  View* view = at_or_before(views, address);
  if (view && view->buffer->holds(address) && view->buffer->is_live) return view;
  Lock lock(state_mutex());
  const auto buffer = buffers().holder(address);
  if (!buffer) return nullptr;
  crosswave_expect_access(address);
  launch.use(buffer);
  // Views of freed buffers inside this one would hide it. They stay allocated, as sites hold them.
  for (auto old = views.upper_bound(buffer->start);
       old != views.end() && buffer->holds(old->first);) {
    forgotten.push_back(views.extract(old++));
  }
  view = &(views[buffer->start] = {buffer->start, buffer->size, buffer});
  streams::find_unordered(*view, work);
  return view;
}

Use& Running::use(const std::shared_ptr<Buffer>& buffer) {
  const auto [entry, is_new] = uses.try_emplace(buffer, Use{work});
  if (is_new) {
    host::open(*buffer);
    races::open(*buffer);
    unwritten::open(*buffer, *this);
    snapshots::open(*buffer, *this);
  }
  return entry->second;
}

BlockState& Running::block_state(const WaveContext& context, const char* description) {
  thread_local std::pair<uint64_t, BlockState*> latest;
  if (latest.first == serial && latest.second->shared_base == context.shared_base) {
    return *latest.second;
  }
  Lock lock(state_mutex());
  if (!work->facts) {
    work->facts = facts_from(description);
    races::begin_launch(*this);
    if (work->facts->is_machine_code) coverage::note_machine_code(*work->facts);
  }
  const auto found = std::ranges::find(blocks, context.shared_base, &BlockState::shared_base);
  latest = {serial, found != blocks.end() ? &*found : &blocks.emplace_back(*this, context)};
  return *latest.second;
}

void Running::finish() {
  Lock lock(state_mutex());
  for (const BlockState& block : blocks) {
    for (const auto& [start, view] : block.views) {
      if (view.buffer->home == Buffer::kShared) continue;
      use(view.buffer).read.add(view.read);
      use(view.buffer).written.add(view.written);
    }
  }
  if (work->facts) {
    races::end_launch();
    warp_size::end_launch(*this);
    snapshots::record(*this);
    rows.assign(uses.begin(), uses.end());
  }
  streams::end_work(*this);
  for (const auto& [buffer, use] : uses) host::close(buffer);
}

}  // namespace crosswave::checks
