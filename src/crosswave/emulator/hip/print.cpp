#include "print.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <deque>

#include "block.h"
#include "errors.h"
#include "progress.h"
#include "support.h"

namespace crosswave {
namespace {

struct Printed {
  uint64_t bits = 0;
  std::string text;
};

class Message {
 public:
  // A string is one value, unless it `is_packed` into as many numbers as it takes.
  explicit Message(FILE* stream, bool is_packed = false) : stream_(stream), is_packed_(is_packed) {}

  // The message while more is to come; after that, what printf returns.
  int64_t add(Printed value, bool is_last) {
    values_.push_back(std::move(value));
    if (!is_last) return reinterpret_cast<int64_t>(this);
    const std::string text = formatted();
    without_progress([&] { std::fwrite(text.data(), 1, text.size(), stream_); });
    if (is_hosted()) std::fflush(stream_);
    delete this;
    return text.size();
  }

 private:
  Printed next() {
    if (values_.empty()) return {};
    Printed value = std::move(values_.front());
    values_.pop_front();
    return value;
  }

  std::string next_string() {
    if (!is_packed_) return next().text;
    for (std::string text;;) {
      const uint64_t word = next().bits;
      const char* letters = reinterpret_cast<const char*>(&word);
      const size_t count = strnlen(letters, sizeof word);
      text.append(letters, count);
      if (count < sizeof word) return text;
    }
  }

  std::string formatted() {
    const std::string pattern = next_string();
    std::string text;
    for (const char* at = pattern.c_str(); *at;) {
      text += *at == '%' ? conversion(++at) : std::string(1, *at++);
    }
    return text;
  }

  std::string conversion(const char*& at) {
    std::string start = "%", length;
    for (; *at && std::strchr("-+ #0123456789.*", *at); at++) {
      start += *at == '*' ? std::to_string(int(next().bits)) : std::string(1, *at);
    }
    if (const size_t negative = start.find(".-"); negative != start.npos) start.resize(negative);
    for (; *at && std::strchr("hlLjzt", *at); at++) length += *at == 'L' ? 'l' : *at;
    if (!*at) return start + length;
    const char kind = *at++;
    if (kind == '%') return "%";
    if (kind == 's') return format((start + kind).c_str(), next_string().c_str());
    if (std::strchr("cp", kind)) return format((start + kind).c_str(), next().bits);
    if (std::strchr("diouxX", kind)) return format((start + length + kind).c_str(), next().bits);
    if (!std::strchr("aAeEfFgG", kind)) return start + length + kind;
    return format((start + kind).c_str(), std::bit_cast<double>(next().bits));
  }

  FILE* stream_;
  bool is_packed_;
  std::deque<Printed> values_;
};

}  // namespace

int64_t print_packed(std::span<const uint64_t> words) {
  if (words.size() < 2) return -1;
  auto* message = new Message(words[0] & 1 ? stderr : stdout, true);
  for (uint64_t word : words.subspan(1, words.size() - 2)) message->add({word, ""}, false);
  return message->add({words.back(), ""}, true);
}

}  // namespace crosswave

using namespace crosswave;

extern "C" void* crosswave_print_begin(Wave*) { return new Message(stdout); }
extern "C" void* crosswave_print_begin_error(Wave*) { return new Message(stderr); }

extern "C" int64_t crosswave_print_numbers(WaveContext*, void* message, int count, uint64_t a,
                                           uint64_t b, uint64_t c, uint64_t d, uint64_t e,
                                           uint64_t f, uint64_t g, int is_last) {
  const uint64_t numbers[] = {a, b, c, d, e, f, g};
  int64_t result = reinterpret_cast<int64_t>(message);
  for (int index = 0; index < count; index++) {
    result =
        static_cast<Message*>(message)->add({numbers[index], ""}, is_last && index + 1 == count);
  }
  return result;
}

extern "C" int64_t crosswave_print_string(WaveContext*, void* message, const char* text,
                                          size_t length, int is_last) {
  Printed value = {reinterpret_cast<uint64_t>(text), text ? std::string(text, length) : "(null)"};
  return static_cast<Message*>(message)->add(std::move(value), is_last);
}
