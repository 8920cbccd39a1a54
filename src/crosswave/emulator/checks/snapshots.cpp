// For `crosswave compare`: saves each buffer that a launch wrote, for run/checking/snapshots.py.
//
// "launches" has a line for each launch. For each buffer in turn, "contents" has its bytes; 16 bits
// for each word in the written range, which are 0 or else 1 more than the place that wrote it; and
// if it is small, its bytes from before the launch.
#include "checkers.h"

namespace crosswave::checks::snapshots {
namespace {

// The most bytes to save. Zero unless snapshots are wanted.
const size_t room = std::atoll(std::getenv("CROSSWAVE_EMULATOR_SNAPSHOTS") ?: "0");
size_t saved = 0;

constexpr size_t kLargestSavedBefore = 1 << 20;

void append_item(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : ",") + item;
}

}  // namespace

void open(const Buffer& buffer, Running& running) {
  if (room && running.work->facts && buffer.size <= kLargestSavedBefore) {
    running.earlier_contents[&buffer].assign(buffer.start, buffer.size);
  }
}

void record(const Running& launch) {
  if (!room) return;
  const Work& work = *launch.work;
  std::string listed, places;
  for (const auto& [buffer, use] : launch.uses) {
    if (use.written.is_empty() || !buffer->is_live || buffer->home == Buffer::kKernelHeap) continue;
    const size_t first = use.written.first / kWord,
                 words = divide_up(use.written.end, kWord) - first;
    const auto earlier = launch.earlier_contents.find(buffer.get());
    const bool has_earlier = earlier != launch.earlier_contents.end();
    const size_t offset =
        std::exchange(saved, saved + (1 + has_earlier) * buffer->size + 2 * words);
    if (saved > room) break;
    std::vector<uint16_t> marks(words);
    for (size_t n = 0; n < words; n++) {
      const Stamp stamp = buffer->writes()[first + n];
      if (work.made(stamp)) marks[n] = 1 + stamp.place();
    }
    append_to("contents", buffer->start, buffer->size);
    append_to("contents", marks.data(), 2 * words);
    if (has_earlier) append_to("contents", earlier->second.data(), buffer->size);
    append_item(listed, format(R"({"allocation":%s,"offset":%zu,"first_word":%zu,"words":%zu,)"
                               R"("has_earlier":%d})",
                               buffer->json().c_str(), offset, first, words, has_earlier));
  }
  for (const std::string& place : work.facts->places) append_item(places, place);
  const std::string line =
      saved > room ? "null\n"
                   : format(R"({"party":%s,"places":[%s],"buffers":[%s]})"
                            "\n",
                            work.party("").json().c_str(), places.c_str(), listed.c_str());
  append_to("launches", line.data(), line.size());
}

}  // namespace crosswave::checks::snapshots
