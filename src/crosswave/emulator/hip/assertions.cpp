// A failed assert in a kernel that runs from its IR.

#include <cstdio>

#include "block.h"
#include "errors.h"
#include "hostcall.h"
#include "progress.h"
#include "support.h"

using namespace crosswave;

// A trap follows, once every failing lane of the wave has had its say. With a handler, that is
// libcudart's, the runtime itself hears of no failure: see retarget/library/assert.hip.
extern "C" void crosswave_assert_fail(Wave* wave, const char* assertion, const char* file, int line,
                                      const char* function, HostFunction handler, unsigned thread) {
  Grid& grid = *wave->block->grid;
  const bool is_first = grid.fail();
  if (is_first && !handler) set_kernel_error(hipErrorAssert);
  const uint32_t *size = wave->block_size, *block = wave->block_index;
  const std::string text =
      format("%s:%d: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.", file, line,
             function, block[0], block[1], block[2], thread % size[0], thread / size[0] % size[1],
             thread / size[0] / size[1], assertion);
  if (!is_hosted()) {
    without_progress([&] { std::fprintf(stderr, "%s\n", text.c_str()); });
  } else if (is_first) {
    keep_message(text);
  }
  if (handler) {
    uint64_t results[2], arguments[7] = {};
    expect_notice(hipErrorAssert);
    handler(results, arguments);
  } else if (kIsHip6 && !is_hosted()) {
    tell_once("on a GPU, ROCm 6 ends a HIP program at a failed assert, and returns no error");
  }
}
