#include "host/missing_files.h"

#include <llvm/Support/Path.h>

namespace closure {
namespace {

/// The public part of the loader's `link_map`.
struct LoadedFile {
  uint64_t bias;
  Address name;
  Address dynamicSection;
  Address next;
};

Address firstLoadedFile(Image &executable, Memory &memory) {
  AddressRange entries = executable.section(".dynamic");
  for (Address entry = entries.begin; entry < entries.end; entry += 2 * wordSize)
    if (memory.word(entry) == llvm::ELF::DT_DEBUG)
      return memory.word(memory.word(entry + wordSize) + wordSize);
  return 0;
}

/// Where a core lacks the headers, this is as far as the code and the constants go.
AddressRange rangeOf(const LoadedFile &file, Memory &memory) {
  constexpr uint16_t maxSegments = 64;
  AddressRange range{file.bias, file.dynamicSection};
  auto header = memory.tryRead<llvm::ELF::Elf64_Ehdr>(file.bias);
  if (!header || !header->checkMagic())
    return range;
  for (uint16_t index = 0; index < std::min(header->e_phnum, maxSegments); ++index)
    if (auto segment = memory.tryRead<llvm::ELF::Elf64_Phdr>(file.bias + header->e_phoff +
                                                             (index * header->e_phentsize));
        segment && segment->p_type == llvm::ELF::PT_LOAD)
      range.end = std::max(range.end, file.bias + segment->p_vaddr + segment->p_memsz);
  return range;
}

} // namespace

void failOnMissingFile(const std::string &path) {
  fail("the process loaded {0}, which is missing here. Put a copy under a folder, and give that to "
       "`platform select remote-linux --sysroot` before `target create`",
       path);
}

void addMissingLibraries(std::vector<std::unique_ptr<Image>> &images, Memory &memory) {
  constexpr unsigned maxLibraries = 4096;
  constexpr size_t maxPath = 4096;
  constexpr uint64_t largestLibrary = uint64_t{1} << 32;
  auto isTaken = [&](AddressRange range) {
    return llvm::any_of(images, [&](const std::unique_ptr<Image> &image) {
      return image->range.begin < range.end && range.begin < image->range.end;
    });
  };
  Address next =
      images.empty() ? 0 : attempt([&] { return firstLoadedFile(*images[0], memory); }).value_or(0);
  for (unsigned count = 0; count < maxLibraries; ++count) {
    std::optional<LoadedFile> file = memory.tryRead<LoadedFile>(next);
    if (!file)
      return;
    next = file->next;
    if (isTaken({file->dynamicSection, file->dynamicSection + 1}))
      continue;
    std::string path = attempt([&] { return memory.cString(file->name, maxPath); }).value_or("");
    AddressRange range = rangeOf(*file, memory);
    if (!path.empty() && range.size() <= largestLibrary && !isTaken(range))
      images.push_back(std::make_unique<Image>(
          llvm::sys::path::filename(path).str(), range, file->bias,
          [path]() -> std::shared_ptr<Module> { failOnMissingFile(path); }));
  }
}

} // namespace closure
