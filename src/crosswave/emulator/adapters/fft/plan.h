// What a plan of hipFFT's says: the sizes of a batch of transforms, and how their data lie.
#pragma once

#include <optional>

#include "../call.h"

#include <hipfft/hipfftXt.h>

namespace adapter {

// In elements, for the batch and then for each axis.
using Sizes = std::vector<size_t>;
using Steps = std::vector<ptrdiff_t>;

struct Transform {
  bool is_double() const { return type & 0x40; }
  bool reads_reals() const { return type == HIPFFT_R2C || type == HIPFFT_D2Z; }
  bool writes_reals() const { return type == HIPFFT_C2R || type == HIPFFT_Z2D; }

  hipfftType type;
  Sizes sizes;
  std::optional<Steps> input, output;  // Absent for the packed layouts.
};

// The input or the output.
struct Side {
  Side(const Transform& transform, bool is_output, bool is_in_place);

  Sizes sizes;
  Steps steps;
  size_t element_bytes, bytes;
};

// A device function of the program's, which loads or stores each element in the transform's place.
struct Callback {
  hipFunction_t caller;
  void* info;
  std::shared_ptr<void> elements;  // Device memory, where they lie packed.
};

struct Plan {
  const Transform& transform() const;

  std::optional<Transform> made;
  hipStream_t stream = nullptr;
  std::vector<int> devices;
  bool allocates_work_area = true, has_work_area = false;
  std::optional<Callback> load, store;
};

// For the stream's work. Nothing is normalised, in either direction.
void compute(const Transform& transform, void* input, void* output, bool is_forward);

void run_with_callbacks(const Plan& plan, void* input, void* output, bool is_forward);

bool is_forward(const Transform& transform, int direction);

}  // namespace adapter
