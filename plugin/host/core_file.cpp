#include "host/core_file.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBTarget.h>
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

} // namespace

bool isCore(lldb::SBProcess process) {
  llvm::StringRef plugin = process.IsValid() ? process.GetPluginName() : "";
  return plugin.ends_with("-core") || plugin == "minidump";
}

bool coreLacks(lldb::SBProcess process, Address address) {
  lldb::SBMemoryRegionInfo region;
  lldb::SBError error;
  uint8_t byte = 0;
  return isCore(process) && process.GetMemoryRegionInfo(address, region).Success() &&
         region.IsReadable() && process.ReadMemory(address, &byte, 1, error) == 0;
}

size_t readOmittedConstants(const lldb::SBProcess &process, const Program &program, Address address,
                            std::span<uint8_t> buffer) {
  Image *image = program.imageAt(address);
  // The first page is what a file is checked against, so it cannot come from the file.
  if (!image || address - image->range.begin < PageCache::pageSize)
    return 0;
  lldb::SBSection section = process.GetTarget().ResolveLoadAddress(address).GetSection();
  if (!section.IsValid() || (section.GetPermissions() & lldb::ePermissionsWritable) ||
      !image->isUsable())
    return 0;
  llvm::ArrayRef<uint8_t> bytes = program.constantsAt(address).take_front(buffer.size());
  llvm::copy(bytes, buffer.begin());
  return bytes.size();
}

void failOnMissingFile(const std::string &path) {
  fail("the process loaded {0}, which is missing here. Put a copy under a folder, and give that to "
       "`platform select remote-linux --sysroot` before `target create`",
       path);
}

void addMissingLibraries(std::vector<std::unique_ptr<Image>> &images, Memory &memory) {
  constexpr unsigned maxLibraries = 4096;
  constexpr size_t maxPath = 4096;
  constexpr uint64_t largestLibrary = uint64_t{1} << 32;
  Address next =
      images.empty() ? 0 : attempt([&] { return firstLoadedFile(*images[0], memory); }).value_or(0);
  for (unsigned count = 0; count < maxLibraries; ++count) {
    std::optional<LoadedFile> file = memory.tryRead<LoadedFile>(next);
    if (!file)
      return;
    next = file->next;
    std::string path = attempt([&] { return memory.cString(file->name, maxPath); }).value_or("");
    // Linkers put a library's code and constants in front of its dynamic section.
    AddressRange range{file->bias, file->dynamicSection};
    auto overlaps = [&](const std::unique_ptr<Image> &image) {
      return image->range.begin < range.end && range.begin < image->range.end;
    };
    if (path.empty() || range.size() > largestLibrary || llvm::any_of(images, overlaps))
      continue;
    images.push_back(
        std::make_unique<Image>(llvm::sys::path::filename(path).str(), range, file->bias,
                                [path]() -> std::shared_ptr<Module> { failOnMissingFile(path); }));
  }
}

} // namespace closure
