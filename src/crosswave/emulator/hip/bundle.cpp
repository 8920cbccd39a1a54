#include "bundle.h"

#include <elf.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "cache.h"
#include "compiler.h"
#include "device.h"
#include "errors.h"
#include "faults.h"
#include "settings.h"
#include "support.h"

namespace crosswave {
namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr size_t kIrHashOffset = 16, kIrHashBytes = 16, kIrHeaderBytes = 48;

[[noreturn]] void refuse_damaged_code() {
  die("the program's device code is damaged, or in a form that the emulator does not read",
      "'crosswave inspect' says what it holds");
}

// A program gives only where its code starts, so a damaged size shows as a fault.
std::string_view readable(const char* start, size_t size) {
  const BorrowedSignals signals;
  const auto touch = [&] {
    for (size_t offset = 0; offset < size; offset += kPage)
      void(static_cast<const volatile char*>(start)[offset] + 0);
    if (size) void(static_cast<const volatile char*>(start)[size - 1] + 0);
  };
  if (first_bad_address(touch)) refuse_damaged_code();
  return {start, size};
}

std::string hexadecimal(std::string_view bytes) {
  std::string digits;
  for (unsigned char byte : bytes) digits += format("%02x", byte);
  return digits;
}

// The helper expands it once, into the cache.
std::string expanded(const char* bundle) {
  // Its two sizes have 4 bytes each in version 2, and 8 in version 3. A checksum follows them.
  const auto version = read_at<uint16_t>(bundle + 4);
  if (version != 2 && version != 3) refuse_damaged_code();
  const size_t width = version == 2 ? 4 : 8;
  size_t size = 0, plain_size = 0;
  std::memcpy(&size, bundle + 8, width);
  std::memcpy(&plain_size, bundle + 8 + width, width);
  const std::string folder = gpu().kernel_cache + "/" + hexadecimal({bundle + 8 + 2 * width, 8}) +
                             format("%08zx", plain_size);
  hold(gpu(), folder);
  if (!is_unchanged(folder)) {
    const std::string error = ask_compiler(gpu(), {"expand", folder, readable(bundle, size)});
    if (!error.empty()) die(error);
  }
  std::string plain(plain_size, 0);
  if (!std::ifstream(folder + "/bundle").read(plain.data(), plain.size())) {
    die(format("cannot read %s/bundle: %s", folder.c_str(), std::strerror(errno)));
  }
  return plain;
}

bool is_code_object(const char* image) {
  return std::strncmp(image, ELFMAG, SELFMAG) == 0 &&
         read_at<Elf64_Ehdr>(image).e_machine == EM_AMDGPU;
}

// Source: "ELF Code Object" in LLVM's AMDGPU user guide.
std::string target_in(const Elf64_Ehdr& header) {
  const auto name = gpu().processors.find(header.e_flags & 0xff);
  if (name == gpu().processors.end()) refuse_damaged_code();
  const auto setting = [&](std::string feature, int old_bit, int shift) {
    const bool is_old = header.e_ident[EI_ABIVERSION] < 2;
    const int state = is_old ? 2 + (header.e_flags >> old_bit & 1) : header.e_flags >> shift & 3;
    const bool applies = state > 1 && (!is_old || gpu().target.find(feature) != feature.npos);
    return applies ? ":" + feature + "-+"[state - 2] : "";
  };
  return name->second + setting("sramecc", 9, 10) + setting("xnack", 8, 8);
}

// LLVM's tools write the table of sections last.
Selection select_bare(const char* image) {
  const auto header = read_at<Elf64_Ehdr>(image);
  const auto file = readable(image, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr));
  const std::string target = target_in(header);
  const auto has_it = [&](const auto& tier) { return std::ranges::count(tier, target) > 0; };
  return {std::string(std::ranges::any_of(gpu().loads, has_it) ? file : ""), target, target};
}

}  // namespace

bool is_device_code(const char* image) {
  return std::strncmp(image, "__CLANG", 7) == 0 || std::strncmp(image, "CCOB", 4) == 0 ||
         is_code_object(image);
}

Selection select_code_object(const char* bundle) {
  if (is_code_object(bundle)) return select_bare(bundle);
  std::string plain;
  if (std::string_view(bundle, 4) == "CCOB") bundle = (plain = expanded(bundle)).data();
  if (std::string_view(bundle, kBundleMagic.size()) != kBundleMagic) refuse_damaged_code();
  struct Entry {
    uint64_t offset, size, name_size;
  };
  Selection selection;
  size_t best_tier = gpu().loads.size();
  const char* cursor = bundle + kBundleMagic.size() + sizeof(uint64_t);
  for (auto left = read_at<uint64_t>(bundle + kBundleMagic.size()); left; left--) {
    const auto entry = read_at<Entry>(readable(cursor, sizeof(Entry)).data());
    const std::string name(readable(cursor + sizeof entry, entry.name_size));
    cursor += sizeof entry + entry.name_size;
    if (!name.starts_with("hip")) continue;
    const std::string target = name.substr(name.find("--") + 2);
    selection.all_targets += (selection.all_targets.empty() ? "" : ", ") + target;
    for (size_t tier = 0; tier < best_tier; tier++) {
      if (std::ranges::count(gpu().loads[tier], target) == 0) continue;
      best_tier = tier;
      selection.code_object = readable(bundle + entry.offset, entry.size);
      selection.target = target;
    }
  }
  return selection;
}

// Empty if there is no such section.
static std::string_view section_named(std::string_view file, std::string name) {
  name += '\0';
  const auto part = [&](size_t offset, size_t size) {
    if (offset > file.size() || size > file.size() - offset) refuse_damaged_code();
    return file.substr(offset, size);
  };
  const auto header = read_at<Elf64_Ehdr>(part(0, sizeof(Elf64_Ehdr)).data());
  const auto section = [&](size_t index) {
    constexpr size_t size = sizeof(Elf64_Shdr);
    return read_at<Elf64_Shdr>(part(header.e_shoff + index * size, size).data());
  };
  const size_t names = section(header.e_shstrndx).sh_offset;
  for (size_t index = 0; index < header.e_shnum; index++) {
    const size_t start = names + section(index).sh_name;
    if (start > file.size()) refuse_damaged_code();
    if (!file.substr(start).starts_with(name)) continue;
    return part(section(index).sh_offset, section(index).sh_size);
  }
  return {};
}

IrSection find_ir(std::string_view file) {
  const std::string_view section = section_named(file, ".crosswave.ir");
  if (section.size() < kIrHeaderBytes) return {};
  return {hexadecimal(section.substr(kIrHashOffset, kIrHashBytes)),
          section.size() > kIrHeaderBytes};
}

bool has_source_lines(std::string_view file) { return !section_named(file, ".debug_line").empty(); }

}  // namespace crosswave
