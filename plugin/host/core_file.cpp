#include "host/core_file.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBTarget.h>

namespace closure {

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

} // namespace closure
