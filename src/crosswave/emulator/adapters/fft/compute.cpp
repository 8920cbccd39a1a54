// The transforms themselves, by pocketfft.
#define POCKETFFT_CACHE_SIZE 16
#define POCKETFFT_NO_MULTITHREADING
#include <gemmi/third_party/pocketfft_hdronly.h>

#include <numeric>

#include "plan.h"

namespace adapter {
namespace {

// The input or the output, with its steps in bytes.
struct Side {
  Side(const Transform& transform, const std::optional<Steps>& given, bool is_real, bool is_padded)
      : sizes(transform.sizes), steps(given.value_or(Steps(sizes.size()))) {
    const size_t halved = sizes.back() / 2 + 1;
    if (!is_real && (transform.reads_reals() || transform.writes_reals())) sizes.back() = halved;
    // In place, each row of real numbers has the room of its complex ones.
    size_t step = 1, length = is_real && is_padded ? 2 * halved : sizes.back();
    for (size_t axis = sizes.size(); !given && axis-- > 0; length = axis ? sizes[axis - 1] : 0) {
      steps[axis] = step;
      step *= length;
    }
    const size_t element = (transform.is_double() ? 8 : 4) * (is_real ? 1 : 2);
    bytes = element;
    for (size_t axis = 0; axis < sizes.size(); axis++) {
      steps[axis] *= element;
      bytes += (sizes[axis] - 1) * steps[axis];
    }
  }

  Sizes sizes;
  Steps steps;
  size_t bytes;
};

template <class T>
void compute_in(const Transform& transform, const Side& from, const void* input, const Side& to,
                void* output, bool is_forward) {
  using Complex = std::complex<T>;
  Sizes axes(transform.sizes.size() - 1);
  std::iota(axes.begin(), axes.end(), 1);
  const Sizes& sizes = transform.sizes;
  if (transform.reads_reals()) {
    pocketfft::r2c(sizes, from.steps, to.steps, axes, true, (T*)input, (Complex*)output, T(1));
  } else if (transform.writes_reals()) {
    pocketfft::c2r(sizes, from.steps, to.steps, axes, false, (Complex*)input, (T*)output, T(1));
  } else {
    pocketfft::c2c(sizes, from.steps, to.steps, axes, is_forward, (Complex*)input, (Complex*)output,
                   T(1));
  }
}

}  // namespace

void compute(const Transform& transform, void* input, void* output, bool is_forward) {
  const bool is_in_place = input == output;
  const Side from(transform, transform.input, transform.reads_reals(), is_in_place);
  const Side to(transform, transform.output, transform.writes_reals(), is_in_place);
  expect_on_device("the input", input, from.bytes);
  expect_on_device("the output", output, to.bytes);
  std::vector<char> copy;
  if (is_in_place && from.steps != to.steps) {
    copy.assign(static_cast<char*>(input), static_cast<char*>(input) + from.bytes);
    input = copy.data();
  }
  (transform.is_double() ? compute_in<double> : compute_in<float>)(transform, from, input, to,
                                                                   output, is_forward);
}

}  // namespace adapter
