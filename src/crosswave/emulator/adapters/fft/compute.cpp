// The transforms themselves, by pocketfft.
#define POCKETFFT_CACHE_SIZE 16
#define POCKETFFT_NO_MULTITHREADING
#include <gemmi/third_party/pocketfft_hdronly.h>

#include <numeric>

#include "plan.h"

namespace adapter {
namespace {

Steps in_bytes(const Side& side) {
  Steps steps = side.steps;
  for (ptrdiff_t& step : steps) step *= side.element_bytes;
  return steps;
}

template <class T>
void compute_in(const Transform& transform, const Side& from, const void* input, const Side& to,
                void* output, bool is_forward) {
  using Complex = std::complex<T>;
  Sizes axes(transform.sizes.size() - 1);
  std::iota(axes.begin(), axes.end(), 1);
  const Sizes& sizes = transform.sizes;
  if (transform.reads_reals()) {
    pocketfft::r2c(sizes, in_bytes(from), in_bytes(to), axes, true, (T*)input, (Complex*)output,
                   T(1));
  } else if (transform.writes_reals()) {
    pocketfft::c2r(sizes, in_bytes(from), in_bytes(to), axes, false, (Complex*)input, (T*)output,
                   T(1));
  } else {
    pocketfft::c2c(sizes, in_bytes(from), in_bytes(to), axes, is_forward, (Complex*)input,
                   (Complex*)output, T(1));
  }
}

}  // namespace

Side::Side(const Transform& transform, bool is_output, bool is_in_place) : sizes(transform.sizes) {
  const auto& given = is_output ? transform.output : transform.input;
  const bool is_real = is_output ? transform.writes_reals() : transform.reads_reals();
  const size_t halved = sizes.back() / 2 + 1;
  if (!is_real && (transform.reads_reals() || transform.writes_reals())) sizes.back() = halved;
  steps = given.value_or(Steps(sizes.size()));
  // In place, each row of real numbers has the room of its complex ones.
  size_t step = 1, length = is_real && is_in_place ? 2 * halved : sizes.back();
  for (size_t axis = sizes.size(); !given && axis-- > 0; length = axis ? sizes[axis - 1] : 0) {
    steps[axis] = step;
    step *= length;
  }
  bytes = element_bytes = (transform.is_double() ? 8 : 4) * (is_real ? 1 : 2);
  for (size_t axis = 0; axis < sizes.size(); axis++) {
    bytes += (sizes[axis] - 1) * steps[axis] * element_bytes;
  }
}

void compute(const Transform& transform, void* input, void* output, bool is_forward) {
  const bool is_in_place = input == output;
  const Side from(transform, false, is_in_place), to(transform, true, is_in_place);
  expect_on_device("the input", input, from.bytes);
  expect_on_device("the output", output, to.bytes);
  std::vector<char> copy;
  if (is_in_place && in_bytes(from) != in_bytes(to)) {
    copy.assign(static_cast<char*>(input), static_cast<char*>(input) + from.bytes);
    input = copy.data();
  }
  (transform.is_double() ? compute_in<double> : compute_in<float>)(transform, from, input, to,
                                                                   output, is_forward);
}

}  // namespace adapter
