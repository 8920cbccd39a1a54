// Prints what NVTX gives a program while no profiler is attached.
#include <nvtx3/nvToolsExtCuda.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <nvtx3/nvToolsExtSync.h>

#include <cstdio>
#include <nvtx3/nvtx3.hpp>
#include <string>
#include <utility>

#define SHOW(...) std::printf("%s %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

struct Solver {
  static constexpr const char* name = "solver";
};
struct Setup {
  static constexpr const char *name = "setup", *message = "setting up";
  static constexpr uint32_t id = 7;
};

int main() {
  NVTX3_FUNC_RANGE()
  const auto& text = nvtx3::registered_string_in<Solver>::get<Setup>();
  const auto& kind = nvtx3::named_category_in<Solver>::get<Setup>();
  const std::string name = "step";
  const nvtx3::event_attributes event{text, kind, nvtx3::rgb{1, 2, 3}, nvtx3::payload{2.5}};
  const nvtx3::scoped_range_in<Solver> outer{event};
  nvtx3::unique_range first{name};
  const nvtx3::unique_range second = std::move(first);
  const nvtx3::range_handle open = nvtx3::start_range(L"wide", nvtx3::category{3});
  nvtx3::end_range(open);
  nvtx3::mark_in<Solver>(nvtx3::message{name}, nvtx3::color{0xff00ff00});
  nvtxDomainMarkEx(nvtx3::domain::get<Solver>(), event.get());
  SHOW(kind.get_id());
  SHOW(text.get_handle());
  SHOW(event.get()->size);
  SHOW(open == nullptr && !open);
  SHOW(nvtx3::color{nvtx3::rgb{1, 2, 3}}.get_value());
  SHOW(nvtx3::color{nvtx3::argb{4, 1, 2, 3}}.get_value());
  {
    NVTX3_V1_FUNC_RANGE_IF_IN(Solver, std::puts("evaluated") > 0);
  }

  nvtxSyncUserAttributes_t lock = {};
  const nvtxSyncUser_t user = nvtxDomainSyncUserCreate(nvtxDomainCreateA("locks"), &lock);
  nvtxDomainSyncUserAcquireStart(user), nvtxDomainSyncUserAcquireFailed(user);
  nvtxDomainSyncUserAcquireSuccess(user), nvtxDomainSyncUserReleasing(user);
  nvtxDomainSyncUserDestroy(user);
  nvtxNameCudaStreamA(nullptr, "default");
  SHOW(user);
  SHOW(nvtxRangePush("range"));
  SHOW(nvtxRangePop());
  SHOW(sizeof(nvtxEventAttributes_v2::payload_t));
  SHOW(NVTX_EVENT_ATTRIB_STRUCT_SIZE);
  SHOW(NVTX_RESOURCE_ATTRIB_STRUCT_SIZE);
  SHOW(NVTX_SYNCUSER_ATTRIB_STRUCT_SIZE);
#include "constants.inc"
}
