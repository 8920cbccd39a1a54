// Launches that CUDA allows and AMD's GPUs do not: grids of 2^32 threads or more along x, and more
// shared memory than a block has. Each goes to a twin of the kernel. See retarget/twins.
#pragma once

#include <limits.h>

#include "../../../companion/service.h"
#include "images.h"
#include "shared_memory.h"
#include "spill_pools.h"

namespace cw_mends {

struct Changes {
  dim3 turned_block = {0, 0, 0};
  int odd_bytes = -1;  // If it spills, the part of the dynamic size that a launch cannot tell.

  bool turns() const { return turned_block.x; }
  bool spills() const { return odd_bytes >= 0; }
};

struct Twin {
  const void* given;  // A stub or a hipFunction_t.
  Subject subject;
  Changes changes;
  hipModule_t module;
  hipFunction_t function;
  Twin* next;
};

struct Twins {
  pthread_mutex_t mutex;
  Twin* first;
};
CW_PROCESS_STATE(Twins, cw_kernel_twins)

// Only if CUDA allows the launch. HIP refuses the others.
static inline bool is_huge(dim3 grid, dim3 block) {
  constexpr double kMostThreads = 1024;
  return uint64_t(grid.x) * block.x > UINT_MAX && grid.x <= INT_MAX && block.y && block.z &&
         double(block.x) * block.y * block.z <= kMostThreads;
}

static inline hipError_t address_in(const Module& module, const char* symbol, void** address) {
  const Name* name = name_in(module, symbol);
  if (!name) return hipErrorInvalidSymbol;
  *address = const_cast<void*>(name->address);
  if (name->kind == Name::kManaged) return hipSuccess;
  if (hipError_t error = prepare(name->address)) return error;
  return hipGetSymbolAddress(address, name->address);
}

// Points the twin's variables at the original's. That is in `own`, or else in `loaded`.
static inline hipError_t share_variables(hipModule_t twin, const cw_message& reply, Module* own,
                                         hipModule_t loaded) {
  for (size_t index = 0; const char* symbol = cw_find_field(&reply, "variable", index).data;
       index++) {
    void *address, *pointer;
    size_t size;
    hipError_t status = own ? address_in(*own, symbol, &address)
                            : hipModuleGetGlobal(&address, &size, loaded, symbol);
    if (!status) status = hipModuleGetGlobal(&pointer, &size, twin, symbol);
    if (!status) status = set_word(pointer, uint64_t(address));
    if (status) return status;
  }
  return hipSuccess;
}

static inline cw_message ask_for_twin(const char* bundle, const char* symbol, Changes changes,
                                      const char* target) {
  char text[64];
  cw_message request = {};
  cw_add_bytes(&request, "bundle", bundle, bundle_size(bundle));
  cw_add_text(&request, "targets", target);
  cw_add_text(&request, "kernel", symbol);
  if (const dim3 block = changes.turned_block; changes.turns()) {
    snprintf(text, sizeof text, "%u %u %u", block.x, block.y, block.z);
    cw_add_text(&request, "block", text);
  }
  if (changes.spills()) {
    snprintf(text, sizeof text, "%d", changes.odd_bytes);
    cw_add_text(&request, "odd-bytes", text);
  }
  const cw_message reply = cw_ask("twin", &request);
  free(request.data);
  return reply;
}

static inline hipError_t refuse_twin(const char* symbol, Changes changes, const char* log) {
  const bool spills = changes.spills();
  fprintf(stderr, "crosswave: error: cannot launch %s with %s: %s  hint: %s\n", symbol,
          spills ? "more shared memory than this GPU has" : "2^32 threads or more along x",
          log ? log : "the host is out of memory\n",
          spills ? "use smaller tiles, or keep a part in global memory"
                 : "launch fewer blocks, and give each a loop over its work");
  return spills ? hipErrorInvalidValue : hipErrorInvalidConfiguration;
}

// Leaves `twin.function` null if the kernel is none of ours.
static inline hipError_t make_twin(Twin& twin) {
  const Origin origin = origin_of(twin.given);
  const Name* name;
  hipDeviceProp_t device;
  if (hipError_t error = prepare(twin.subject.kernel, &name)) return error;
  if (hipError_t error = hipGetDeviceProperties(&device, twin.subject.device)) return error;
  const char* bundle = name ? name->module->wrapper.bundle : image_of(origin.module);
  if (!bundle) return hipSuccess;
  const char* symbol = name ? name->symbol : origin.symbol;

  const cw_message reply = ask_for_twin(bundle, symbol, twin.changes, device.gcnArchName);
  const cw_field made = cw_find_field(&reply, "module", 0);
  hipError_t status;
  if (made.data) {
    char* aligned = copy_of_bytes(made.data, made.size);
    status = hipModuleLoadData(&twin.module, aligned);
    free(aligned);
  } else {
    status = refuse_twin(symbol, twin.changes, cw_find_field(&reply, "log", 0).data);
  }
  if (!status) status = set_own_variables(twin.module);
  if (!status && twin.changes.spills())
    status = give_pool(twin.module, twin.subject.device, device);
  if (!status) {
    status = share_variables(twin.module, reply, name ? name->module : nullptr, origin.module);
  }
  if (!status) status = hipModuleGetFunction(&twin.function, twin.module, symbol);
  if (status && twin.module) (void)hipModuleUnload(twin.module);
  free(reply.data);
  return status;
}

static inline hipError_t find_twin(const void* kernel, Changes changes, hipFunction_t* function) {
  Twin wanted = {kernel, {}, changes, nullptr, nullptr, nullptr};
  if (hipError_t error = find_subject(kernel, &wanted.subject)) return error;
  const Lock lock(cw_kernel_twins()->mutex);
  const Twin* twin = wanted.next = cw_kernel_twins()->first;
  while (twin && (twin->given != kernel || !twin->subject.is(wanted.subject) ||
                  memcmp(&twin->changes, &changes, sizeof changes) != 0)) {
    twin = twin->next;
  }
  if (!twin) {
    const hipError_t status = beside_captures([&] { return make_twin(wanted); });
    if (status || !wanted.function) return status;
    twin = cw_kernel_twins()->first = copy_on_heap(wanted);
  }
  *function = twin->function;
  return hipSuccess;
}

// What HIP is to launch. `twin` is null if that is the program's own kernel.
struct Fitted {
  hipFunction_t twin;
  dim3 block;
  unsigned shared_bytes;
};

// `kernel` is a stub or a hipFunction_t.
template <class Kernel>
static hipError_t fit_launch(Kernel kernel, dim3 grid, dim3 block, size_t shared, Fitted* fitted) {
  Changes changes;
  if (is_huge(grid, block)) changes.turned_block = block;
  if (const Allowance allowance = allowance_of(kernel); allowance.spills(shared)) {
    changes.odd_bytes = shared % kSpilledUnit;
  }
  *fitted = {nullptr, block, 0};
  if (changes.turns() || changes.spills()) {
    if (hipError_t error = find_twin(kernel, changes, &fitted->twin)) return error;
  }
  if (fitted->twin && changes.turns()) fitted->block = dim3(1, block.x, block.y * block.z);
  shared = fitted->twin && changes.spills() ? spilled_launch_bytes(shared)
                                            : checked_shared_bytes(kernel, shared);
  fitted->shared_bytes = shared < UINT_MAX ? unsigned(shared) : UINT_MAX;
  return hipSuccess;
}

// A node reads back as the program set it.
static inline hipError_t mended_hipGraphKernelNodeGetParams(hipGraphNode_t node,
                                                            hipKernelNodeParams* pNodeParams) {
  if (hipError_t error = hipGraphKernelNodeGetParams(node, pNodeParams)) return error;
  hipKernelNodeParams& p = *pNodeParams;
  const Lock lock(cw_kernel_twins()->mutex);
  const Twin* twin = cw_kernel_twins()->first;
  while (twin && twin->function != p.func) twin = twin->next;
  if (!twin) return hipSuccess;
  p.func = const_cast<void*>(twin->given);
  if (twin->changes.turns()) p.blockDim = twin->changes.turned_block;
  if (twin->changes.spills()) {
    p.sharedMemBytes = p.sharedMemBytes % kSpilledRange * kSpilledUnit + twin->changes.odd_bytes;
  }
  return hipSuccess;
}

// The caller holds the mutex.
static inline bool is_pool_in_use(int device) {
  const Twin* twin = cw_kernel_twins()->first;
  while (twin && !(twin->changes.spills() && twin->subject.device == device)) twin = twin->next;
  return twin;
}

template <class Test>
static void forget_twins(Test is_gone) {
  forget_allowances(is_gone);
  const Lock lock(cw_kernel_twins()->mutex);
  for (Twin** link = &cw_kernel_twins()->first; Twin* twin = *link;) {
    if (!is_gone(twin->subject)) {
      link = &twin->next;
      continue;
    }
    (void)waiting([&] { return hipModuleUnload(twin->module); });
    *link = twin->next;
    if (twin->changes.spills() && !is_pool_in_use(twin->subject.device)) {
      free_pool(twin->subject.device);
    }
    free(twin);
  }
}

}  // namespace cw_mends
