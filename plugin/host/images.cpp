#include "host/images.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBBroadcaster.h>
#include <lldb/API/SBEvent.h>
#include <lldb/API/SBFileSpec.h>
#include <lldb/API/SBSection.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>

namespace closure {
namespace {

std::string pathOf(const lldb::SBFileSpec &spec) {
  llvm::SmallString<256> path(llvm::StringRef(spec.GetDirectory()));
  llvm::sys::path::append(path, llvm::StringRef(spec.GetFilename()));
  return std::string(path);
}

/// LLDB shows an ELF file's segments as its outermost sections.
AddressRange loadedRange(lldb::SBModule &module, lldb::SBTarget &target) {
  AddressRange range{UINT64_MAX, 0};
  for (size_t index = 0, count = module.GetNumSections(); index < count; ++index) {
    lldb::SBSection section = module.GetSectionAtIndex(index);
    Address start = section.GetLoadAddress(target);
    if (start != LLDB_INVALID_ADDRESS)
      range = {std::min(range.begin, start), std::max(range.end, start + section.GetByteSize())};
  }
  return range;
}

bool isTheLoadedFile(const Module &file, lldb::SBModule &module, Address start, Memory &memory) {
  llvm::ArrayRef<uint8_t> id = file.buildId();
  std::string known = llvm::StringRef(module.GetUUIDString()).str();
  std::erase(known, '-');
  if (!id.empty() && !known.empty() &&
      !llvm::StringRef(known).starts_with(llvm::toHex(id.take_front(16))))
    return false;
  // LLDB places a core's executable by its entry point, so it puts another file somewhere else.
  if (start % PageCache::pageSize != 0)
    return false;
  // A core may lack the first page, or give zeros for it.
  std::vector<uint8_t> loaded(file.header().size());
  return memory.readSome(start, loaded) != loaded.size() ||
         file.header() == llvm::ArrayRef(loaded) || llvm::all_of(loaded, std::logical_not());
}

} // namespace

ImageList::Change ImageList::dropUnloaded(lldb::SBTarget &target) {
  if (!unloads.IsValid()) {
    unloads = lldb::SBListener("closure");
    target.GetBroadcaster().AddListener(unloads, lldb::SBTarget::eBroadcastBitModulesUnloaded);
  }
  Change change = Change::None;
  for (lldb::SBEvent event; unloads.GetNextEvent(event);)
    for (uint32_t index = 0; index < lldb::SBTarget::GetNumModulesFromEvent(event); ++index) {
      lldb::SBModule gone = lldb::SBTarget::GetModuleAtIndexFromEvent(index, event);
      auto found = llvm::find_if(entries, [&](const auto &entry) { return entry->module == gone; });
      if (found == entries.end())
        continue;
      change = std::max(change, found == entries.begin() ? Change::Program : Change::Files);
      entries.erase(found);
    }
  return change;
}

ImageList::Change ImageList::update(lldb::SBTarget &target) {
  Change unloaded = dropUnloaded(target);
  std::vector<std::shared_ptr<Entry>> previous = std::exchange(entries, {});
  bool changed = false;
  for (uint32_t index = 0, count = target.GetNumModules(); index < count; ++index) {
    lldb::SBModule module = target.GetModuleAtIndex(index);
    lldb::SBAddress header = module.GetObjectFileHeaderAddress();
    Address start = header.GetLoadAddress(target);
    if (start == LLDB_INVALID_ADDRESS)
      continue;
    auto known = llvm::find_if(previous,
                               [&](const auto &entry) { return entry && entry->module == module; });
    Entry &entry = *entries.emplace_back(
        known == previous.end() ? std::make_shared<Entry>(Entry{module}) : std::move(*known));
    if (entry.file && entry.debugPath != pathOf(module.GetSymbolFileSpec())) {
      entry.file.reset();
      changed = true;
    }
    if (entry.range.begin != start) {
      entry.range = {start, loadedRange(module, target).end};
      entry.bias = start - header.GetFileAddress();
      changed = true;
    }
  }
  changed |= llvm::any_of(previous, [](const auto &entry) { return entry != nullptr; });
  return std::max(unloaded, changed ? Change::Files : Change::None);
}

std::shared_ptr<Module> ImageList::open(Entry &entry, Memory &memory) {
  std::string path = pathOf(entry.module.GetFileSpec());
  std::shared_ptr<Module> file = entry.file;
  if (!file) {
    if (!llvm::sys::fs::exists(path))
      failOnMissingFile(path);
    entry.debugPath = pathOf(entry.module.GetSymbolFileSpec());
    file = std::make_shared<Module>(path, entry.debugPath == path ? "" : entry.debugPath);
  }
  if (!isTheLoadedFile(*file, entry.module, entry.range.begin, memory))
    fail("{0} is not the file that the process loaded: it was rebuilt or replaced. Run the program "
         "again, or give LLDB the original file",
         path);
  return entry.file = file;
}

std::vector<std::unique_ptr<Image>> ImageList::images(Memory &memory) {
  std::vector<std::unique_ptr<Image>> result;
  result.reserve(entries.size());
  for (const auto &entry : entries)
    result.push_back(std::make_unique<Image>(
        llvm::StringRef(entry->module.GetFileSpec().GetFilename()).str(), entry->range, entry->bias,
        [entry, &memory] { return open(*entry, memory); }));
  // The loader's records lie close together, so this saves most of the round trips.
  PageCache pages(memory);
  missing.addTo(result, pages);
  return result;
}

lldb::SBModule ImageList::moduleAt(Address address) const {
  auto found =
      llvm::find_if(entries, [&](const auto &entry) { return entry->range.contains(address); });
  return found == entries.end() ? lldb::SBModule() : (*found)->module;
}

std::string lldbFolder() {
  Dl_info library{};
  llvm::SmallString<256> path;
  if (!dladdr(dlsym(RTLD_DEFAULT, "_ZN4lldb10SBDebugger16GetVersionStringEv"), &library) ||
      llvm::sys::fs::real_path(library.dli_fname, path))
    return "";
  return llvm::sys::path::parent_path(path).str();
}

} // namespace closure
