#include "directions.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

// A tuple with a tuple for each dimension after the first: the inner coefficients of its polynomial
// as one number, and then its first direction numbers.
asm(R"(
  .pushsection .rodata
joe_kuo_text:
  .incbin "directions.py"
  .byte 0
  .popsection
)");
extern "C" [[gnu::visibility("hidden")]] const char joe_kuo_text[];

namespace adapter {
namespace {

std::vector<unsigned> next_list(const char*& text) {
  std::vector<unsigned> numbers;
  text = std::strchr(text, '(');
  while (*(text += std::strcspn(text, "0123456789)")) != ')') {
    numbers.push_back(std::strtoul(text, const_cast<char**>(&text), 10));
  }
  return numbers;
}

// The recurrence is that of Bratley and Fox (1988).
template <class Word>
std::vector<Word> plain_vectors() {
  constexpr int kBits = 8 * sizeof(Word);
  std::vector<Word> vectors(kSobolDimensions * kBits);
  for (int k = 0; k < kBits; k++) vectors[k] = Word(1) << (kBits - 1 - k);
  const char* text = std::strstr(joe_kuo_text, "directions = (");
  for (unsigned dimension = 1; dimension < kSobolDimensions; dimension++) {
    const std::vector<unsigned> list = next_list(text);
    const int degree = list.size() - 1;
    Word* const v = &vectors[dimension * kBits];
    for (int k = 0; k < degree; k++) v[k] = Word(list[k + 1]) << (kBits - 1 - k);
    for (int k = degree; k < kBits; k++) {
      v[k] = v[k - degree] ^ v[k - degree] >> degree;
      for (int j = 1; j < degree; j++) v[k] ^= (list[0] >> (degree - 1 - j) & 1) * v[k - j];
    }
  }
  return vectors;
}

// Matoušek's linear scrambling: each bit may flip any of those below it.
template <class Word>
std::vector<Word> scrambled_vectors() {
  constexpr int kBits = 8 * sizeof(Word);
  std::vector<Word> vectors = plain_vectors<Word>();
  std::mt19937_64 random;
  for (size_t start = 0; start < vectors.size(); start += kBits) {
    Word flips[kBits];
    for (int bit = 0; bit < kBits; bit++) flips[bit] = random() & ((Word(1) << bit) - 1);
    for (Word* v = &vectors[start]; v < &vectors[start] + kBits; v++) {
      for (Word bits = *v; bits; bits &= bits - 1) *v ^= flips[std::countr_zero(bits)];
    }
  }
  return vectors;
}

}  // namespace

template <class Word>
Word* direction_vectors(bool is_scrambled) {
  if (is_scrambled) {
    static auto* const scrambled = new std::vector(scrambled_vectors<Word>());
    return scrambled->data();
  }
  static auto* const plain = new std::vector(plain_vectors<Word>());
  return plain->data();
}

template <class Word>
const Word* scramble_constants() {
  static const Word* const constants = [] {
    Word* const words = new Word[kSobolDimensions];
    std::mt19937_64 random(1);
    for (unsigned i = 0; i < kSobolDimensions; i++) words[i] = random();
    return words;
  }();
  return constants;
}

template unsigned* direction_vectors(bool);
template unsigned long long* direction_vectors(bool);
template const unsigned* scramble_constants();
template const unsigned long long* scramble_constants();

}  // namespace adapter
