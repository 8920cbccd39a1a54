// Callbacks run in kernels of their own, before and after a transform of packed elements.
#include "plan.h"

namespace adapter {
namespace {

// As in compiler/callers.py.
constexpr size_t kThreads = 256, kAxes = 4;

size_t count_of(const Side& side) {
  size_t count = 1;
  for (size_t size : side.sizes) count *= size;
  return count;
}

void call_for_each(const Callback& callback, const Side& side, void* data, hipStream_t stream) {
  const size_t count = count_of(side);
  std::vector<size_t> values = {size_t(data), size_t(callback.info),
                                size_t(callback.elements.get()), side.element_bytes, count};
  for (size_t axis = side.sizes.size(); axis-- > 0;) {
    values.insert(values.end(), {side.sizes[axis], size_t(side.steps[axis])});
  }
  values.resize(5 + 2 * kAxes, 1);
  std::vector<void*> arguments;
  for (size_t& value : values) arguments.push_back(&value);
  require_success(hipModuleLaunchKernel(callback.caller, (count + kThreads - 1) / kThreads, 1, 1,
                                        kThreads, 1, 1, 0, stream, arguments.data(), nullptr));
}

bool is_store(hipfftXtCallbackType type) { return type >= HIPFFT_CB_ST_COMPLEX; }

std::optional<Callback>& callback_of(Plan& plan, hipfftXtCallbackType type) {
  require_enum("the type of callback", type, HIPFFT_CB_LD_COMPLEX, HIPFFT_CB_ST_REAL_DOUBLE);
  const Transform& transform = plan.transform();
  const bool is_real = is_store(type) ? transform.writes_reals() : transform.reads_reals();
  require(type % 4 == 2 * is_real + transform.is_double(),
          "the callback is for other elements than the plan has");
  return is_store(type) ? plan.store : plan.load;
}

void set_callback(hipfftHandle handle, void** functions, hipfftXtCallbackType type, void** infos) {
  Plan& plan = find<Plan>(handle);
  if (!plan.devices.empty()) lacks("callbacks on several GPUs");
  auto& callback = callback_of(plan, type);
  if (!functions || !functions[0]) return callback.reset();
  const hipFunction_t caller = crosswave_caller_of(functions[0]);
  require(caller,
          "the address is not that of one device function with a callback's parameters; copy it "
          "from a __device__ variable, and give the function a name that no other file uses");
  const Side side(plan.transform(), is_store(type), false);
  void* elements;
  require_success(hipMalloc(&elements, count_of(side) * side.element_bytes));
  callback = {
      caller, infos ? infos[0] : nullptr, {elements, [](void* own) { (void)hipFree(own); }}};
}

void clear_callback(hipfftHandle plan, hipfftXtCallbackType type) {
  callback_of(find<Plan>(plan), type).reset();
}

}  // namespace

void run_with_callbacks(const Plan& plan, void* input, void* output, bool is_forward) {
  Transform transform = plan.transform();
  const Side from(transform, false, input == output), to(transform, true, input == output);
  transform.input = plan.load ? std::nullopt : std::optional(from.steps);
  transform.output = plan.store ? std::nullopt : std::optional(to.steps);
  void* const source = plan.load ? plan.load->elements.get() : input;
  void* const target = plan.store ? plan.store->elements.get() : output;
  if (plan.load) call_for_each(*plan.load, from, input, plan.stream);
  Call(Context{plan.stream}).run([=] { compute(transform, source, target, is_forward); });
  if (plan.store) call_for_each(*plan.store, to, output, plan.stream);
}

PROVIDE(hipfftXtSetCallback, set_callback);
PROVIDE(hipfftXtClearCallback, clear_callback);

}  // namespace adapter
