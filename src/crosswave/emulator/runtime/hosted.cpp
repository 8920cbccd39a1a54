#include "hosted.h"

#include "heap.h"
#include "settings.h"
#include "support.h"

namespace crosswave {
namespace {

struct Kept : std::mutex {
  std::string text;
};

}  // namespace

void keep_message(const std::string& message) {
  Kept& kept = lasting<Kept>();
  std::lock_guard<std::mutex> lock(kept);
  kept.text += message + "\n";
}

}  // namespace crosswave

using namespace crosswave;

extern "C" hipError_t crosswave_add_device(int* ordinal, const char* description,
                                           const char* helper) {
  return guarded([&] {
    heap();
    return answer(ordinal, add_device(new Settings(description, helper)));
  });
}

// What went wrong, valid until the next call. Unlike a GPU's, the devices work again afterwards.
extern "C" const char* crosswave_take_failure() {
  Kept& kept = lasting<Kept>();
  std::lock_guard<std::mutex> lock(kept);
  set_kernel_error(hipSuccess);
  static auto& taken = *new std::string;
  return (taken = std::exchange(kept.text, "")).c_str();
}
