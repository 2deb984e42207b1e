// The files that a process has loaded, and where.
#pragma once

#include "core/error.h"
#include "core/memory.h"
#include "core/value.h"
#include "debuginfo/debug_info.h"
#include "debuginfo/symbols.h"

#include <cstring>
#include <functional>

namespace closure {

/// A module at its place in a process.
class Image {
public:
  /// `open` is called when the file is first needed. It throws if the file is missing, or is not
  /// the one that was loaded.
  Image(std::string name, AddressRange range, uint64_t bias,
        std::function<std::shared_ptr<Module>()> open)
      : name(std::move(name)), range(range), bias(bias), open(std::move(open)) {}

  /// Throws, each time, if the file cannot be used.
  Module &module();
  bool isUsable();

  FileAddress toFile(Address address) const { return FileAddress{address - bias}; }
  Address toProcess(FileAddress address) const { return static_cast<uint64_t>(address) + bias; }

  /// Empty if there is no such section.
  AddressRange section(llvm::StringRef sectionName);
  std::vector<Symbol> symbolsAt(Address address) { return module().symbols().at(toFile(address)); }
  Die functionAt(Address address) { return module().debugInfo().functionAt(toFile(address)); }

  /// The file's name, without its folder.
  const std::string name;
  const AddressRange range;

private:
  uint64_t bias;
  std::function<std::shared_ptr<Module>()> open;
  std::shared_ptr<Module> opened;
  std::string failure;
};

class Program {
public:
  /// The executable comes first.
  Program(Memory &memory, std::vector<std::unique_ptr<Image>> images);

  auto images() { return llvm::make_pointee_range(loaded); }
  Image *imageAt(Address address) const;

  /// The file's bytes from `address` on. This costs no round trip, and shows code without
  /// breakpoints. It is only for what neither the loader nor the program changes.
  llvm::ArrayRef<uint8_t> constantsAt(Address address) const;

  /// Throws unless all of it is in a file.
  template <class T> T constant(Address address) const {
    llvm::ArrayRef<uint8_t> bytes = constantsAt(address);
    if (bytes.size() < sizeof(T))
      fail("{0} is not in the constant data of any loaded file", hex(address));
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  llvm::StringRef constantString(Address address) const;
  /// The code of the function that starts at `entry`, if a symbol gives its size.
  llvm::ArrayRef<uint8_t> codeOf(Address entry) const;
  bool isCode(Address address) const;

  /// Where an object at this address lives.
  Storage storageOf(Address address) const;

  /// The function that a call to `address` runs, looking through a linker's stub.
  Address throughStub(Address address) const;

  /// The function called by the instruction before `returnAddress`, if the call was direct.
  std::optional<Address> calleeBefore(Address returnAddress) const;

  Memory &memory;

private:
  std::vector<std::unique_ptr<Image>> loaded;
  std::vector<Image *> byAddress;
};

} // namespace closure
