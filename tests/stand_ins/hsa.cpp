// HSA's answers for a CPU and an MI210, against AMD's own headers.
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <string.h>

template <class T>
static hsa_status_t give(void* out, const T& value) {
  memcpy(out, &value, sizeof value);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_init() { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void*), void* data) {
  visit({0x7f0000000001}, data);
  return visit({0x7f0000000002}, data);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* out) {
  const bool is_gpu = agent.handle == 0x7f0000000002;
  switch (int(attribute)) {
    case HSA_AGENT_INFO_DEVICE:
      return give(out, is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
      return give(out, 64);
    case HSA_AGENT_INFO_ISA:
      return give(out, hsa_isa_t{0x7f0000000003});
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return give(out, "AMD Instinct MI210");
    case HSA_AMD_AGENT_INFO_UUID:
      return give(out, "GPU-5a1c93e07b24d68f");
    case HSA_AMD_AGENT_INFO_CHIP_ID:
      return give(out, 0x740f);
    case HSA_AMD_AGENT_INFO_BDFID:
      return give(out, 0xc100);
    case HSA_AMD_AGENT_INFO_DOMAIN:
      return give(out, 1);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
      return give(out, 104);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
      return give(out, 96);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
      return give(out, 1700);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
      return give(out, 4096);
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
      return give(out, 1500);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* out) {
  if (isa.handle != 0x7f0000000003 || attribute != HSA_ISA_INFO_NAME) return HSA_STATUS_ERROR;
  return give(out, "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-");
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t,
                                                hsa_status_t (*visit)(hsa_amd_memory_pool_t, void*),
                                                void* data) {
  visit({36}, data);
  return visit({16}, data);
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void* out) {
  if (attribute != HSA_AMD_MEMORY_POOL_INFO_SIZE) return HSA_STATUS_ERROR;
  return give(out, size_t(1) << pool.handle);
}
