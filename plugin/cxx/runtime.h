// What is known about the C, C++ and Objective-C of one process.
#pragma once

#include "cxx/code.h"
#include "cxx/cxx_type.h"
#include "cxx/heap_objects.h"
#include "cxx/wrappers.h"
#include "debuginfo/source_language.h"

#include <map>

namespace closure::cxx {

/// The debugger's own formatters, for classes that have no reader here.
class Formatters {
public:
  struct Request {
    /// An address in the file that defines the class.
    Address module;
    /// As the debug information spells it.
    std::string typeName;
    uint64_t size;
    /// Whether other classes may have the same name.
    bool isLocal;
    Address object;
  };

  virtual ~Formatters() = default;

  /// Empty if no formatter applies.
  virtual std::string summary(const Request &request) = 0;
};

class Runtime {
public:
  Runtime(Program &program, Languages &languages, Formatters &formatters)
      : program(program), memory(program.memory), languages(languages), formatters(formatters) {}

  /// An invalid `die` is `void`.
  TypeRef type(Image &image, Die die, CxxType::Derivation derivation = {});

  /// The definition of the class with this tidy name, looked for in `near` first. Null if there is
  /// none, or if the name does not tell which.
  TypeRef findClass(Image &near, const std::string &name);

  Program &program;
  Memory &memory;
  Languages &languages;
  Formatters &formatters;

  /// Of the recursion through types, which damaged DWARF could make endless.
  unsigned depth = 0;

  std::map<Address, Code> code;
  std::map<std::pair<const llvm::DWARFDebugInfoEntry *, Address>, Body> bodies;
  std::map<std::tuple<const Wrapper *, Address, Address>, std::optional<Target>> targets;
  std::map<Address, TypeRef> vtables;
  /// For each function that a unit defines, an offset within its class. Classes in type units have
  /// a list of their own.
  std::map<std::pair<llvm::DWARFUnit *, bool>, std::vector<uint64_t>> methods;
  HeapKnowledge heap;

private:
  TypeRef findClassIn(Image &image, const std::string &name, llvm::StringRef identifier);

  std::map<std::pair<const llvm::DWARFDebugInfoEntry *, CxxType::Derivation>, CxxType> types;
  std::map<std::pair<Image *, std::string>, TypeRef> classes;
};

} // namespace closure::cxx
