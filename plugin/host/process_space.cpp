#include "host/process_space.h"

#include "heap/glibc.h"
#include "host/core_file.h"

#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBMemoryRegionInfoList.h>
#include <lldb/API/SBThread.h>

namespace closure {

ProcessSpace::ProcessSpace(Debuggee &debuggee)
    : debuggee(debuggee), roots(debuggee), meter(debuggee.process.GetTarget().GetDebugger()) {
  for (Language &language : debuggee.languages.each()) {
    try {
      language.prepareForHeap();
      readers.push_back(&language);
    } catch (const Error &error) {
      unreadLanguages.emplace_back(error.what());
    }
  }
}

std::vector<AddressRange> ProcessSpace::images() {
  std::vector<AddressRange> ranges;
  for (Image &image : debuggee.program.images())
    ranges.push_back({image.range.begin / heap::pageSize * heap::pageSize,
                      alignUp(image.range.end, heap::pageSize)});
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  return ranges;
}

std::vector<heap::Mapping> ProcessSpace::mappings() {
  std::vector<AddressRange> files = images();
  std::vector<heap::Mapping> result;
  lldb::SBMemoryRegionInfoList regions = debuggee.process.GetMemoryRegions();
  bool wasHeap = false;
  Address guardEnd = 0;
  for (uint32_t index = 0; index < regions.GetSize(); ++index) {
    lldb::SBMemoryRegionInfo region;
    if (!regions.GetMemoryRegionAtIndex(index, region))
      continue;
    if (!region.IsReadable() && region.IsMapped())
      guardEnd = region.GetRegionEnd();
    if (!region.IsWritable() || !region.IsReadable())
      continue;
    llvm::StringRef name = region.GetName();
    // The kernel may join a file's zeroed data with the mapping after it.
    for (AddressRange rest{region.GetRegionBase(), region.GetRegionEnd()}; rest.begin < rest.end;) {
      auto file = std::ranges::upper_bound(files, rest.begin, {}, &AddressRange::end);
      bool isImage = file != files.end() && file->contains(rest.begin);
      Address end =
          file == files.end() ? rest.end : std::min(rest.end, isImage ? file->end : file->begin);
      // Reading a device's memory could change it, and a shared file holds none of our pointers.
      if (wasHeap && name == "[heap]" && result.back().range.end == rest.begin &&
          !result.back().isImage)
        result.back().range.end = end;
      else if ((isImage || !name.starts_with("/")) &&
               (result.empty() || result.back().range.end <= rest.begin))
        result.push_back({{rest.begin, end}, isImage, name == "[stack]" || rest.begin == guardEnd});
      rest.begin = end;
    }
    wasHeap = name == "[heap]";
  }
  return result;
}

std::vector<heap::ThreadState> ProcessSpace::threads() {
  std::vector<heap::ThreadState> states;
  for (uint32_t index = 0, count = debuggee.process.GetNumThreads(); index < count; ++index) {
    lldb::SBThread thread = debuggee.process.GetThreadAtIndex(index);
    states.push_back({thread.GetIndexID(), thread.GetFrameAtIndex(0).GetSP()});
  }
  return states;
}

std::vector<std::string> ProcessSpace::gaps() {
  // Those of oneTBB, mimalloc, jemalloc and tcmalloc, where they serve beside malloc.
  constexpr std::array privateAllocators{"scalable_malloc", "mi_malloc", "je_malloc", "tc_malloc"};
  std::vector<std::string> found = unreadLanguages;
  auto isCut = [&](const heap::Mapping &mapping) {
    return coreLacks(debuggee.process, mapping.range.end - 1);
  };
  if (isCore(debuggee.process) && llvm::any_of(mappings(), isCut))
    found.emplace_back("the core lacks some of the process's memory. If it was cut short, copy it "
                       "again, or raise `ulimit -c` and make another");
  std::vector<std::string> unusable;
  bool isExecutable = true;
  for (Image &image : debuggee.program.images()) {
    // The kernel's own image is in no file, and has no data.
    if (isSystemLibrary(image) || image.name.starts_with("["))
      continue;
    try {
      Module &module = image.module();
      if (module.symbols().exported("malloc") && !module.symbols().named("_int_malloc"))
        found.push_back(format(
            "{0} replaces glibc's allocator, so most allocations could not be seen", image.name));
      else if (llvm::any_of(privateAllocators, [&](const char *name) {
                 return module.symbols().exported(name).has_value();
               }))
        found.push_back(format(
            "{0} has an allocator of its own, whose allocations could not be seen", image.name));
      if (isExecutable && module.debugInfo().isEmpty() &&
          image.section("swift5_typeref").begin == 0)
        found.push_back(format("{0} has no debug information, so what its closures capture is not "
                               "known. Build it with -g",
                               image.name));
    } catch (const Error &error) {
      if (unusable.empty())
        found.emplace_back(error.what());
      unusable.push_back(image.name);
    }
    isExecutable = false;
  }
  if (unusable.size() > 1)
    found.push_back("these files are missing or wrong too: " +
                    llvm::join(llvm::drop_begin(unusable), ", "));
  return found;
}

} // namespace closure
