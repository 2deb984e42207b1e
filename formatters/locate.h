// From one of LLDB's values to our slot for it. LLDB says only where the value is: its type comes
// from DWARF, or from the code that it points to.
#pragma once

#include "host/session.h"

#include <lldb/API/SBType.h>
#include <lldb/API/SBValue.h>

namespace closure {

/// A value that LLDB has asked about, with the right to read it. Throws if there is no stopped
/// process.
class Shown {
public:
  Shown(lldb::SBValue given, const Limits &limits);

  /// To LLDB an optional one is a union.
  bool isSwiftFunction() const {
    return typeClass == lldb::eTypeClassFunction || typeClass == lldb::eTypeClassUnion;
  }
  bool isCarrier() const { return typeClass == lldb::eTypeClassArray; }

  /// As the program has it: without synthetic children, and past any reference.
  lldb::SBValue value;
  Session session;
  Reader reader;
  /// Empty unless this is a closure, or a part of one.
  std::optional<Slot> slot;

private:
  std::optional<Slot> locate();
  std::optional<Slot> byPath();
  std::optional<Slot> swiftClosure();
  std::optional<Address> contextOfElement(llvm::StringRef name, Address function);
  std::optional<Slot> cxxCallable();
  std::optional<Slot> block();

  /// Through typedefs.
  lldb::SBType type;
  lldb::TypeClass typeClass;
  std::optional<Address> address;
};

} // namespace closure
