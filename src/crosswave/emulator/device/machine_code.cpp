#include "machine_code.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "cache.h"
#include "support.h"

namespace crosswave {

std::string constant_part(std::string_view bytes, Layout layout) {
  const auto has = [&](size_t at, size_t size) {
    return at <= bytes.size() && size <= bytes.size() - at;
  };
  if (!bytes.starts_with(ELFMAG) || !has(0, sizeof(Elf64_Ehdr))) return {};
  auto header = read_at<Elf64_Ehdr>(bytes.data());
  if (header.e_machine != EM_AMDGPU) return {};
  if (!has(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr))) return {};
  std::string file(sizeof header, 0);
  for (size_t index = 0; index < header.e_phnum; index++) {
    const auto segment = read_at<Elf64_Phdr>(&bytes[header.e_phoff + index * sizeof(Elf64_Phdr)]);
    if (segment.p_type != PT_LOAD && segment.p_type != PT_DYNAMIC) continue;
    const size_t start = layout == Layout::kFile ? segment.p_offset : segment.p_vaddr;
    if (!has(start, segment.p_filesz) || !has(segment.p_offset, 0)) return {};
    if (segment.p_type == PT_LOAD && segment.p_flags & PF_W) continue;
    file.resize(std::max(file.size(), segment.p_offset + segment.p_filesz));
    bytes.copy(&file[segment.p_offset], segment.p_filesz, start);
  }
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  std::memcpy(file.data(), &header, sizeof header);
  return file;
}

std::string machine_code_folder(const Settings& gpu, std::string_view content) {
  const std::string folder = gpu.kernel_cache + "/" + content_hash(content) + "-isa";
  hold(gpu, folder);
  return folder;
}

}  // namespace crosswave
