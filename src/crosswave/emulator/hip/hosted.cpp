#include "hosted.h"

#include "heap.h"
#include "settings.h"
#include "support.h"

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
  set_kernel_error(hipSuccess);
  static auto& taken = *new std::string;
  return (taken = take_messages()).c_str();
}
