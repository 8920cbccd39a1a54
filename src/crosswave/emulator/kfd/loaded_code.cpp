#include "loaded_code.h"

#include <elf.h>

#include <algorithm>

#include "buffers.h"
#include "machine_code.h"
#include "process.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

constexpr size_t kDescriptorBytes = 64, kResourcesOffset = 48, kMostBareBytes = 1 << 20;

struct LoadedCode : std::mutex {
  std::map<const char*, std::shared_ptr<const LoadedKernel>> kernels;  // By descriptor.
  std::map<const char*, std::shared_ptr<const KernelSource>> objects;  // By base.
  // These outlive their memory, as the same code may be loaded again.
  std::map<std::string, std::shared_ptr<const KernelSource>> sources;
  std::map<std::pair<const KernelSource*, size_t>, KernelVersions> versions;
};

// Of the symbol for the descriptor at that address. Empty if there is none.
std::string name_in(std::string_view file, size_t address) {
  const auto at = [&]<class T>(T, size_t offset) {
    return offset < file.size() && sizeof(T) <= file.size() - offset ? read_at<T>(&file[offset])
                                                                     : T{};
  };
  const auto header = at(Elf64_Ehdr{}, 0);
  std::map<int64_t, size_t> tables;
  for (size_t index = 0; index < header.e_phnum; index++) {
    const auto segment = at(Elf64_Phdr{}, header.e_phoff + index * sizeof(Elf64_Phdr));
    if (segment.p_type != PT_DYNAMIC) continue;
    for (size_t offset = 0; offset < segment.p_filesz; offset += sizeof(Elf64_Dyn)) {
      const auto entry = at(Elf64_Dyn{}, segment.p_offset + offset);
      tables[entry.d_tag] = entry.d_un.d_ptr;
    }
  }
  // The first segment holds these tables, so their addresses are their offsets.
  const size_t names = std::min(tables[DT_STRTAB], file.size());
  for (size_t offset = tables[DT_SYMTAB]; offset < names; offset += sizeof(Elf64_Sym)) {
    const auto symbol = at(Elf64_Sym{}, offset);
    if (symbol.st_value != address || symbol.st_name >= file.size() - names) continue;
    const std::string_view rest = file.substr(names + symbol.st_name);
    const std::string_view name = rest.substr(0, rest.find('\0'));
    if (name.ends_with(".kd")) return std::string(name.substr(0, name.size() - 3));
  }
  return {};
}

// For code that no loader has seen, such as ROCr's own kernels that copy and fill.
std::string as_code_object(std::string_view code, const Settings& gpu) {
  constexpr unsigned char kHsa = 64, kVersion4 = 2;
  Elf64_Ehdr header = {};
  std::copy_n(ELFMAG "\2\1\1", EI_OSABI, header.e_ident);
  header.e_ident[EI_OSABI] = kHsa, header.e_ident[EI_ABIVERSION] = kVersion4;
  header.e_type = ET_DYN, header.e_machine = EM_AMDGPU, header.e_flags = gpu.elf_number;
  header.e_phoff = sizeof header, header.e_phentsize = sizeof(Elf64_Phdr), header.e_phnum = 1;
  const size_t start = sizeof header + sizeof(Elf64_Phdr);
  const Elf64_Phdr segment = {PT_LOAD, PF_R | PF_X, start, 0, 0, code.size(), code.size(), 1};
  std::string file(start, 0);
  std::memcpy(file.data(), &header, sizeof header);
  std::memcpy(file.data() + sizeof header, &segment, sizeof segment);
  return file.append(code);
}

std::shared_ptr<const KernelSource> source_of(LoadedCode& code, const Settings& gpu,
                                              std::string file) {
  const std::string folder = machine_code_folder(gpu, file);
  auto& source = code.sources[folder];
  return source ? source : source = std::make_shared<KernelSource>(std::move(file), folder);
}

}  // namespace

std::shared_ptr<const LoadedKernel> kernel_at(int device, const char* descriptor) {
  LoadedCode& code = of_process<LoadedCode>();
  std::lock_guard<std::mutex> lock(code);
  if (const auto known = code.kernels.find(descriptor); known != code.kernels.end()) {
    return known->second;
  }
  const auto buffer = nearest_buffer(descriptor);
  if (!buffer || !buffer->holds(descriptor, kDescriptorBytes)) return nullptr;
  const Settings& settings = gpu(device);
  char *const end = buffer->start + buffer->size, *const page =
                                                      buffer->start +
                                                      (descriptor - buffer->start) / kPage * kPage;
  std::shared_ptr<const KernelSource> source;
  // A loader copies the ELF header with the first segment, to the start of a page.
  char* base = page;
  for (; base >= buffer->start; base -= kPage) {
    if (code.objects.contains(base)) {
      source = code.objects[base];
    } else if (auto file = constant_part({base, end}, Layout::kLoaded); !file.empty()) {
      source = code.objects[base] = source_of(code, settings, std::move(file));
    }
    if (source) break;
  }
  std::string name = source ? name_in(source->code_object, descriptor - base) : "";
  if (name.empty()) {
    base = page;
    name = format("at %p", static_cast<const void*>(descriptor));
    const std::string_view bytes(base, std::min<size_t>(end - base, kMostBareBytes));
    source = source_of(code, settings, as_code_object(bytes, settings));
  }
  const size_t address = descriptor - base;
  auto& versions =
      code.versions.try_emplace({source.get(), address}, settings, source, address, name)
          .first->second;
  const int granules = read_at<uint32_t>(descriptor + kResourcesOffset) % 64 + 1;
  const int vgprs = granules * std::min(settings.vgpr_granule, 8);
  return code.kernels[descriptor] = std::make_shared<LoadedKernel>(name, versions, base, vgprs);
}

void forget_code(const char* start, size_t size) {
  LoadedCode& code = of_process<LoadedCode>();
  std::lock_guard<std::mutex> lock(code);
  const auto is_inside = [&](const auto& entry) { return size_t(entry.first - start) < size; };
  std::erase_if(code.kernels, is_inside);
  std::erase_if(code.objects, is_inside);
}

}  // namespace crosswave::kfd
