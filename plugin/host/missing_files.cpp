#include "host/missing_files.h"

#include "host/loader_list.h"

#include <llvm/Support/Path.h>

namespace closure {
namespace {

/// Where a core lacks the headers, this is as far as the code and the constants go.
AddressRange rangeOf(const LoadedFile::Record &file, Memory &memory) {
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

void MissingLibraries::addTo(std::vector<std::unique_ptr<Image>> &images, Memory &memory) {
  constexpr size_t maxPath = 4096;
  constexpr uint64_t largestLibrary = uint64_t{1} << 32;
  auto isTaken = [&](AddressRange range) {
    return llvm::any_of(images, [&](const std::unique_ptr<Image> &image) {
      return image->range.begin < range.end && range.begin < image->range.end;
    });
  };
  auto remember = [&](Address address, uint64_t size) {
    if (std::optional<std::string> bytes = attempt([&] { return memory.bytes(address, size); }))
      evidence[address] = *bytes;
  };
  evidence.clear();
  if (images.empty())
    return;
  std::vector<LoadedFile> files = loadedFiles(*images[0], memory);
  // The loader adds a library at the end of its list.
  if (!files.empty())
    remember(files.back().address, sizeof(LoadedFile::Record));
  else if (std::optional<Address> slot = loaderListSlot(*images[0], memory))
    remember(*slot, wordSize);
  for (const auto &[address, file] : files) {
    if (isTaken({file.dynamicSection, file.dynamicSection + 1}))
      continue;
    std::string path = attempt([&] { return memory.cString(file.name, maxPath); }).value_or("");
    AddressRange range = rangeOf(file, memory);
    if (path.empty() || range.size() > largestLibrary || isTaken(range))
      continue;
    // It may be unloaded, and another be given its record and its place.
    remember(address, sizeof file);
    remember(file.name, path.size() + 1);
    images.push_back(
        std::make_unique<Image>(llvm::sys::path::filename(path).str(), range, file.bias,
                                [path]() -> std::shared_ptr<Module> { failOnMissingFile(path); }));
  }
}

bool MissingLibraries::haveChanged(Memory &memory) const {
  return llvm::any_of(evidence, [&](const auto &seen) {
    return attempt([&] { return memory.bytes(seen.first, seen.second.size()); }) != seen.second;
  });
}

} // namespace closure
