// Making plans and running them.
#include <algorithm>

#include "../workspace.h"
#include "plan.h"

namespace adapter {

const Statuses kStatuses = {HIPFFT_INVALID_PLAN, HIPFFT_INVALID_VALUE, HIPFFT_NOT_SUPPORTED,
                            HIPFFT_ALLOC_FAILED, HIPFFT_EXEC_FAILED};

struct Kind {
  hipfftType type;
  hipDataType input, output;
};

constexpr Kind kKinds[] = {
    {HIPFFT_C2C, HIP_C_32F, HIP_C_32F}, {HIPFFT_R2C, HIP_R_32F, HIP_C_32F},
    {HIPFFT_C2R, HIP_C_32F, HIP_R_32F}, {HIPFFT_Z2Z, HIP_C_64F, HIP_C_64F},
    {HIPFFT_D2Z, HIP_R_64F, HIP_C_64F}, {HIPFFT_Z2D, HIP_C_64F, HIP_R_64F},
};

hipfftType type_between(hipDataType input, hipDataType output) {
  if (input == HIP_R_16F || input == HIP_C_16F) lacks("transforms of halves");
  for (const Kind& kind : kKinds) {
    if (kind.input == input && kind.output == output) return kind.type;
  }
  refuse(HIPFFT_INVALID_TYPE, "no transform has these types");
}

const Transform& Plan::transform() const {
  if (!made) refuse(HIPFFT_INVALID_PLAN, "the plan has not been made");
  return *made;
}

template <class Int>
std::optional<Steps> steps_of(int rank, const Int* embedding, Int stride, Int distance) {
  if (!embedding) return {};
  Steps steps(rank + 1, stride);
  for (int axis = rank - 1; axis > 0; axis--) steps[axis] = steps[axis + 1] * embedding[axis];
  steps[0] = distance;
  require(*std::min_element(steps.begin() + 1, steps.end()) > 0 && distance >= 0,
          "a stride, a distance or an embedding is not positive");
  return steps;
}

template <class Int>
void make_many(hipfftHandle handle, int rank, Int* n, Int* in_embedding, Int in_stride,
               Int in_distance, Int* out_embedding, Int out_stride, Int out_distance,
               hipfftType type, Int batch, size_t* work_size) {
  Plan& plan = find<Plan>(handle);
  if (std::ranges::count(kKinds, type, &Kind::type) == 0) {
    refuse(HIPFFT_INVALID_TYPE, "%d is no type of transform", type);
  }
  if (rank < 1 || rank > 3 || !n || batch < 1 || *std::min_element(n, n + rank) < 1) {
    refuse(HIPFFT_INVALID_SIZE, "it takes one to three positive sizes, and a positive batch");
  }
  Sizes sizes(n, n + rank);
  sizes.insert(sizes.begin(), batch);
  plan.made = {type, sizes, steps_of(rank, in_embedding, in_stride, in_distance),
               steps_of(rank, out_embedding, out_stride, out_distance)};
  plan.has_work_area |= plan.allocates_work_area;
  if (work_size) std::fill_n(work_size, std::max<size_t>(plan.devices.size(), 1), kWorkspaceBytes);
}

void make_packed(hipfftHandle plan, std::vector<int> n, hipfftType type, int batch, size_t* work) {
  make_many<int>(plan, n.size(), n.data(), nullptr, 1, 0, nullptr, 1, 0, type, batch, work);
}

void make_1d(hipfftHandle plan, int x, hipfftType type, int batch, size_t* work) {
  make_packed(plan, {x}, type, batch, work);
}

void make_2d(hipfftHandle plan, int x, int y, hipfftType type, size_t* work) {
  make_packed(plan, {x, y}, type, 1, work);
}

void make_3d(hipfftHandle plan, int x, int y, int z, hipfftType type, size_t* work) {
  make_packed(plan, {x, y, z}, type, 1, work);
}

using Long = long long;

void make_typed(hipfftHandle plan, int rank, Long* n, Long* in_embedding, Long in_stride,
                Long in_distance, hipDataType in_type, Long* out_embedding, Long out_stride,
                Long out_distance, hipDataType out_type, Long batch, size_t* work,
                hipDataType execution) {
  const auto is_double = [](hipDataType type) { return type == HIP_R_64F || type == HIP_C_64F; };
  require(is_double(execution) == is_double(in_type), "the execution type has another precision");
  make_many(plan, rank, n, in_embedding, in_stride, in_distance, out_embedding, out_stride,
            out_distance, type_between(in_type, out_type), batch, work);
}

void create_plan(hipfftHandle* plan) { create<Plan>(plan); }

template <auto make, class... Parameters>
void create_and_make(hipfftHandle* plan, Parameters... arguments) {
  create_plan(plan);
  make(*plan, arguments..., nullptr);
}

// It checks the arguments as making the plan would.
template <auto make, class... Parameters>
void estimate(Parameters... arguments) {
  static const hipfftHandle trial = [] {
    hipfftHandle plan;
    create_plan(&plan);
    return plan;
  }();
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  make(trial, arguments...);
}

template <auto make, class... Parameters>
void size_for(hipfftHandle plan, Parameters... arguments) {
  find<Plan>(plan);
  estimate<make>(arguments...);
}

void work_size(hipfftHandle plan, size_t* size) {
  find<Plan>(plan).transform();
  answer(size, kWorkspaceBytes);
}

void set_auto_allocation(hipfftHandle plan, int is_on) {
  find<Plan>(plan).allocates_work_area = is_on;
}

void set_work_area(hipfftHandle handle, void* area) {
  Plan& plan = find<Plan>(handle);
  require(room_at(area) >= kWorkspaceBytes,
          "the work area has %zu bytes of device memory, and it needs %d", room_at(area),
          kWorkspaceBytes);
  plan.has_work_area = true;
}

void set_plan_stream(hipfftHandle plan, hipStream_t stream) { find<Plan>(plan).stream = stream; }

void fft_version(int* version) {
  answer(version, hipfftVersionMajor * 10000 + hipfftVersionMinor * 100 + hipfftVersionPatch);
}

bool is_forward(const Transform& transform, int direction) {
  if (transform.reads_reals() || transform.writes_reals()) return transform.reads_reals();
  require(direction == HIPFFT_FORWARD || direction == HIPFFT_BACKWARD, "%d is no direction",
          direction);
  return direction == HIPFFT_FORWARD;
}

void execute_any(hipfftHandle handle, void* input, void* output, int direction) {
  const Plan& plan = find<Plan>(handle);
  const Transform transform = plan.transform();
  require(input && output, "the input or the output is null");
  if (!plan.has_work_area) {
    refuse(HIPFFT_NO_WORKSPACE, "the plan allocates no work area, and it has been given none");
  }
  if (plan.load || plan.store) {
    return run_with_callbacks(plan, input, output, is_forward(transform, direction));
  }
  Call(Context{plan.stream}).run([=, forward = is_forward(transform, direction)] {
    compute(transform, input, output, forward);
  });
}

template <class Input, class Output, class... Direction>
void execute(hipfftHandle plan, Input* input, Output* output, Direction... direction) {
  if (find<Plan>(plan).transform().type != type_between(kTypeOf<Input>, kTypeOf<Output>)) {
    refuse(HIPFFT_INVALID_PLAN, "the plan is for another type of transform");
  }
  execute_any(plan, input, output, (0 + ... + direction));
}

#define PROVIDE_PLANS(shape, make)                   \
  PROVIDE(hipfftMakePlan##shape, make);              \
  PROVIDE(hipfftPlan##shape, create_and_make<make>); \
  PROVIDE(hipfftEstimate##shape, estimate<make>);    \
  PROVIDE(hipfftGetSize##shape, size_for<make>)

PROVIDE_PLANS(1d, make_1d);
PROVIDE_PLANS(2d, make_2d);
PROVIDE_PLANS(3d, make_3d);
PROVIDE_PLANS(Many, make_many<int>);
PROVIDE(hipfftMakePlanMany64, make_many<Long>);
PROVIDE(hipfftGetSizeMany64, size_for<make_many<Long>>);
PROVIDE(hipfftXtMakePlanMany, make_typed);
PROVIDE(hipfftXtGetSizeMany, size_for<make_typed>);
PROVIDE(hipfftCreate, create_plan);
PROVIDE(hipfftDestroy, destroy<Plan>);
PROVIDE(hipfftGetSize, work_size);
PROVIDE(hipfftSetAutoAllocation, set_auto_allocation);
PROVIDE(hipfftSetWorkArea, set_work_area);
PROVIDE(hipfftSetStream, set_plan_stream);
PROVIDE(hipfftGetVersion, fft_version);
PROVIDE(hipfftXtExec, execute_any);
PROVIDE(hipfftExecC2C, execute);
PROVIDE(hipfftExecR2C, execute);
PROVIDE(hipfftExecC2R, execute);
PROVIDE(hipfftExecZ2Z, execute);
PROVIDE(hipfftExecD2Z, execute);
PROVIDE(hipfftExecZ2D, execute);

}  // namespace adapter
