// The direction vectors of Sobol sequences.
#pragma once

namespace adapter {

constexpr unsigned kSobolDimensions = 20000;

// For each dimension, as many words as a word has bits.
template <class Word>
Word* direction_vectors(bool is_scrambled);

// One word for each dimension.
template <class Word>
const Word* scramble_constants();

}  // namespace adapter
