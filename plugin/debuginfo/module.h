// One ELF file with its debug information. It speaks of file addresses only, so it stays valid
// when the program is run again. Every index is built when it is first needed.
#pragma once

#include "core/address.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Object/ELFObjectFile.h>

#include <memory>

namespace closure {

class DebugInfo;
class SymbolTable;

/// An address as the linker wrote it, before the loader moved the file.
enum class FileAddress : uint64_t {};

class Module {
public:
  struct Section {
    FileAddress address;
    uint64_t size;
  };

  /// `debugPath` is the separate debug file, or empty. Throws if `path` is not a 64-bit ELF file.
  Module(const std::string &path, const std::string &debugPath);
  ~Module();

  const std::string &path() const { return filePath; }
  llvm::ArrayRef<uint8_t> buildId() const;

  /// The start of the file, as far as it is mapped unchanged and identifies the build.
  llvm::ArrayRef<uint8_t> header() const;

  std::optional<Section> section(llvm::StringRef name) const;

  /// The bytes from `address` to the end of its segment, as the linker wrote them.
  llvm::ArrayRef<uint8_t> constantsAt(FileAddress address) const;
  bool isCode(FileAddress address) const;

  SymbolTable &symbols();
  DebugInfo &debugInfo();

private:
  using File = llvm::object::OwningBinary<llvm::object::ELF64LEObjectFile>;
  using Segment = llvm::object::ELF64LE::Phdr;

  static File open(const std::string &path);
  const Segment *segmentAt(FileAddress address) const;
  const llvm::object::ELF64LEObjectFile &debugObject();

  std::string filePath;
  std::string debugPath;
  File file;
  File debugFile;
  llvm::ArrayRef<Segment> segments;
  llvm::StringMap<Section> sections;
  std::vector<Section> code;
  std::unique_ptr<SymbolTable> symbolTable;
  std::unique_ptr<DebugInfo> dwarf;
};

/// The value of `expected`, or an empty one. For parts of a file that may be missing or damaged.
template <class T> T orEmpty(llvm::Expected<T> expected) {
  return llvm::expectedToStdOptional(std::move(expected)).value_or(T{});
}

} // namespace closure
