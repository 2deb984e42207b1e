#include "host/images.h"

#include <lldb/API/SBAddress.h>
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
  // A core may lack the first page, or give zeros for it.
  std::vector<uint8_t> loaded(file.header().size());
  return memory.readSome(start, loaded) != loaded.size() || loaded[0] == 0 ||
         file.header() == llvm::ArrayRef(loaded);
}

} // namespace

bool ImageList::update(lldb::SBTarget &target) {
  std::list<Entry> previous = std::exchange(entries, {});
  bool changed = false;
  for (uint32_t index = 0, count = target.GetNumModules(); index < count; ++index) {
    lldb::SBModule module = target.GetModuleAtIndex(index);
    lldb::SBAddress header = module.GetObjectFileHeaderAddress();
    Address start = header.GetLoadAddress(target);
    if (start == LLDB_INVALID_ADDRESS)
      continue;
    auto known =
        llvm::find_if(previous, [&](const Entry &entry) { return entry.module == module; });
    if (known == previous.end())
      entries.push_back({module});
    else
      entries.splice(entries.end(), previous, known);
    Entry &entry = entries.back();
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
  return changed || !previous.empty();
}

std::shared_ptr<Module> ImageList::open(Entry &entry, Memory &memory) {
  std::string path = pathOf(entry.module.GetFileSpec());
  std::shared_ptr<Module> file = entry.file;
  if (!file) {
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
  for (Entry &entry : entries)
    result.push_back(std::make_unique<Image>(
        llvm::StringRef(entry.module.GetFileSpec().GetFilename()).str(), entry.range, entry.bias,
        [&entry, &memory] { return open(entry, memory); }));
  return result;
}

lldb::SBModule ImageList::moduleAt(Address address) const {
  auto found =
      llvm::find_if(entries, [&](const Entry &entry) { return entry.range.contains(address); });
  return found == entries.end() ? lldb::SBModule() : found->module;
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
