#include "debuginfo/module.h"

#include "core/error.h"
#include "debuginfo/debug_info.h"
#include "debuginfo/symbols.h"

#include <llvm/Object/BuildID.h>

namespace closure {

using llvm::object::ELF64LEObjectFile;

Module::File Module::open(const std::string &path) {
  auto buffer =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    fail("cannot open {0}: {1}", path, buffer.getError().message());
  llvm::Expected<ELF64LEObjectFile> object = ELF64LEObjectFile::create(**buffer);
  if (!object)
    fail("cannot read {0}: {1}", path, llvm::toString(object.takeError()));
  const auto &header = object->getELFFile().getHeader();
  if (!header.checkMagic() || header.getFileClass() != llvm::ELF::ELFCLASS64)
    fail("{0} is not a 64-bit ELF file", path);
  return {std::make_unique<ELF64LEObjectFile>(std::move(*object)), std::move(*buffer)};
}

Module::Module(const std::string &path, const std::string &debugPath)
    : filePath(path), debugPath(debugPath), file(open(path)),
      segments(orEmpty(file.getBinary()->getELFFile().program_headers())) {
  for (const llvm::object::SectionRef &section : file.getBinary()->sections()) {
    Section place{FileAddress{section.getAddress()}, section.getSize()};
    sections.try_emplace(orEmpty(section.getName()), place);
    if (section.isText())
      code.push_back(place);
  }
}

Module::~Module() = default;

llvm::ArrayRef<uint8_t> Module::buildId() const {
  return llvm::object::getBuildID(file.getBinary());
}

llvm::ArrayRef<uint8_t> Module::header() const {
  constexpr uint64_t firstPage = 4096;
  uint64_t end = sizeof(llvm::object::ELF64LE::Ehdr);
  for (const Segment &segment : segments)
    if (segment.p_type == llvm::ELF::PT_NOTE || segment.p_type == llvm::ELF::PT_PHDR)
      if (uint64_t last = segment.p_offset + segment.p_filesz; last <= firstPage)
        end = std::max(end, last);
  return llvm::arrayRefFromStringRef(file.getBinary()->getData()).take_front(end);
}

std::optional<Module::Section> Module::section(llvm::StringRef name) const {
  auto found = sections.find(name);
  return found == sections.end() ? std::nullopt : std::optional(found->second);
}

const Module::Segment *Module::segmentAt(FileAddress address) const {
  for (const Segment &segment : segments)
    if (segment.p_type == llvm::ELF::PT_LOAD &&
        static_cast<uint64_t>(address) - segment.p_vaddr < segment.p_filesz)
      return &segment;
  return nullptr;
}

llvm::ArrayRef<uint8_t> Module::constantsAt(FileAddress address) const {
  const Segment *segment = segmentAt(address);
  if (!segment)
    return {};
  llvm::StringRef bytes = file.getBinary()->getData().substr(segment->p_offset, segment->p_filesz);
  return llvm::arrayRefFromStringRef(
      bytes.substr(static_cast<uint64_t>(address) - segment->p_vaddr));
}

bool Module::isCode(FileAddress address) const {
  // Some linkers put constants in the executable segment, so the segment's flags do not tell.
  auto within = [&](const Section &section) {
    return static_cast<uint64_t>(address) - static_cast<uint64_t>(section.address) < section.size;
  };
  const Segment *segment = segmentAt(address);
  if (!segment || !(segment->p_flags & llvm::ELF::PF_X))
    return false;
  return llvm::any_of(code, within);
}

const ELF64LEObjectFile &Module::debugObject() {
  if (!debugPath.empty() && !debugFile.getBinary()) {
    std::optional<File> separate = attempt([&] { return open(debugPath); });
    if (separate && llvm::object::getBuildID(separate->getBinary()) == buildId())
      debugFile = std::move(*separate);
    debugPath.clear();
  }
  return debugFile.getBinary() ? *debugFile.getBinary() : *file.getBinary();
}

SymbolTable &Module::symbols() {
  if (!symbolTable)
    symbolTable = std::make_unique<SymbolTable>(*file.getBinary(), debugObject());
  return *symbolTable;
}

DebugInfo &Module::debugInfo() {
  if (!dwarf) {
    // A large table of symbols is surveyed meanwhile, on another thread.
    symbols();
    dwarf = std::make_unique<DebugInfo>(debugObject());
  }
  return *dwarf;
}

} // namespace closure
