// Which of a module's kernels launch others, and which they may launch.
#pragma once

#include "../../../retarget/library/launch_queue.h"
#include "shared_memory.h"

namespace cw_mends {

// A module's table on one device.
struct LaunchTable {
  const void* owner;  // A Module or a hipModule_t.
  int device;
  cw_launches::Table* content;  // Null if the module has none.
  void* variable;               // Where device code has it.
  hipFunction_t* functions;
  LaunchTable* next;

  template <class T>
  T* at(size_t place) const {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(content) + place);
  }
  unsigned count() const { return content ? content->count : 0; }
  cw_launches::Kernel* kernels() const { return at<cw_launches::Kernel>(sizeof *content); }
};

struct LaunchTables {
  pthread_mutex_t mutex;
  LaunchTable* first;
};
CW_PROCESS_STATE(LaunchTables, cw_launch_tables)

struct ListedKernel {
  const LaunchTable* table;
  unsigned index;

  const cw_launches::Kernel& facts() const { return table->kernels()[index]; }
  const char* symbol() const { return table->at<char>(facts().name_at); }
  explicit operator bool() const { return table; }
};

// The host has no stub for a kernel that only device code names, so its name stands in for one.
static inline hipError_t find_function(hipFunction_t* function, Module& module,
                                       const char* symbol) {
  const Name* name = name_in(module, symbol);
  const void* stub = name ? name->address : copy_of_bytes(symbol, strlen(symbol) + 1);
  if (!name) add_name(&module, Name::kKernel, stub, static_cast<const char*>(stub), 0);
  return mended_hipGetFuncBySymbol(function, stub);
}

static inline hipError_t describe_kernel(cw_launches::Kernel& kernel, hipFunction_t function) {
  hipError_t status = hipSuccess;
  const auto ask = [&](unsigned& answer, hipFunction_attribute attribute) {
    if (!status) status = hipFuncGetAttribute(reinterpret_cast<int*>(&answer), attribute, function);
  };
  ask(kernel.most_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  ask(kernel.shared_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  ask(kernel.local_bytes, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  ask(kernel.registers, HIP_FUNC_ATTRIBUTE_NUM_REGS);
  kernel.registers = at_least_one_register(kernel.registers);
  return status;
}

// It is in `own`, or else in `loaded`.
static inline hipError_t read_table(LaunchTable& table, Module* own, hipModule_t loaded) {
  void*& variable = table.variable;
  size_t size;
  cw_launches::Table start;
  if (own) {
    const void* key = &own->fit.has[kLaunchTable];
    if (hipError_t error = hipGetSymbolAddress(&variable, key)) return error;
  } else if (hipModuleGetGlobal(&variable, &size, loaded, symbol_of(kLaunchTable))) {
    return hipSuccess;
  }
  if (hipError_t error = copy_apart(&start, variable, sizeof start)) return error;
  if (start.version != cw_launches::kVersion) {
    fputs(
        "crosswave: error: another release compiled this module's kernels that launch kernels\n"
        "  hint: build the module and the program with one release\n",
        stderr);
    return hipErrorInvalidImage;
  }
  table.content = static_cast<cw_launches::Table*>(allocated(start.bytes));
  table.functions = static_cast<hipFunction_t*>(allocated(sizeof(void*) * (start.count + 1)));
  hipError_t status = copy_apart(table.content, variable, start.bytes);
  for (unsigned index = 0; index < start.count && !status; index++) {
    hipFunction_t* function = &table.functions[index];
    const char* symbol = ListedKernel{&table, index}.symbol();
    status = own ? find_function(function, *own, symbol)
                 : mended_hipModuleGetFunction(function, loaded, symbol);
    if (!status) status = describe_kernel(table.kernels()[index], *function);
  }
  if (status) free(table.content), free(table.functions);
  return status;
}

// Tells device code of the kernels' limits, which the program may have raised since.
static inline hipError_t publish_limits(const LaunchTable& table) {
  bool has_changed = false;
  for (unsigned index = 0; index < table.count(); index++) {
    cw_launches::Kernel& kernel = table.kernels()[index];
    const size_t allowed = allowance_of(table.functions[index]).bytes;
    const size_t most = allowed ? allowed : most_shared_bytes() - kernel.shared_bytes;
    has_changed |= kernel.most_dynamic_bytes != most;
    kernel.most_dynamic_bytes = unsigned(most);
  }
  return has_changed ? copy_apart(table.variable, table.content, table.content->bytes) : hipSuccess;
}

// `kernel` is a stub that has been prepared, or a hipFunction_t. `*parent` is empty unless it
// launches kernels.
static inline hipError_t find_parent(const void* kernel, ListedKernel* parent) {
  *parent = {};
  if (!*cw_has_launch_tables()) return hipSuccess;
  const Origin origin = origin_of(kernel);
  const Name* name;
  if (hipError_t error = prepare(origin.stub ? origin.stub : kernel, &name)) return error;
  if (name ? !name->module->fit.has[kLaunchTable] : !origin.module) return hipSuccess;
  LaunchTable wanted = {};
  wanted.owner = name ? static_cast<const void*>(name->module) : origin.module;
  if (hipError_t error = hipGetDevice(&wanted.device)) return error;

  const Lock lock(cw_launch_tables()->mutex);
  const LaunchTable* table = wanted.next = cw_launch_tables()->first;
  while (table && (table->owner != wanted.owner || table->device != wanted.device)) {
    table = table->next;
  }
  if (!table) {
    const auto read = [&] { return read_table(wanted, name ? name->module : 0, origin.module); };
    if (hipError_t error = beside_captures(read)) return error;
    table = cw_launch_tables()->first = copy_on_heap(wanted);
  }
  for (ListedKernel each = {table, 0}; each.index < table->count(); each.index++) {
    if (each.facts().is_parent && !strcmp(each.symbol(), name ? name->symbol : origin.symbol)) {
      *parent = each;
      return publish_limits(*table);
    }
  }
  return hipSuccess;
}

// `before` is called before each table that lists anything is freed.
template <class Test, class Before>
static void forget_launch_tables(Test is_gone, Before before) {
  const Lock lock(cw_launch_tables()->mutex);
  for (LaunchTable** link = &cw_launch_tables()->first; LaunchTable* table = *link;) {
    if (!is_gone(*table)) {
      link = &table->next;
      continue;
    }
    if (table->content) before();
    *link = table->next;
    free(table->content), free(table->functions), free(table);
  }
}

}  // namespace cw_mends
