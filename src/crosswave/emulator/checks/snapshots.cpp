// For `crosswave compare`: saves each buffer that a launch wrote. run/checking/snapshots.py reads
// it.
//
// "launches" has a line for each launch. For each buffer in turn, "contents" has its bytes, and
// then 16 bits for each word in the written range: the place that wrote it, above the bytes
// written.
#include "checkers.h"

namespace crosswave::checks::snapshots {
namespace {

// The most bytes to save. Zero unless snapshots are wanted.
const size_t room = std::atoll(std::getenv("CROSSWAVE_EMULATOR_SNAPSHOTS") ?: "0");
size_t saved = 0;

void append_item(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : ",") + item;
}

}  // namespace

void record(const Running& launch) {
  if (!room) return;
  const Work& work = *launch.work;
  std::string listed, places;
  for (const auto& [buffer, use] : launch.uses) {
    if (use.written.is_empty() || !buffer->is_live || buffer->home == Buffer::kKernelHeap) continue;
    const size_t first = use.written.first / kWord,
                 words = divide_up(use.written.end, kWord) - first;
    const size_t offset = std::exchange(saved, saved + buffer->size + 2 * words);
    if (saved > room) break;
    std::vector<uint16_t> marks(words);
    for (size_t n = 0; n < words; n++) {
      const Stamp stamp = buffer->writes()[first + n];
      if (work.made(stamp)) marks[n] = stamp.place() << kWord | (stamp.bytes() ?: Stamp::kAllBytes);
    }
    append_to("contents", buffer->start, buffer->size);
    append_to("contents", marks.data(), 2 * words);
    append_item(listed, format(R"({"allocation":%s,"offset":%zu,"first_word":%zu,"words":%zu})",
                               buffer->json().c_str(), offset, first, words));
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
