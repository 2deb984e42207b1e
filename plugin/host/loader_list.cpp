#include "host/loader_list.h"

namespace closure {

std::optional<Address> loaderListSlot(Image &executable, Memory &memory) {
  AddressRange entries = executable.isUsable() ? executable.section(".dynamic") : AddressRange();
  for (Address entry = entries.begin; entry < entries.end; entry += 2 * wordSize) {
    uint64_t tag = memory.tryRead<uint64_t>(entry).value_or(llvm::ELF::DT_NULL);
    if (tag == llvm::ELF::DT_DEBUG)
      return entry + wordSize;
    if (tag == llvm::ELF::DT_NULL)
      break;
  }
  return std::nullopt;
}

std::vector<LoadedFile> loadedFiles(Image &executable, Memory &memory) {
  constexpr size_t maxLibraries = 4096;
  std::vector<LoadedFile> files;
  std::optional<Address> slot = loaderListSlot(executable, memory);
  Address next =
      slot ? attempt([&] { return memory.word(memory.word(*slot) + wordSize); }).value_or(0) : 0;
  while (next != 0 && files.size() < maxLibraries) {
    std::optional<LoadedFile::Record> record = memory.tryRead<LoadedFile::Record>(next);
    if (!record)
      break;
    files.push_back({std::exchange(next, record->next), *record});
  }
  return files;
}

} // namespace closure
